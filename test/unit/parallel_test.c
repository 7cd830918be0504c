#include "support/parallel.h"

#include "unit.h"

static bool fail_silently(unsigned index, void *data G_GNUC_UNUSED, GError **error G_GNUC_UNUSED) {
  return index != 3;
}

static void a_task_that_gives_no_reason_still_fails(void **state G_GNUC_UNUSED) {
  g_autoptr(GError) error = NULL;
  assert_false(parallel_for(8, fail_silently, NULL, &error));
  assert_non_null(error);
  assert_true(parallel_for(3, fail_silently, NULL, NULL));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_task_that_gives_no_reason_still_fails)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
