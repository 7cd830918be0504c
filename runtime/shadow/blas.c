/* Shadows for the results of a BLAS that has none. The library still computes the native values. */
#include "shadow/checks.h"
#include "shadow/report.h"
#include "shadow/shadow.h"

#include <stdlib.h>

enum { CBLAS_ROW_MAJOR = 101, CBLAS_NO_TRANS = 111, CBLAS_UPPER = 121 };

/* Element (i, j) is at `first` + i * `down` + j * `across` elements. */
typedef struct {
  char *first;
  long down, across;
  bool is_symmetric; /* it is kept only where i <= j */
} Matrix;

/* C = alpha A B + beta C, with C of `rows` by `columns`. Null scalars are 1. */
typedef struct {
  long rows, columns, inner;
  const void *alpha, *beta;
  Matrix a, b, c; /* without data, A and B are ones; C is then the result of the call */
} Product;

typedef struct {
  char *address;
  Shadow shadow;
} Result;

/* The limbs of the results follow them. */
typedef struct {
  BmoaType type;
  size_t count, capacity;
  Result results[];
} Results;

static char *element_of(const Matrix *matrix, BmoaType type, long i, long j) {
  bool mirrors = matrix->is_symmetric && i > j;
  long index = ((mirrors ? j : i) * matrix->down) + ((mirrors ? i : j) * matrix->across);
  return matrix->first ? matrix->first + (index * (long)native_formats[type].size) : NULL;
}

static void read_or_one(BmoaType type, const void *address, Shadow *shadow) {
  shadow_reset_notes(shadow);
  if (address)
    shadow_read(type, address, shadow);
  else
    mpfr_set_ui(shadow->value, 1, MPFR_RNDN);
}

static Results *results_new(BmoaType type, size_t capacity) {
  size_t each = sizeof(Result) + mpfr_custom_get_size(shadow_precision);
  Results *results = malloc(sizeof *results + (capacity * each));
  if (!results)
    report_fatal("out of memory in a call of BLAS");
  *results = (Results){type, 0, capacity};
  return results;
}

/* It starts as zero. */
static Shadow *add_result(Results *results, char *address) {
  char *limbs = (char *)(results->results + results->capacity) +
                (results->count * mpfr_custom_get_size(shadow_precision));
  Result *result = &results->results[results->count++];
  *result = (Result){.address = address};
  mpfr_custom_init_set(result->shadow.value, MPFR_ZERO_KIND, 0, shadow_precision, limbs);
  return &result->shadow;
}

static void add_term(Shadow *total, const Shadow *x, const Shadow *y, Shadow *room) {
  shadow_note_term(total, x, y);
  mpfr_mul(room->value, x->value, y->value, MPFR_RNDN);
  mpfr_add(total->value, total->value, room->value, MPFR_RNDN);
  total->spoiled |= x->spoiled | y->spoiled;
}

/* What is multiplied by zero is not read, as it may be uninitialized. */
static void multiply(Results *results, const Product *product, bool takes_magnitudes) {
  BmoaType type = results->type;
  DECLARE_SHADOW(alpha);
  DECLARE_SHADOW(beta);
  DECLARE_SHADOW(sum);
  DECLARE_SHADOW(x);
  DECLARE_SHADOW(y);
  read_or_one(type, product->alpha, &alpha);
  read_or_one(type, product->beta, &beta);
  for (long j = 0; j < product->columns; j++)
    for (long i = 0; i < product->rows; i++) {
      mpfr_set_zero(sum.value, 1);
      shadow_reset_notes(&sum);
      for (long k = 0; k < product->inner && !mpfr_zero_p(alpha.value); k++) {
        read_or_one(type, element_of(&product->a, type, i, k), &x);
        read_or_one(type, element_of(&product->b, type, k, j), &y);
        if (takes_magnitudes)
          mpfr_abs(x.value, x.value, MPFR_RNDN);
        add_term(&sum, &x, &y, &x);
      }
      char *address = element_of(&product->c, type, i, j);
      Shadow *result = add_result(results, address);
      add_term(result, &sum, &alpha, &sum);
      if (address && !mpfr_zero_p(beta.value)) {
        shadow_read(type, address, &x);
        add_term(result, &beta, &x, &x);
      }
    }
}

/* The arguments of one call, which are taken in their order. */
typedef struct {
  BmoaType type;
  bool is_cblas, by_rows;
  void **next;
} Arguments;

/* The low half of a longer integer does as well. */
static long take_integer(Arguments *arguments) {
  return *(const int *)*arguments->next++;
}

static bool take_option(Arguments *arguments, int number, char letter) {
  const char *option = *arguments->next++;
  return arguments->is_cblas ? *(const int *)option == number : (*option | 0x20) == letter;
}

/* A column. With a negative step it starts at its far end. */
static Matrix take_vector(Arguments *arguments, long length) {
  char *first = *arguments->next++;
  long step = take_integer(arguments);
  long back = step < 0 && length > 0 ? (length - 1) * -step : 0;
  return (Matrix){first + (back * (long)native_formats[arguments->type].size), step, 0, false};
}

static Matrix transposed_if(bool transposes, Matrix matrix) {
  return transposes ? (Matrix){matrix.first, matrix.across, matrix.down, false} : matrix;
}

static Matrix take_matrix(Arguments *arguments) {
  char *first = *arguments->next++;
  return transposed_if(arguments->by_rows, (Matrix){first, 1, take_integer(arguments), false});
}

static Product vector_product(BmoaBlas routine, Arguments *arguments) {
  long length = take_integer(arguments);
  Product product = {.rows = length, .columns = 1, .inner = 1};
  if (routine == BMOA_BLAS_scal) {
    product.beta = *arguments->next++;
    product.c = take_vector(arguments, length);
    product.inner = 0;
    product.rows = product.c.down > 0 ? length : 0;
  } else if (routine == BMOA_BLAS_axpy) {
    product.alpha = *arguments->next++;
    product.a = take_vector(arguments, length);
    product.c = take_vector(arguments, length);
  } else {
    Matrix x = take_vector(arguments, length);
    product = (Product){.rows = 1, .columns = 1, .inner = length, .a = transposed_if(true, x)};
    if (routine != BMOA_BLAS_asum)
      product.b = routine == BMOA_BLAS_dot ? take_vector(arguments, length) : x;
    /* Libraries differ on these. */
    product.rows = routine == BMOA_BLAS_dot || x.down > 0;
  }
  return product;
}

static Product matrix_vector_product(BmoaBlas routine, Arguments *arguments) {
  bool is_symmetric = routine == BMOA_BLAS_symv;
  bool transposes = is_symmetric ? !take_option(arguments, CBLAS_UPPER, 'u')
                                 : !take_option(arguments, CBLAS_NO_TRANS, 'n');
  long sizes[2] = {take_integer(arguments)};
  sizes[1] = is_symmetric ? sizes[0] : take_integer(arguments);
  Product product = {.rows = sizes[transposes], .columns = 1, .inner = sizes[!transposes]};
  product.alpha = *arguments->next++;
  product.a = transposed_if(transposes, take_matrix(arguments));
  product.a.is_symmetric = is_symmetric;
  product.b = take_vector(arguments, product.inner);
  product.beta = *arguments->next++;
  product.c = take_vector(arguments, product.rows);
  product.columns = product.inner > 0;
  return product;
}

static Product matrix_product(BmoaBlas routine, Arguments *arguments) {
  bool is_general = routine == BMOA_BLAS_gemm;
  bool transposes_a = is_general && !take_option(arguments, CBLAS_NO_TRANS, 'n');
  bool transposes_b = !is_general || !take_option(arguments, CBLAS_NO_TRANS, 'n');
  Product product = {.rows = take_integer(arguments)};
  product.columns = take_integer(arguments);
  product.inner = is_general ? take_integer(arguments) : 1;
  product.alpha = *arguments->next++;
  product.a = transposed_if(transposes_a, is_general ? take_matrix(arguments)
                                                     : take_vector(arguments, product.rows));
  product.b = transposed_if(transposes_b, is_general ? take_matrix(arguments)
                                                     : take_vector(arguments, product.columns));
  product.beta = is_general ? *arguments->next++ : NULL;
  product.c = take_matrix(arguments);
  return product;
}

static Results *move_vectors(Arguments *arguments, bool swaps) {
  long length = take_integer(arguments);
  Matrix vectors[2] = {take_vector(arguments, length)};
  vectors[1] = take_vector(arguments, length);
  BmoaType type = arguments->type;
  Results *results = results_new(type, length > 0 ? 2 * (size_t)length : 0);
  for (long i = 0; i < length; i++)
    for (int from = 0; from <= swaps; from++)
      shadow_read(type, element_of(&vectors[from], type, i, 0),
                  add_result(results, element_of(&vectors[!from], type, i, 0)));
  return results;
}

void *bmoa_blas_begin(BmoaBlas routine, BmoaType type, const void *order, void *arguments,
                      const void *is_shadowed) {
  if (is_shadowed)
    return NULL;
  Arguments rest = {type, order != NULL, order && *(const int *)order == CBLAS_ROW_MAJOR,
                    arguments};
  if (routine == BMOA_BLAS_copy || routine == BMOA_BLAS_swap)
    return move_vectors(&rest, routine == BMOA_BLAS_swap);
  Product product = routine < BMOA_BLAS_gemv  ? vector_product(routine, &rest)
                    : routine < BMOA_BLAS_ger ? matrix_vector_product(routine, &rest)
                                              : matrix_product(routine, &rest);
  if (product.rows <= 0 || product.columns <= 0)
    return NULL;
  Results *results = results_new(type, (size_t)(product.rows * product.columns));
  multiply(results, &product, routine == BMOA_BLAS_asum);
  if (routine == BMOA_BLAS_nrm2) {
    Shadow *norm = &results->results->shadow;
    mpfr_sqrt(norm->value, norm->value, MPFR_RNDN);
    norm->largest = sqrt(norm->largest);
  }
  return results;
}

void bmoa_blas_end(BmoaSite *site, void *begun, void *result) {
  Results *results = begun;
  for (size_t i = 0; results && i < results->count; i++) {
    Result *own = &results->results[i];
    void *address = own->address ? own->address : result;
    if (own->address && checks_leak_values())
      checks_leak(own->shadow.value, results->type, address);
    if (own->shadow.largest > 0)
      shadow_blame_sum(site, results->type, address, &own->shadow);
    shadow_write(results->type, address, &own->shadow);
  }
  free(results);
}
