/* Stands in for observation: it is not instrumented, and asks the runtime's hooks. */
#include "expect.h"

#include "abi/abi.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <mpfr.h>

enum { PRECISION = 64 * BMOA_REFERENCE_LIMBS };

static int checks, failures;

__attribute__((destructor)) static void finish(void) {
  fflush(NULL);
  if (failures || !checks)
    _exit(1);
}

int is_wide(void) { return strcmp(getenv("KIND"), "wide") == 0; }

void expect_true(int line, int holds) {
  checks++;
  failures += !holds;
  if (!holds)
    fprintf(stderr, "line %d: check failed\n", line);
}

static void parse(mpfr_ptr result, const char *text) {
  MPFR_DECL_INIT(denominator, PRECISION);
  char *end;
  mpfr_strtofr(result, text, &end, 0, MPFR_RNDN);
  mpfr_set_str(denominator, *end == '/' ? end + 1 : "1", 0, MPFR_RNDN);
  mpfr_div(result, result, denominator, MPFR_RNDN);
}

/* Decimal numbers have 40 digits. A text may end in " ~N" if wide can lose N more bits. */
static int required_bits(int size, const char *expected) {
  const char *slack = strchr(expected, '~');
  if (!is_wide())
    return strchr(expected, '.') && !strchr(expected, 'x') ? 126 : 230;
  return (size == 2 ? 20 : size == 4 ? 45 : size == 8 ? 96 : 120) - (slack ? atoi(slack + 1) : 0);
}

static void compare(int line, int size, const char *expected, BmoaReference *shadow) {
  static const int kinds[] = {MPFR_ZERO_KIND, MPFR_REGULAR_KIND, MPFR_INF_KIND, MPFR_NAN_KIND};
  mpfr_t found;
  int kind = kinds[shadow->value_class] * (shadow->negative ? -1 : 1);
  mpfr_custom_init_set(found, kind, shadow->exponent, PRECISION, shadow->limbs);
  MPFR_DECL_INIT(wanted, PRECISION);
  MPFR_DECL_INIT(error, PRECISION);
  char *number = strndup(expected, strcspn(expected, " "));
  parse(wanted, number);
  free(number);
  mpfr_sub(error, found, wanted, MPFR_RNDN);

  bool close = mpfr_nan_p(wanted) ? mpfr_nan_p(found)
               : mpfr_regular_p(wanted) && mpfr_regular_p(error)
                   ? mpfr_get_exp(error) <= mpfr_get_exp(wanted) - required_bits(size, expected)
                   : mpfr_equal_p(found, wanted) && mpfr_signbit(found) == mpfr_signbit(wanted);
  if (!close || shadow->spoiled)
    mpfr_fprintf(stderr, "%.42Rg (spoiled %d) is not %.42Rg\n", found, shadow->spoiled, wanted);
  expect_true(line, close && !shadow->spoiled);
}

void expect_double(int line, int size, const char *expected, double value) {
  BmoaReference shadow;
  bmoa_shadow_of_argument(BMOA_TYPE_DOUBLE, &value, &shadow);
  compare(line, size, expected, &shadow);
}

void expect_long(int line, const char *expected, long double value) {
  BmoaReference shadow;
  bmoa_shadow_of_argument(LDBL_MANT_DIG == 64 ? BMOA_TYPE_X87 : BMOA_TYPE_QUAD, &value, &shadow);
  compare(line, sizeof value, expected, &shadow);
}

void expect_stored(int line, const char *expected, const double *address) {
  BmoaReference shadow;
  bmoa_shadow_of_memory(BMOA_TYPE_DOUBLE, address, &shadow);
  compare(line, sizeof *address, expected, &shadow);
}

int spoiled(double value) {
  BmoaReference shadow;
  bmoa_shadow_of_argument(BMOA_TYPE_DOUBLE, &value, &shadow);
  return shadow.spoiled;
}

int integers_spoiled(void) { return (int)bmoa_shadow_control_spoiled(); }
