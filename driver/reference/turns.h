/* The experiments that show which fragile decisions matter. */
#pragma once

#include "reference/blame.h"

/* Adds the decisions to `blame`, whose run is of these objects. */
bool turns_try(const LadderRequest *request, const LadderSide *side, const Object *const *objects,
               Blame *blame, GError **error);
