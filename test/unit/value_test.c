/* Values and their metrics, against the C library's own arithmetic. */
#include "unit.h"

#include "compare/metrics.h"

#include <math.h>

enum { TRIALS = 3000, SEED = 20270102 };

static Value of_double(double number) {
  return value_from_bytes(BMOA_TYPE_DOUBLE, &number);
}

static Value of_float(float number) {
  return value_from_bytes(BMOA_TYPE_FLOAT, &number);
}

static void assert_text(char *made, const char *expected) {
  assert_string_equal(made, expected);
  g_free(made);
}

/* Any finite double; one in eight is subnormal. */
static Value random_double(GRand *random) {
  Value value = {BMOA_TYPE_DOUBLE, (guint64)g_rand_int(random) << 32 | g_rand_int(random), 0};
  if (!value_is_finite(value) || g_rand_int_range(random, 0, 8) == 0)
    value.low &= G_GUINT64_CONSTANT(0x800fffffffffffff);
  return value;
}

static void test_texts(void **state G_GNUC_UNUSED) {
  assert_text(value_exact_text(of_double(0)), "0x0p+0");
  assert_text(value_exact_text(of_double(-0x1.4p-57)), "-0x1.4p-57");
  assert_text(value_exact_text(of_float(0x1p-149F)), "0x1p-149");
  assert_text(value_exact_text((Value){BMOA_TYPE_HALF, 0x7bff, 0}), "0x1.ffcp+15");
  assert_text(value_exact_text((Value){BMOA_TYPE_X87, 0xc000000000000001, 0xbfff}),
              "-0x1.8000000000000002p+0");
  assert_text(value_exact_text((Value){BMOA_TYPE_QUAD, 1, 0x3fff000000000000}),
              "0x1.0000000000000000000000000001p+0");
  assert_text(value_exact_text((Value){BMOA_TYPE_SIGNED, 1UL << 63, 0}), "-9223372036854775808");
  assert_text(value_decimal_text(of_float(0.1F)), "0.1");
  assert_text(value_decimal_text(of_double(100)), "100");
  assert_text(value_decimal_text(of_double(-INFINITY)), "-inf");
  assert_text(value_bits_text(of_float(1)), "0x3f800000");
}

static void test_texts_read_back(void **state G_GNUC_UNUSED) {
  g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
  for (int i = 0; i < TRIALS; i++) {
    Value value = random_double(random);
    g_autofree char *exact = value_exact_text(value);
    g_autofree char *decimal = value_decimal_text(value);
    assert_int_equal(of_double(g_ascii_strtod(exact, NULL)).low, value.low);
    assert_int_equal(of_double(g_ascii_strtod(decimal, NULL)).low, value.low);
  }
}

static void test_conversions_are_exact_or_refused(void **state G_GNUC_UNUSED) {
  g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
  for (int i = 0; i < TRIALS; i++) {
    Value single = {BMOA_TYPE_FLOAT, g_rand_int(random) >> (i % 2 * 9), 0};
    if (!value_is_finite(single))
      continue;
    Value promoted = of_double((double)value_approximate(single));
    assert_int_equal(value_as(single, BMOA_TYPE_DOUBLE).low, promoted.low);
    assert_int_equal(value_as(promoted, BMOA_TYPE_FLOAT).low, single.low);
    promoted.low++;
    assert_int_equal(value_as(promoted, BMOA_TYPE_FLOAT).type, BMOA_TYPE_DOUBLE);

    Value value = random_double(random);
    for (BmoaType wide = BMOA_TYPE_X87; wide <= BMOA_TYPE_QUAD; wide++) {
      assert_int_equal(value_as(value, wide).type, wide);
      assert_true(value_approximate(value_as(value, wide)) == value_approximate(value));
      assert_int_equal(value_as(value_as(value, wide), BMOA_TYPE_DOUBLE).low, value.low);
    }
  }
}

static void test_ulps_count_neighbours(void **state G_GNUC_UNUSED) {
  g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
  for (int i = 0; i < TRIALS; i++) {
    double start = i < 9 ? -i * DBL_TRUE_MIN : (double)value_approximate(random_double(random));
    double end = start;
    int steps = g_rand_int_range(random, 1, 20);
    for (int step = 0; step < steps; step++)
      end = nextafter(end, INFINITY);
    assert_int_equal(difference_between(of_double(start), of_double(end)).ulps, steps);
    assert_int_equal(difference_between(of_double(end), of_double(start)).ulps, steps);
  }
  assert_int_equal(difference_between(of_double(-DBL_MAX), of_double(DBL_MAX)).ulps, G_MAXINT64);
}

static void test_mismatches(void **state G_GNUC_UNUSED) {
  const struct {
    double base, changed;
    Mismatch mismatch;
    bool differs, tolerable;
  } cases[] = {{1, NAN, MISMATCH_NAN, true, false},
               {INFINITY, NAN, MISMATCH_NAN, true, false},
               {NAN, -NAN, MISMATCH_NONE, false, false},
               {DBL_MAX, INFINITY, MISMATCH_INFINITY, true, false},
               {-INFINITY, INFINITY, MISMATCH_INFINITY, true, false},
               {0.0, -0.0, MISMATCH_SIGNED_ZERO, true, true},
               {1, 2, MISMATCH_NONE, true, true}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    Difference found = difference_between(of_double(cases[i].base), of_double(cases[i].changed));
    assert_int_equal(found.mismatch, cases[i].mismatch);
    assert_int_equal(found.differs, cases[i].differs);
    assert_int_equal(is_tolerated(&found, (Tolerance){DBL_MAX, DBL_MAX, G_MAXUINT64}),
                     cases[i].tolerable);
    assert_false(is_tolerated(&found, (Tolerance){0}));
  }
}

static void test_tolerances(void **state G_GNUC_UNUSED) {
  Difference paper = difference_between(of_float(61), of_float(992));
  assert_true(paper.absolute == 931 && paper.relative == 931.0L / 61);
  assert_true(is_tolerated(&paper, (Tolerance){.absolute = 931}));
  assert_false(is_tolerated(&paper, (Tolerance){930, 15, 1000}));
  assert_true(is_tolerated(&paper, (Tolerance){930, 16, 1000}));

  Difference from_zero = difference_between(of_double(0), of_double(1e-300));
  assert_false(is_tolerated(&from_zero, (Tolerance){.relative = 1e300}));
  /* A count that is off by one is no rounding error. */
  Difference count =
      difference_between((Value){BMOA_TYPE_SIGNED, 4, 0}, (Value){BMOA_TYPE_SIGNED, 3, 0});
  assert_false(is_tolerated(&count, (Tolerance){.ulps = 4}));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_texts),
                                     cmocka_unit_test(test_texts_read_back),
                                     cmocka_unit_test(test_conversions_are_exact_or_refused),
                                     cmocka_unit_test(test_ulps_count_neighbours),
                                     cmocka_unit_test(test_mismatches),
                                     cmocka_unit_test(test_tolerances)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
