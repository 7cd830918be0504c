/* Loads one of the libraries in shim/ into other programs. */
#pragma once

#include "support/base.h"

/* Takes `environment`, and returns it with the library `name` preloaded, or NULL. That holds for as
 * long as this process lives. Safe to call from several threads. */
GStrv preload_into(GStrv environment, const char *name, GError **error);
