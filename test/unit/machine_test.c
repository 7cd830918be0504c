#include "unit.h"

#include "support/files.h"
#include "support/process.h"
#include "variants/machine.h"

static const char source[] =
    "typedef float Four __attribute__((vector_size(16)));\n"
    "double fused(double a, double b, double c) { return a * b - c; }\n"
    "double alias(double, double, double) __attribute__((alias(\"fused\")));\n"
    "Four packed(Four a, Four b, Four c) { return a * b + c; }\n"
    "Four estimated(Four a, Four b) { return a / b; }\n"
    "float lane(Four a, float b) { return a[1] * b; }\n"
    "int whole(int a, int b, int c) { return a * b + c; }\n";

static json_t *compile_and_count(char *target, char *processor, json_t *trail) {
  g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
  g_autofree char *file = g_build_filename(folder, "a.c", NULL);
  g_autofree char *object = g_build_filename(folder, "a.o", NULL);
  char *clang = BMOA_CLANG;
  char *argv[] = {clang, target, processor, "-O2", "-g", "-ffast-math", "-mrecip=vec-divf",
                  "-c",  "a.c",  NULL};
  assert_true(write_text(file, source, NULL));
  assert_true(run_tool(argv, folder, NULL, NULL, NULL));
  g_autoptr(Store) store = store_open(folder, NULL);
  json_t *counts = json_object();
  const GArray *functions = machine_functions(store, object, "digest", NULL);
  FOR_EACH (const MachineFunction, function, functions)
    json_object_set_new(counts, function->symbol, machine_counts_to_json(function->counts));
  assert_true(machine_confirm_trail(trail, object, NULL));
  assert_true(remove_tree(folder, NULL));
  return counts;
}

static json_int_t count(const json_t *counts, const char *symbol, const char *kind) {
  const json_t *number = json_object_get(json_object_get(counts, symbol), kind);
  assert_non_null(number);
  return json_integer_value(number);
}

static void check_counts(char *target, char *processor) {
  g_autoptr(json_t) trail =
      json_pack("[{ss si ss} {ss si ss} {ss si}]", "file", "/a.c", "line", 2, "confirmation", "fma",
                "file", "/a.c", "line", 6, "confirmation", "fma", "file", "/a.c", "line", 7);
  g_autoptr(json_t) confirmed =
      json_pack("[{ss si} {ss si}]", "file", "/a.c", "line", 2, "file", "/a.c", "line", 7);
  g_autoptr(json_t) counts = compile_and_count(target, processor, trail);
  assert_true(json_equal(trail, confirmed));
  assert_int_equal(count(counts, "fused", "fma"), 1);
  assert_int_equal(count(counts, "alias", "fma"), 1);
  assert_int_equal(count(counts, "fused", "vector"), 0);
  assert_int_equal(count(counts, "packed", "fma"), 1);
  assert_int_equal(count(counts, "packed", "vector"), 1);
  assert_int_equal(count(counts, "packed", "reciprocal_estimate"), 0);
  assert_int_equal(count(counts, "estimated", "reciprocal_estimate"), 1);
  assert_int_equal(count(counts, "lane", "vector"), 0);
  assert_int_equal(count(counts, "whole", "fma"), 0);
  assert_int_equal(count(counts, "whole", "arithmetic"), 0);
  assert_int_not_equal(count(counts, "fused", "arithmetic"), count(counts, "lane", "arithmetic"));
}

static void counts_x86_64(void **state G_GNUC_UNUSED) {
  check_counts("--target=x86_64-linux-gnu", "-march=x86-64-v3");
}

static void counts_aarch64(void **state G_GNUC_UNUSED) {
  check_counts("--target=aarch64-linux-gnu", "-march=armv8-a");
}

static void namesakes_keep_their_own_counts(void **state G_GNUC_UNUSED) {
  g_autoptr(GArray) functions = machine_functions_of_listing(
      "<step>:\n \tvfmadd213sd\t%xmm2, %xmm1, %xmm0\n<step>:\n \tdivsd\t%xmm1, %xmm0\n");
  assert_int_equal(functions->len, 2);
  const MachineFunction *both = (const MachineFunction *)functions->data;
  assert_int_equal(both[0].counts.marks[MARK_FMA], 1);
  assert_int_equal(both[1].counts.marks[MARK_FMA], 0);
  assert_int_equal(both[1].counts.marks[MARK_DIVISION], 1);
}

static void refuses_what_is_no_object(void **state G_GNUC_UNUSED) {
  g_autoptr(GError) error = NULL;
  assert_null(machine_listing(__FILE__, &error));
  assert_non_null(strstr(error->message, "machine_test.c"));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(counts_x86_64),
                                     cmocka_unit_test(counts_aarch64),
                                     cmocka_unit_test(namesakes_keep_their_own_counts),
                                     cmocka_unit_test(refuses_what_is_no_object)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
