/* The shadow runtime's hooks, which are null in ordinary builds. */
#pragma once

#include "abi/abi.h"

#pragma weak bmoa_shadow_of_argument
#pragma weak bmoa_shadow_of_memory
#pragma weak bmoa_shadow_type_at
#pragma weak bmoa_shadow_control_spoiled

static inline bool bmoa_is_shadowed(void) {
  return bmoa_shadow_of_memory != 0;
}
