#include "compare/attribution.h"

#include "unit.h"

#define REASSOCIATION BMOA_ONLY(BMOA_REASSOCIATION)
#define VECTORIZATION BMOA_ONLY(BMOA_VECTORIZATION)
#define SIGNED_ZEROS BMOA_ONLY(BMOA_SIGNED_ZEROS)
#define FINITE_MATH BMOA_ONLY(BMOA_FINITE_MATH)
#define APPROX_FUNC BMOA_ONLY(BMOA_APPROX_FUNC)

static PairResults pairs_of(BmoaMechanisms removed, BmoaMechanisms added) {
  return (PairResults){removed, added, BMOA_ALL_MECHANISMS};
}

static const char *label_of(PairResults pairs, bool removable) {
  return attribution_label(attribution_causes(pairs), removable);
}

static void one_pair_names_its_mechanism(void **state G_GNUC_UNUSED) {
  PairResults pairs = pairs_of(REASSOCIATION, REASSOCIATION);
  assert_string_equal(label_of(pairs, true), "reassociation");
  assert_int_equal(attribution_role(pairs, BMOA_REASSOCIATION), ROLE_CAUSE);
  assert_int_equal(attribution_role(pairs, BMOA_CONTRACTION), ROLE_NONE);
}

static void joint_causes_are_mixed(void **state G_GNUC_UNUSED) {
  PairResults pairs = pairs_of(REASSOCIATION | VECTORIZATION, 0);
  assert_string_equal(label_of(pairs, true), "mixed");
  assert_int_equal(attribution_role(pairs, BMOA_VECTORIZATION), ROLE_JOINT);
}

static void causes_that_cover_for_each_other_are_redundant(void **state G_GNUC_UNUSED) {
  PairResults pairs = pairs_of(0, REASSOCIATION | APPROX_FUNC);
  assert_string_equal(label_of(pairs, true), "mixed");
  assert_int_equal(attribution_role(pairs, BMOA_APPROX_FUNC), ROLE_REDUNDANT);
}

static void an_enabler_is_listed_but_not_blamed(void **state G_GNUC_UNUSED) {
  PairResults pairs = pairs_of(REASSOCIATION | SIGNED_ZEROS, 0);
  assert_int_equal(attribution_supported(pairs), REASSOCIATION | SIGNED_ZEROS);
  assert_int_equal(attribution_role(pairs, BMOA_SIGNED_ZEROS), ROLE_ENABLER);
  assert_string_equal(label_of(pairs, true), "reassociation");
}

static void a_permission_can_be_a_cause(void **state G_GNUC_UNUSED) {
  assert_string_equal(label_of(pairs_of(SIGNED_ZEROS, SIGNED_ZEROS), true), "signed-zeros");
  PairResults together = pairs_of(SIGNED_ZEROS | FINITE_MATH, 0);
  assert_int_equal(attribution_role(together, BMOA_FINITE_MATH), ROLE_JOINT);
  assert_string_equal(label_of(together, true), "mixed");
}

static void no_pair_gives_ambiguous_or_unknown(void **state G_GNUC_UNUSED) {
  assert_string_equal(label_of(pairs_of(0, 0), true), "ambiguous");
  assert_string_equal(label_of(pairs_of(0, 0), false), "unknown");
}

static void a_cause_is_redundant_only_if_its_removal_was_tried(void **state G_GNUC_UNUSED) {
  PairResults pairs = {0};
  const CodeEvidence code = {.differs = true, .rewrites = 1};
  attribution_add_pair(&pairs, BMOA_APPROX_FUNC, true, true, &code);
  assert_int_equal(attribution_role(pairs, BMOA_APPROX_FUNC), ROLE_CAUSE);
  attribution_add_pair(&pairs, BMOA_APPROX_FUNC, false, false, &code);
  assert_int_equal(attribution_role(pairs, BMOA_APPROX_FUNC), ROLE_REDUNDANT);
}

static void a_pair_needs_code_that_agrees(void **state G_GNUC_UNUSED) {
  const CodeEvidence regrouped = {.differs = true,
                                  .looked_at = (1U << MARK_KINDS) - 1,
                                  .without = {[MARK_ARITHMETIC] = 1, [MARK_FMA] = 2},
                                  .with = {[MARK_ARITHMETIC] = 7, [MARK_FMA] = 2}};
  PairResults pairs = {0};
  FOR_EACH_MECHANISM (mechanism, REASSOCIATION | VECTORIZATION | BMOA_ONLY(BMOA_CONTRACTION) |
                                     BMOA_ONLY(BMOA_RECIPROCAL))
    attribution_add_pair(&pairs, mechanism, true, true, &regrouped);
  assert_int_equal(attribution_supported(pairs), REASSOCIATION);

  CodeEvidence folded = {.differs = true, .looked_at = regrouped.looked_at};
  assert_false(attribution_code_agrees(BMOA_REASSOCIATION, &folded));
  folded.rewrites = 1;
  assert_true(attribution_code_agrees(BMOA_CONTRACTION, &folded));
  folded.differs = false;
  assert_false(attribution_code_agrees(BMOA_CONTRACTION, &folded));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(one_pair_names_its_mechanism),
      cmocka_unit_test(joint_causes_are_mixed),
      cmocka_unit_test(causes_that_cover_for_each_other_are_redundant),
      cmocka_unit_test(an_enabler_is_listed_but_not_blamed),
      cmocka_unit_test(a_permission_can_be_a_cause),
      cmocka_unit_test(no_pair_gives_ambiguous_or_unknown),
      cmocka_unit_test(a_cause_is_redundant_only_if_its_removal_was_tried),
      cmocka_unit_test(a_pair_needs_code_that_agrees),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
