#pragma once

#include "observe/gfortran_items.h"
#include "observe/wrappers/wrap.h"

/* `action` uses `parameters`, and comes before the runtime's own work. */
#define WRAP_GFORTRAN(name, more_parameters, more_names, action)                                   \
  WRAP_AS(void, name, "_gfortran_" #name, GfortranStatement *parameters, LIST more_parameters) {   \
    action;                                                                                        \
    UNOBSERVED_FROM_HERE;                                                                          \
    real_##name(parameters, LIST more_names);                                                      \
  }

#define WRAP_SCALAR(name, type)                                                                    \
  WRAP_GFORTRAN(transfer_##name##_write, (void *address, int kind), (address, kind),               \
                bmoa_gfortran_add_scalar(parameters, type, address, (size_t)kind))
