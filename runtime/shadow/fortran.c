/* Arrays that flang's runtime moves or reads through descriptors. */
#include "shadow/checks.h"
#include "shadow/report.h"
#include "shadow/shadow.h"

#include <stdlib.h>

/* Among flang's type codes, those of reals follow those of integers. */
enum { LAST_INTEGER_TYPE = 24 };

typedef struct {
  int64_t lower_bound, extent, byte_stride;
} Dimension;

/* CFI_cdesc_t as flang lays it out. */
typedef struct {
  char *base;
  size_t element_size;
  int version;
  unsigned char rank;
  signed char type;
  unsigned char attribute, extra;
  Dimension dimensions[];
} Descriptor;

static size_t count_of(const Descriptor *array) {
  size_t count = array && array->base;
  for (unsigned i = 0; count && i < array->rank; i++)
    count *= array->dimensions[i].extent > 0 ? array->dimensions[i].extent : 0;
  return count;
}

/* A scalar stands for every element. */
static char *element_of(const Descriptor *array, size_t index) {
  char *element = array->base;
  for (unsigned i = 0; i < array->rank; i++) {
    const Dimension *dimension = &array->dimensions[i];
    element += (int64_t)(index % dimension->extent) * dimension->byte_stride;
    index /= dimension->extent;
  }
  return element;
}

void bmoa_fortran_copy(const void *to, const void *from) {
  const Descriptor *target = to;
  if (!count_of(from) || target->element_size != ((const Descriptor *)from)->element_size)
    return;
  /* The two may overlap, so the shadows go by way of addresses that nothing else uses. */
  size_t size = target->element_size;
  size_t count = count_of(to);
  char *between = malloc(count * size + 1);
  if (!between)
    report_fatal("out of memory in an array assignment");
  for (size_t i = 0; i < count; i++)
    bmoa_copy(between + i * size, element_of(from, i), size);
  for (size_t i = 0; i < count; i++)
    bmoa_copy(element_of(to, i), between + i * size, size);
  bmoa_clear(between, count * size);
  free(between);
}

void bmoa_fortran_clear(const void *array) {
  for (size_t i = 0, count = count_of(array); i < count; i++)
    bmoa_clear(element_of(array, i), ((const Descriptor *)array)->element_size);
}

/* Folds x, or x times y, into the total. */
static void accumulate(Shadow *total, BmoaReduction reduction, BmoaType type, const char *x,
                       const char *y) {
  static int (*const combine[])(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t) = {
      [BMOA_SUM] = mpfr_add,    [BMOA_PRODUCT] = mpfr_mul, [BMOA_MINVAL] = mpfr_min,
      [BMOA_MAXVAL] = mpfr_max, [BMOA_NORM2] = mpfr_add,   [BMOA_DOT] = mpfr_add};
  DECLARE_SHADOW(term);
  DECLARE_SHADOW(factor);
  shadow_read(type, x, &term);
  if (y)
    shadow_read(type, y, &factor);
  uint64_t blame_before = total->blame;
  shadow_note_term(total, &term, y ? &factor : NULL);
  if (y)
    mpfr_mul(term.value, term.value, factor.value, MPFR_RNDN);
  combine[reduction](total->value, total->value, term.value, MPFR_RNDN);
  total->spoiled |= term.spoiled | factor.spoiled;
  if (reduction == BMOA_MINVAL || reduction == BMOA_MAXVAL)
    total->blame = mpfr_equal_p(total->value, term.value) ? term.blame : blame_before;
}

static bool holds(const Descriptor *array, BmoaType type) {
  return array->element_size == native_formats[type].space && array->type > LAST_INTEGER_TYPE;
}

void bmoa_fortran_reduce(BmoaSite *site, BmoaReduction reduction, BmoaType type, void *result,
                         const void *array, const void *other) {
  bmoa_clear(result, native_formats[type].size);
  if (!holds(array, type) || (reduction == BMOA_DOT && !holds(other, type))) {
    bmoa_unhandled(site, true);
    return;
  }
  const void *factors = reduction == BMOA_DOT ? other : reduction == BMOA_NORM2 ? array : NULL;
  const void *mask = factors ? NULL : other;
  DECLARE_SHADOW(total);
  if (reduction == BMOA_MINVAL || reduction == BMOA_MAXVAL)
    mpfr_set_nan(total.value);
  else
    mpfr_set_ui(total.value, reduction == BMOA_PRODUCT, MPFR_RNDN);

  bool any = false;
  for (size_t i = 0, count = count_of(array); i < count; i++)
    if (!mask || *element_of(mask, i)) {
      accumulate(&total, reduction, type, element_of(array, i),
                 factors ? element_of(factors, i) : NULL);
      any = true;
    }
  if (reduction == BMOA_NORM2)
    mpfr_sqrt(total.value, total.value, MPFR_RNDN);
  if (reduction == BMOA_SUM || reduction == BMOA_DOT)
    shadow_blame_sum(site, type, result, &total);
  if (any)
    shadow_write(type, result, &total);
}

/* A vector on the left is one row, and on the right one column. */
void bmoa_fortran_matmul(BmoaSite *site, BmoaType type, const void *result, const void *left,
                         const void *right) {
  size_t inner = ((const Descriptor *)right)->dimensions[0].extent;
  size_t rows = inner ? count_of(left) / inner : 0;
  DECLARE_SHADOW(total);
  bmoa_fortran_clear(result);
  for (size_t i = 0, count = rows ? count_of(result) : 0; i < count; i++) {
    mpfr_set_zero(total.value, 1);
    shadow_reset_notes(&total);
    for (size_t k = 0; k < inner; k++)
      accumulate(&total, BMOA_DOT, type, element_of(left, i % rows + k * rows),
                 element_of(right, k + i / rows * inner));
    shadow_blame_sum(site, type, element_of(result, i), &total);
    if (checks_leak_values())
      checks_leak(total.value, type, element_of(result, i));
    shadow_write(type, element_of(result, i), &total);
  }
}
