/* The flag-level label, the choice of cases, and inputs that users write. */
#include "harness/input.h"
#include "matrix/label.h"
#include "matrix/samples.h"
#include "matrix/tables.h"
#include "unit.h"

typedef struct {
  const char *tested; /* the configuration has the same name; NULL for fast-math */
  bool deviates, same_program;
  int fma;
} Pair;

static json_t *record_of(Pair pair) {
  return json_pack("{s{si} s{ss ss? s[ss]} s{s{ss} s{ss} s{sisi} s{sisi}}}", "numerics",
                   "deviating", pair.deviates, "context", "configuration",
                   pair.tested ? pair.tested : "fast-math", "tested", pair.tested, "includes",
                   "contraction", "reassociation", "evidence", "base", "program", "a", "changed",
                   "program", pair.same_program ? "a" : "b", "base_assembly", "fma", 0, "vector", 0,
                   "assembly", "fma", pair.fma, "vector", 0);
}

static void assert_label(const char *expected, Pair pair, const Pair *others, size_t count) {
  g_autoptr(json_t) record = record_of(pair);
  g_autoptr(json_t) siblings = json_pack("[O]", record);
  for (size_t i = 0; i < count; i++)
    json_array_append_new(siblings, record_of(others[i]));
  assert_string_equal(label_of_ablation(record, siblings), expected);
}

static void a_label_needs_a_difference_and_code_that_agrees(void **state G_GNUC_UNUSED) {
  assert_label("contraction", (Pair){"contraction", .deviates = true, .fma = 3}, NULL, 0);
  assert_label("none", (Pair){"contraction", .fma = 3}, NULL, 0);
  assert_label("unknown", (Pair){"contraction", .deviates = true}, NULL, 0);
  assert_label("unknown", (Pair){"vectorization", .deviates = true}, NULL, 0);
  assert_label("reassociation", (Pair){"reassociation", .deviates = true}, NULL, 0);
  assert_label("unknown", (Pair){"reassociation", .deviates = true, .same_program = true}, NULL, 0);
}

static void a_compound_flag_never_gets_a_single_cause(void **state G_GNUC_UNUSED) {
  const Pair compound = {.deviates = true, .fma = 3};
  const Pair parts[] = {{"reassociation", .deviates = true},
                        {"reciprocal", .deviates = true},
                        {"contraction", .deviates = true, .fma = 1}};
  assert_label("ambiguous", compound, parts, 0);
  assert_label("ambiguous", compound, parts, 1);
  assert_label("ambiguous", compound, parts, 2); /* it does not include the second */
  assert_label("mixed", compound, parts, 3);
  assert_label("ambiguous", (Pair){.deviates = true}, parts, 3); /* its own code has no FMA */
}

static void text_is_rounded_once(void **state G_GNUC_UNUSED) {
  /* Just above the midpoint of two floats; as a double it is that midpoint, which rounds down. */
  g_autoptr(GBytes) bytes = sample_from_text("1.00000005960464477539063\n", sizeof(float), NULL);
  const InputHeader *header = g_bytes_get_data(bytes, NULL);
  assert_int_equal(header->count, 1);
  assert_memory_equal(header + 1, ((float[]){0x1.000002p0F, 1}), 2 * sizeof(float));
}

static void any_layout_gives_the_same_bytes(void **state G_GNUC_UNUSED) {
  static const char *const ends[] = {"\n", "\r\n", "\r", " \t\n\n", " # a note, 1 2\r\n"};
  enum { COUNT = 50 };
  g_autoptr(GRand) random = g_rand_new_with_seed(6);
  for (int round = 0; round < 50; round++) {
    double values[2 * COUNT];
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < COUNT; i++) {
      values[i] = g_rand_double_range(random, -1e30, 1e30);
      values[COUNT + i] = g_rand_double(random);
      g_string_append_printf(text, g_rand_boolean(random) ? "%a %.17g%s" : " %.16E\t%A%s",
                             values[i], values[COUNT + i],
                             ends[g_rand_int_range(random, 0, G_N_ELEMENTS(ends))]);
    }
    g_autoptr(GBytes) bytes = sample_from_text(text->str, sizeof(double), NULL);
    assert_int_equal(g_bytes_get_size(bytes), sizeof(InputHeader) + sizeof values);
    assert_memory_equal((const InputHeader *)g_bytes_get_data(bytes, NULL) + 1, values,
                        sizeof values);
  }
}

static void doubtful_values_are_refused(void **state G_GNUC_UNUSED) {
  static const char *const cases[][2] = {{"1\n1,5\n", "line 2: '1,5' is no number"},
                                         {"1 2\r\n3\r\n", "line 2: every line needs"},
                                         {"1 2 3", "line 1: every line needs"},
                                         {"1e39", "line 1: 1e39 is outside the range of float32"},
                                         {"1e-50", "line 1: 1e-50 is outside the range of float32"},
                                         {"# nothing\n", "there are no values"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GError) error = NULL;
    assert_null(sample_from_text(cases[i][0], sizeof(float), &error));
    assert_true(g_str_has_prefix(error->message, cases[i][1]));
  }
}

static void assert_sizes(DesignRequest request, unsigned cases, unsigned samples,
                         unsigned configurations) {
  g_autoptr(Design) design = design_new(&request, NULL);
  assert_non_null(design);
  assert_int_equal(design->cases->len, cases);
  assert_int_equal(design->samples->len, samples);
  assert_int_equal(design->configurations->len, configurations);
}

static void options_choose_the_cases(void **state G_GNUC_UNUSED) {
  assert_sizes((DesignRequest){0}, 9, 5, 9);
  assert_sizes((DesignRequest){.corpus = true}, 30, 6, 9);
  assert_sizes((DesignRequest){.seeds = "1-3, 2,7"}, 36, 20, 9);
  assert_sizes((DesignRequest){.inputs = (char *[]){"UNIFORM", NULL}}, 6, 1, 9);
  assert_sizes((DesignRequest){.configurations = (char *[]){"vectorization", NULL}}, 9, 5, 3);
}

static void text_stays_text_in_a_spreadsheet(void **state G_GNUC_UNUSED) {
  g_autoptr(json_t) table =
      json_pack("[{s[ss] ss ss ss ss ss si ss}]", "a", "-O2", "-g", "b", "=1,2", "c", "@x", "d",
                "+1+1", "e", "'f", "f", "-1.5e-3", "g", -2, "h", "-inf");
  g_autofree char *csv = table_to_csv(table, CSV_GUARDED);
  assert_string_equal(csv, "a,b,c,d,e,f,g,h\n'-O2 -g,\"'=1,2\",'@x,'+1+1,''f,-1.5e-3,-2,'-inf\n");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_label_needs_a_difference_and_code_that_agrees),
      cmocka_unit_test(a_compound_flag_never_gets_a_single_cause),
      cmocka_unit_test(options_choose_the_cases),
      cmocka_unit_test(text_stays_text_in_a_spreadsheet),
      cmocka_unit_test(text_is_rounded_once),
      cmocka_unit_test(any_layout_gives_the_same_bytes),
      cmocka_unit_test(doubtful_values_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
