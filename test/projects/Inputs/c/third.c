#include "parts.h"

double third(double value) { return value / 3; }
