/* Numbers and wording in lines of text. */
#include "unit.h"

#include "compare/text_scan.h"

#include <math.h>

enum { TRIALS = 5000, SEED = 7 };

static Span span(const char *text) {
  return (Span){text, strlen(text)};
}

/* However a number is printed, the wording stays the same, and the text reads back near it. */
static void test_printed_numbers(void **state G_GNUC_UNUSED) {
  static const char *const formats[] = {"x = %*.*f, y", "x = %*.*e, y", "x = %+*.*G, y",
                                        "x = %-*.*g, y", "x = %*.*a, y"};
  g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
  for (int i = 0; i < TRIALS; i++) {
    double value = ldexp(g_rand_double_range(random, -1, 1), g_rand_int_range(random, -200, 200));
    g_autofree char *line =
        g_strdup_printf(formats[i % G_N_ELEMENTS(formats)], g_rand_int_range(random, 0, 30),
                        g_rand_int_range(random, 0, 20), i % 97 ? value : value * INFINITY);
    assert_int_equal(wording_hash(span(line)), wording_hash(span("x = 1, y")));
    Span rest = span(line);
    Span number;
    assert_true(next_number(&rest, &number));
    Printed printed = read_number(number, NOTATION_PLAIN);
    assert_true(i % 97 ? fabs(printed.magnitude - fabs(value)) <= printed.slack
                       : isinf(printed.magnitude));
  }
}

static void test_wording(void **state G_GNUC_UNUSED) {
  assert_int_equal(wording_hash(span(" 0.1D+01 *****")), wording_hash(span("-NaN 3ff0a")));
  assert_int_equal(wording_hash(span("1,-2.5,3")), wording_hash(span("1,2.5,-3")));
  assert_int_not_equal(wording_hash(span("  *")), wording_hash(span("   *")));
  assert_int_not_equal(wording_hash(span("info")), wording_hash(span("1o")));
  assert_int_not_equal(wording_hash(span("1 2")), wording_hash(span("1")));
}

static void test_notations(void **state G_GNUC_UNUSED) {
  static const struct {
    const char *text;
    Notation notation;
    double magnitude;
    const char *rest;
  } cases[] = {{"-1.234.567,5e2, x", NOTATION_DECIMAL_COMMA, 123456750, ", x"},
               {"1\u202f234,5", NOTATION_DECIMAL_COMMA, 1234.5, ""},
               {"12,34,567.25,8", NOTATION_GROUPED, 1234567.25, ",8"},
               {"0.15-100 7", NOTATION_GROUPED, 0.15e-100, " 7"},
               {"1.5,2.5", NOTATION_PLAIN, 1.5, ",2.5"},
               {"1e;", NOTATION_HEX, 30, ";"},
               {"17", NOTATION_OCTAL, 15, ""}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    Printed printed = read_number(span(cases[i].text), cases[i].notation);
    assert_true(fabs(printed.magnitude - cases[i].magnitude) <= 1e-15 * cases[i].magnitude);
    assert_string_equal(span_end(printed.text), cases[i].rest);
  }
  assert_int_equal(wording_hash(span("x 1.234,5e-3 m")), wording_hash(span("x 0 m")));
}

static void test_binary(void **state G_GNUC_UNUSED) {
  assert_false(is_binary(span("\xef\xbb\xbfΔx = 1 µm\r\n\033[1m")));
  assert_false(is_binary(span("temperature in \xb0"
                              "C is 12")));
  assert_true(is_binary((Span){(const char *)&(double){0.1}, sizeof(double)}));
  assert_true(is_binary((Span){(const char *)&(double){1}, sizeof(double)}));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_printed_numbers), cmocka_unit_test(test_wording),
      cmocka_unit_test(test_notations), cmocka_unit_test(test_binary)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
