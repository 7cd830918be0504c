/* gfortran's runtime: PRINT and WRITE. Each statement is a call of st_write, one call for each
 * item, and a call of st_write_done. */
#include "observe/wrappers/gfortran.h"

WRAP(void, _gfortran_st_write, GfortranStatement *parameters) {
  bmoa_gfortran_begin(parameters);
  UNOBSERVED_FROM_HERE;
  real__gfortran_st_write(parameters);
}

WRAP(void, _gfortran_st_write_done, GfortranStatement *parameters) {
  bmoa_gfortran_end(parameters);
  UNOBSERVED_FROM_HERE;
  real__gfortran_st_write_done(parameters);
}

// clang-format off
WRAP_SCALAR(integer, GFORTRAN_INTEGER)
WRAP_SCALAR(logical, GFORTRAN_LOGICAL)
WRAP_SCALAR(real, GFORTRAN_REAL)
WRAP_SCALAR(complex, GFORTRAN_COMPLEX)
WRAP_GFORTRAN(transfer_character_write, (void *text, size_t length), (text, length),
              bmoa_gfortran_add_scalar(parameters, GFORTRAN_CHARACTER, text, length))
WRAP_GFORTRAN(transfer_array_write, (const GfortranArray *array, int kind, size_t length),
              (array, kind, length), bmoa_gfortran_add_array(parameters, array, kind))
WRAP_GFORTRAN(st_set_nml_var,
              (void *address, const char *name, int kind, size_t length, GfortranElement element),
              (address, name, kind, length, element),
              bmoa_gfortran_add_variable(parameters, name, address, element, kind))
WRAP_GFORTRAN(st_set_nml_var_dim, (int index, ptrdiff_t stride, ptrdiff_t lower, ptrdiff_t upper),
              (index, stride, lower, upper),
              bmoa_gfortran_add_dimension(index, (GfortranDimension){stride, lower, upper}))
// clang-format on
