/* Numbers and noise in lines of text. */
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
    Printed printed = read_number(number);
    assert_true(i % 97 ? fabs(printed.value - value) <= printed.slack : isinf(printed.value));
  }
}

static void test_wording(void **state G_GNUC_UNUSED) {
  assert_int_equal(wording_hash(span(" 0.1D+01 *****")), wording_hash(span("-NaN 3ff0a")));
  assert_int_not_equal(wording_hash(span("  *")), wording_hash(span("   *")));
  assert_int_not_equal(wording_hash(span("info")), wording_hash(span("1o")));
  assert_int_not_equal(wording_hash(span("1 2")), wording_hash(span("1")));
}

static void test_noise(void **state G_GNUC_UNUSED) {
  static const char *const cases[][2] = {
      {"Started Sat Jan  2 15:40:39 2027 ok", "Started ok"},
      {"2027-01-02T15:40:39.123 norm 1.5", "norm 1.5"},
      {"Compile date = 02 Jan 2027", "Compile date ="},
      {"real\t0m0.003s", ""},
      {"Total Test time (real) =   0.01 sec", "Total Test time (real) ="},
      {"cc -O3 -march=x86-64-v3 -ffp-contract=fast -DN=4: 2.5", "cc : 2.5"},
      {"Debian Clang 22.1.8 (1~deb12u1)", ""},
      {"energy -1.5e-3 after 12 steps, x-max 4", "energy -1.5e-3 after 12 steps, x-max 4"},
      {"real part 0.25", "real part 0.25"},
      {"real = 0.25, user 3", "real = 0.25, user 3"},
      {"margin 12 mass 3.5", "margin 12 mass 3.5"},
      {"fast-math: 0.5", ": 0.5"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *quiet = without_noise(span(cases[i][0]));
    assert_string_equal(quiet, cases[i][1]);
  }
}

static void test_noise_in_long_lines(void **state G_GNUC_UNUSED) {
  enum { LENGTH = 200000 };
  clock_t start = clock();
  for (const char *filler = " 1a-"; *filler; filler++) {
    g_autofree char *line = g_strnfill(LENGTH, *filler);
    g_autofree char *quiet = without_noise(span(line));
    assert_int_equal(strlen(quiet), LENGTH);
  }
  /* Quadratic time would be minutes. */
  assert_true(clock() - start < 10 * CLOCKS_PER_SEC);
}

static void test_binary(void **state G_GNUC_UNUSED) {
  assert_false(is_binary(span("\xef\xbb\xbfΔx = 1 µm\r\n\033[1m")));
  assert_false(is_binary(span("temperature in \xb0"
                              "C is 12")));
  assert_true(is_binary((Span){(const char *)&(double){0.1}, sizeof(double)}));
  assert_true(is_binary((Span){(const char *)&(double){1}, sizeof(double)}));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_printed_numbers),
                                     cmocka_unit_test(test_wording), cmocka_unit_test(test_noise),
                                     cmocka_unit_test(test_noise_in_long_lines),
                                     cmocka_unit_test(test_binary)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
