/* gfortran's items of kind 16. Only some of its runtimes have these, and they need libquadmath. */
#include "observe/wrappers/gfortran.h"

WRAP_SCALAR(real128, GFORTRAN_REAL)
WRAP_SCALAR(complex128, GFORTRAN_COMPLEX)
