/* The accuracy rules: the paper's example, each way to be unknown, and exact arithmetic. */
#include "unit.h"

#include "compare/reference.h"
#include "compare/verdict.h"

#include <math.h>

enum { TRIALS = 5000, SEED = 1952, EXACT_BITS = 4400 };

static const Reference ladder[] = {
    {.kind = REFERENCE_STABLE}, {.kind = REFERENCE_WIDE}, {.kind = REFERENCE_MPFR, .bits = 300}};

static Value number(double value) {
  return value_from_bytes(BMOA_TYPE_DOUBLE, &value);
}

static Reading reading(double value) {
  BmoaReference reference = reference_from_value(number(value));
  return reading_of(&reference);
}

static Reading spoiled(double value, guint8 flags) {
  BmoaReference reference = reference_from_value(number(value));
  reference.spoiled = flags;
  return reading_of(&reference);
}

static Verdict alone(double base, double changed, Reading reference) {
  return verdict_of(number(base), number(changed), ladder + 2, &reference, 1);
}

static Verdict climbing(double base, double changed, Reading wide, Reading mpfr) {
  return verdict_of(number(base), number(changed), ladder + 1, (Reading[]){wide, mpfr}, 2);
}

static void assert_unknown(Verdict verdict, Reason reason, bool settled) {
  assert_int_equal(verdict.outcome, OUTCOME_UNKNOWN);
  assert_int_equal(verdict.reason, reason);
  assert_int_equal(verdict.settled, settled);
}

static void test_papers_example(void **state G_GNUC_UNUSED) {
  Verdict verdict = climbing(61, 992, reading(1952), reading(1952));
  assert_true(difference_between(number(61), number(992)).absolute == 931);
  assert_string_equal(outcome_name(verdict.outcome), "improvement");
  assert_true(verdict.settled && !verdict.sensitive);
  assert_true(reference_error(&verdict.reading.value, number(61)) == 1891);
  assert_true(reference_error(&verdict.reading.value, number(992)) == 960);
  assert_int_equal(alone(992, 61, reading(1952)).outcome, OUTCOME_DEGRADATION);
}

static void test_neutral(void **state G_GNUC_UNUSED) {
  assert_int_equal(alone(1, 3, reading(2)).outcome, OUTCOME_NEUTRAL);
  assert_int_equal(climbing(0.0, -0.0, reading(1), reading(2)).outcome, OUTCOME_NEUTRAL);
  /* A shadow that should be 2 and was rounded to odd. */
  Reading nearly = reading(2);
  nearly.value.limbs[0] |= 1;
  assert_int_equal(climbing(1, 3, reading(2), nearly).outcome, OUTCOME_NEUTRAL);
  /* Errors that round to the same number are no tie. */
  assert_int_equal(alone(1e-300, 2e-300, reading(1)).outcome, OUTCOME_IMPROVEMENT);
}

static void test_unknown(void **state G_GNUC_UNUSED) {
  Reading good = reading(1);
  assert_unknown(verdict_of(number(1), number(2), NULL, NULL, 0), REASON_NO_REFERENCE, true);
  assert_unknown(alone(1, NAN, good), REASON_NOT_FINITE, true);
  assert_unknown(alone(INFINITY, 1, good), REASON_NOT_FINITE, true);
  assert_unknown(climbing(1, 2, reading(NAN), reading(NAN)), REASON_REFERENCE_NOT_FINITE, true);
  assert_unknown(climbing(1, 2, good, spoiled(1, BMOA_SPOILED_BY_UNHANDLED)), REASON_UNHANDLED,
                 true);
  assert_unknown(climbing(1, 2, spoiled(1, BMOA_SPOILED_BY_RANGE), good), REASON_DISAGREEMENT,
                 false);
  assert_unknown(alone(1, 2, spoiled(1, BMOA_SPOILED_BY_RANGE)), REASON_RANGE, false);
}

static void test_two_precisions_must_agree(void **state G_GNUC_UNUSED) {
  Verdict opposed = climbing(1, 2, reading(1), reading(2));
  assert_unknown(opposed, REASON_DISAGREEMENT, false);
  assert_true(opposed.sensitive);
  /* The errors differ by 1, and the references by more, exactly that, or less. */
  assert_unknown(climbing(1, 2, reading(5), reading(3)), REASON_DISAGREEMENT, false);
  assert_unknown(climbing(1, 2, reading(4), reading(3)), REASON_DISAGREEMENT, false);
  assert_int_equal(climbing(1, 2, reading(3.5), reading(3)).outcome, OUTCOME_IMPROVEMENT);
  /* Near the midpoint the margin is small. */
  assert_unknown(climbing(1, 2, reading(1.9), reading(1.6)), REASON_DISAGREEMENT, false);
}

static void test_stable_reference_never_vetoes(void **state G_GNUC_UNUSED) {
  Verdict verdict =
      verdict_of(number(1), number(2), ladder, (Reading[]){reading(1), reading(2), reading(2)}, 3);
  assert_int_equal(verdict.outcome, OUTCOME_IMPROVEMENT);
  assert_true(verdict.sensitive);
  assert_int_equal(verdict.by_each[0], OUTCOME_DEGRADATION);
  verdict = verdict_of(number(1), number(2), ladder, (Reading[]){reading(1), reading(2)}, 2);
  assert_int_equal(verdict.outcome, OUTCOME_IMPROVEMENT);
}

static void test_many_outputs(void **state G_GNUC_UNUSED) {
  assert_int_equal(outcome_of_outputs((size_t[]){9, 1, 0, 9}), OUTCOME_DEGRADATION);
  assert_int_equal(outcome_of_outputs((size_t[]){9, 0, 0, 1}), OUTCOME_UNKNOWN);
  assert_int_equal(outcome_of_outputs((size_t[]){1, 0, 9, 0}), OUTCOME_IMPROVEMENT);
  assert_int_equal(outcome_of_elements((size_t[]){1, 9, 0, 0}, -1), OUTCOME_IMPROVEMENT);
  assert_int_equal(outcome_of_elements((size_t[]){9, 1, 0, 0}, 1), OUTCOME_DEGRADATION);
  assert_int_equal(outcome_of_elements((size_t[]){1, 1, 0, 0}, 0), OUTCOME_NEUTRAL);
  assert_int_equal(outcome_of_elements((size_t[]){9, 1, 0, 1}, -1), OUTCOME_UNKNOWN);
}

static void test_reference_text(void **state G_GNUC_UNUSED) {
  const struct {
    double value;
    const char *text;
  } cases[] = {{-0.0, "0.0"},
               {1952, "1952.000000000000000000000000000000000000"},
               {0.1, "0.1000000000000000055511151231257827021182"},
               {-0x1p-70, "-8.470329472543003390683225006796419620514e-22"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    Reading exact = reading(cases[i].value);
    g_autofree char *text = reference_text(&exact.value);
    assert_string_equal(text, cases[i].text);
  }
}

static void exact_error(mpfr_t error, const BmoaReference *reference, double value) {
  mpfr_t view;
  reference_view(view, reference);
  assert_int_equal(mpfr_sub_d(error, view, value, MPFR_RNDN), 0);
  mpfr_abs(error, error, MPFR_RNDN);
}

/* References have random low limbs, and the values are a few steps or any distance from them. */
static void test_against_exact_errors(void **state G_GNUC_UNUSED) {
  g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
  MPFR_DECL_INIT(before, EXACT_BITS);
  MPFR_DECL_INIT(after, EXACT_BITS);
  for (int i = 0; i < TRIALS; i++) {
    double centre = ldexp(g_rand_double_range(random, -1, 1), g_rand_int_range(random, -900, 900));
    BmoaReference reference = reference_from_value(number(centre));
    for (int limb = 0; limb < 3 && i % 3; limb++)
      reference.limbs[limb] = (guint64)g_rand_int(random) << 32;
    double step = ldexp(centre, i % 2 ? -52 : g_rand_int_range(random, -60, 60));
    double base = centre + step * g_rand_int_range(random, -3, 4);
    double changed = centre + step * g_rand_int_range(random, -3, 4);
    exact_error(before, &reference, base);
    exact_error(after, &reference, changed);
    int order = mpfr_cmp(after, before);
    Outcome expected = order < 0 ? OUTCOME_IMPROVEMENT : OUTCOME_DEGRADATION;
    assert_int_equal(outcome_against(number(base), number(changed), &reference),
                     order ? expected : OUTCOME_NEUTRAL);
    long double error = mpfr_get_ld(before, MPFR_RNDN);
    assert_true(fabsl(reference_error(&reference, number(base)) - error) <= error * 0x1p-52L);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_papers_example),
                                     cmocka_unit_test(test_neutral),
                                     cmocka_unit_test(test_unknown),
                                     cmocka_unit_test(test_two_precisions_must_agree),
                                     cmocka_unit_test(test_stable_reference_never_vetoes),
                                     cmocka_unit_test(test_many_outputs),
                                     cmocka_unit_test(test_reference_text),
                                     cmocka_unit_test(test_against_exact_errors)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
