/* A reduction may keep only those candidates that still show the same fault. */
#include "unit.h"

#include "reduce/judge.h"
#include "support/files.h"

/* 196 / 49 is 4, but 196 * (1 / 49) is less. */
#define FAULT "%r = fdiv arcp double %x, 49.0\n"
#define CALL                                                                                       \
  "{\"piece\": {\"name\": \"f\", \"globals\": [], \"slots\": {\"x\": [0, 8], \"p\": [8, 8]}},"     \
  " \"slots\": \"00000000008068400010000000000000\", \"globals\": [],"                             \
  " \"spans\": [[4096, 4096, 4104]], \"inputs\": [[4096, 3, \"000000000000f03f\"]],"               \
  " \"result\": {\"type\": 3, \"size\": 8, \"address\": 0, \"offset\": 0}}"

typedef struct {
  char *folder;
  Tools *tools;
  Witness *witness;
} Fixture;

/* Whether the witness takes a function whose `body` computes %r, from x = 196 and *p = 1. */
static bool keeps(const Fixture *fixture, const char *body) {
  g_autofree char *module =
      g_strdup_printf("target triple = \"%s-unknown-linux-gnu\"\n"
                      "define double @f(double %%x, ptr %%p) {\nentry:\n%sret double %%r\n}\n",
                      fixture->tools->compiler->processor, body);
  g_autoptr(Witness) copy = witness_copy(fixture->witness);
  return witness_try(copy, fixture->folder, module, NULL);
}

static int set_up(void **state) {
  Fixture *fixture = g_new(Fixture, 1);
  fixture->folder = g_dir_make_tmp("bmoa-reduce-XXXXXX", NULL);
  g_autofree char *cache = g_build_filename(fixture->folder, "cache", NULL);
  g_autoptr(Store) store = store_open(cache, NULL);
  Unit unit = {.compiler = compiler_find(BMOA_CLANG, NULL, NULL),
               .directory = fixture->folder,
               .flags = (char *[]){"-O2", NULL}};
  const Tools *tools = fixture->tools = tools_new(&(Workpiece){store, .unit = &unit}, NULL);
  fixture->witness = witness_copy(&(Witness){.reader = tools,
                                             .ways = {{.tools = tools}, way_of_compiler(tools)},
                                             .good_is_strict = true,
                                             .switches = BMOA_ONLY(BMOA_RECIPROCAL),
                                             .call = CALL,
                                             .results = {"4", "3.9999999999999996"}});
  *state = fixture;
  return 0;
}

static int tear_down(void **state) {
  Fixture *fixture = *state;
  remove_tree(fixture->folder, NULL);
  witness_free(fixture->witness);
  tools_free(fixture->tools);
  g_free(fixture->folder);
  g_free(fixture);
  return 0;
}

static void keeps_the_fault_only(void **state) {
  assert_true(keeps(*state, FAULT));
  assert_true(keeps(*state, "%one = load double, ptr %p\n%y = fmul double %x, %one\n"
                            "%r = fdiv arcp double %y, 49.0\n"));
  assert_false(keeps(*state, "%r = fdiv double %x, 49.0\n"));
}

static void refuses_another_mechanism(void **state) {
  static const char body[] = "%big = fadd reassoc nsz double %x, 1.0e18\n"
                             "%r = fsub reassoc nsz double %big, 1.0e18\n";
  Fixture *fixture = *state;
  assert_false(keeps(fixture, body));
  fixture->witness->switches = BMOA_ONLY(BMOA_REASSOCIATION);
  assert_true(keeps(fixture, body));
  fixture->witness->switches = BMOA_ONLY(BMOA_RECIPROCAL);
}

static void refuses_other_results(void **state) {
  static const char doubled[] = "%q = fdiv arcp double %x, 49.0\n%r = fadd double %q, %q\n";
  Fixture *fixture = *state;
  assert_false(keeps(fixture, "%q = fdiv arcp double %x, 49.0\n%r = fsub double %q, 4.0\n"));
  assert_true(keeps(fixture, doubled));
  fixture->witness->keeps_results = true;
  assert_false(keeps(fixture, doubled));
  fixture->witness->keeps_results = false;
}

/* Each of these still has the fault, and gives its results. */
static void refuses_what_is_undefined(void **state) {
  static const char *const bodies[] = {
      "%q = getelementptr double, ptr %p, i64 1\n%beyond = load double, ptr %q\n" FAULT,
      "%local = alloca double\n%unset = load double, ptr %local\n" FAULT,
      "%lost = fadd double %x, poison\n" FAULT,
      "%n = fptosi double %x to i32\n%wrapped = mul nsw i32 %n, 100000000\n" FAULT,
      "%narrow = fptosi double %x to i8\n" FAULT,
      "%infinite = fdiv ninf double %x, 0.0\n" FAULT,
      "br label %loop\nloop:\n%more = fcmp ogt double %x, 0.0\n"
      "br i1 %more, label %loop, label %end\nend:\n" FAULT};
  for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++)
    assert_string_equal(keeps(*state, bodies[i]) ? bodies[i] : "", "");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(keeps_the_fault_only), cmocka_unit_test(refuses_another_mechanism),
      cmocka_unit_test(refuses_other_results), cmocka_unit_test(refuses_what_is_undefined)};
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
