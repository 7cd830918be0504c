/* gfortran's PRINT and WRITE statements, as it has passed them to its runtime since version 8.
 * Each function does nothing outside an analysis. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum {
  GFORTRAN_INTEGER = 1,
  GFORTRAN_LOGICAL,
  GFORTRAN_REAL,
  GFORTRAN_COMPLEX,
  GFORTRAN_DERIVED,
  GFORTRAN_CHARACTER
} GfortranType;

/* The start of a statement's parameters. Those that `flags` does not name are undefined. */
typedef struct {
  int32_t flags, unit;
  const char *file;
  int32_t line;
  size_t message_length;
  const void *message, *status;
  int64_t record;
  const void *size, *length, *internal_unit;
  const char *format;
  size_t format_length;
} GfortranStatement;

typedef struct {
  size_t size;
  int version;
  int8_t rank, type;
  int16_t attribute;
} GfortranElement;

typedef struct {
  ptrdiff_t stride, lower_bound, upper_bound; /* the stride counts elements */
} GfortranDimension;

typedef struct {
  char *base;
  size_t offset;
  GfortranElement element;
  ptrdiff_t span;
  GfortranDimension dimensions[];
} GfortranArray;

void bmoa_gfortran_begin(const GfortranStatement *parameters);
/* `kind` is Fortran's kind of a number, and the length of a text. */
void bmoa_gfortran_add_scalar(const GfortranStatement *parameters, GfortranType type, void *address,
                              size_t kind);
void bmoa_gfortran_add_array(const GfortranStatement *parameters, const GfortranArray *array,
                             int kind);
void bmoa_gfortran_end(const GfortranStatement *parameters);

/* A namelist's variables, each followed by its dimensions, come before the statement begins. */
void bmoa_gfortran_add_variable(const GfortranStatement *parameters, const char *name,
                                void *address, GfortranElement element, int kind);
void bmoa_gfortran_add_dimension(int index, GfortranDimension dimension);
