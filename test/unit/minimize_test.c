#include "search/minimize.h"
#include "support/parallel.h"

#include "unit.h"

#include <math.h>

enum { MAX_SWITCHES = 2000, MAX_CAUSES = 6 };

/* A cause acts while both of its switches, which may be one, are released. */
typedef struct {
  unsigned first, second;
  double effect;
} Cause;

typedef struct {
  unsigned count;
  Cause causes[MAX_CAUSES];
  GMutex mutex;
  GHashTable *probed; /* distinct choices */
  SearchMethod method;
  const bool *likely;
  SwitchState states[MAX_SWITCHES];
} World;

static double effect_in(const World *world, const bool *chosen) {
  double sum = 0;
  for (const Cause *cause = world->causes; cause < world->causes + MAX_CAUSES; cause++)
    sum += chosen[cause->first] || chosen[cause->second] ? 0 : cause->effect;
  return fabs(sum);
}

static bool probe(const bool *chosen, double *effect, void *data, GError **error G_GNUC_UNUSED) {
  World *world = data;
  g_mutex_lock(&world->mutex);
  g_hash_table_add(world->probed, g_bytes_new(chosen, world->count));
  g_mutex_unlock(&world->mutex);
  *effect = effect_in(world, chosen);
  return true;
}

/* Returns the number of distinct probes. */
static unsigned solve(World *world, gint64 deadline) {
  world->probed =
      g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
  g_autoptr(Search) search = search_new(world->count, world->likely, world->method);
  assert_true(search_run(search, probe, world, deadline, NULL));
  assert_true(search_restores(search) == !deadline);
  for (unsigned i = 0; i < world->count; i++)
    world->states[i] = search_state(search, i);
  unsigned probes = g_hash_table_size(world->probed);
  g_hash_table_unref(world->probed);
  return probes;
}

static unsigned count_of(const World *world, SwitchState state) {
  unsigned count = 0;
  for (unsigned i = 0; i < world->count; i++)
    count += world->states[i] == state;
  return count;
}

static void one_culprit_costs_a_logarithm(void **state G_GNUC_UNUSED) {
  for (unsigned culprit = 0; culprit < MAX_SWITCHES; culprit += 133) {
    World world = {.count = MAX_SWITCHES, .causes = {{culprit, culprit, 1}}};
    assert_in_range(solve(&world, 0), 1, 15);
    assert_int_equal(world.states[culprit], SWITCH_NEEDED);
    assert_int_equal(count_of(&world, SWITCH_NEEDED), 1);
  }
}

static void
a_right_guess_costs_two_probes_and_a_wrong_one_misleads_nothing(void **state G_GNUC_UNUSED) {
  bool likely[64] = {[40] = true};
  World right = {.count = 64, .causes = {{40, 40, 1}}, .likely = likely};
  assert_int_equal(solve(&right, 0), 2);
  World wrong = {.count = 64, .causes = {{3, 3, 1}}, .likely = likely};
  solve(&wrong, 0);
  assert_int_equal(wrong.states[3], SWITCH_NEEDED);
  assert_int_equal(count_of(&wrong, SWITCH_NEEDED), 1);
}

static void singles_leave_out_what_acts_only_together(void **state G_GNUC_UNUSED) {
  World world = {.count = 16, .causes = {{2, 3, 1}, {9, 9, 2}}, .method = SEARCH_SINGLES};
  solve(&world, 0);
  assert_int_equal(world.states[9], SWITCH_NEEDED);
  assert_int_equal(count_of(&world, SWITCH_NEEDED), 1);
}

/* Only the largest effect shows, so each cause hides the smaller ones. */
static double largest_in(const World *world, const bool *chosen) {
  double largest = 0;
  for (const Cause *cause = world->causes; cause < world->causes + MAX_CAUSES; cause++)
    largest = fmax(largest, chosen[cause->first] ? 0 : cause->effect);
  return largest;
}

static bool probe_largest(const bool *chosen, double *effect, void *data,
                          GError **error G_GNUC_UNUSED) {
  *effect = largest_in(data, chosen);
  return true;
}

static bool compare_largest(const bool *first, const bool *second, bool *differ, void *data,
                            GError **error G_GNUC_UNUSED) {
  *differ = largest_in(data, first) != largest_in(data, second);
  return true;
}

static void a_guess_finds_causes_that_hide_behind_others(void **state G_GNUC_UNUSED) {
  World world = {.count = 64, .causes = {{3, 3, 1}, {40, 40, 100}, {60, 60, 10}}};
  g_autofree bool *guess =
      search_guess(world.count, probe_largest, compare_largest, &world, 0, NULL);
  for (unsigned i = 0; i < world.count; i++)
    assert_int_equal(guess[i], i == 3 || i == 40 || i == 60);
}

static void of_two_that_act_together_one_is_kept(void **state G_GNUC_UNUSED) {
  World world = {.count = 16, .causes = {{2, 11, 1}}};
  solve(&world, 0);
  assert_int_equal(count_of(&world, SWITCH_NEEDED), 1);
  assert_true(world.states[2] == SWITCH_NEEDED || world.states[11] == SWITCH_NEEDED);
}

static void effects_that_cancel_are_not_blamed(void **state G_GNUC_UNUSED) {
  World world = {.count = 16, .causes = {{1, 1, 5}, {14, 14, -5}, {8, 8, 1}}};
  solve(&world, 0);
  assert_int_equal(count_of(&world, SWITCH_NEEDED), 1);
  assert_int_equal(world.states[8], SWITCH_NEEDED);
}

static void without_time_nothing_is_claimed(void **state G_GNUC_UNUSED) {
  World world = {.count = 16, .causes = {{1, 1, 5}}};
  assert_int_equal(solve(&world, 1), 0);
  assert_int_equal(count_of(&world, SWITCH_UNDECIDED), 16);
}

static void every_answer_suffices_and_is_minimal(void **state G_GNUC_UNUSED) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int round = 0; round < 2000; round++) {
    parallel_set_jobs(round % 50 ? 1 : 3);
    World world = {.count = (unsigned)g_rand_int_range(random, 1, 40)};
    for (int i = g_rand_int_range(random, 0, MAX_CAUSES + 1); i-- > 0;) {
      unsigned first = g_rand_int(random) % world.count;
      unsigned second = g_rand_boolean(random) ? first : g_rand_int(random) % world.count;
      world.causes[i] = (Cause){first, second, g_rand_int_range(random, -2, 4)};
    }
    solve(&world, 0);
    bool chosen[MAX_SWITCHES] = {false};
    for (unsigned i = 0; i < world.count; i++)
      chosen[i] = world.states[i] == SWITCH_NEEDED;
    assert_true(effect_in(&world, chosen) == 0);
    for (unsigned i = 0; i < world.count; i++) {
      bool was_chosen = chosen[i];
      chosen[i] = false;
      assert_true(!was_chosen || effect_in(&world, chosen) != 0);
      chosen[i] = was_chosen;
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(one_culprit_costs_a_logarithm),
      cmocka_unit_test(a_right_guess_costs_two_probes_and_a_wrong_one_misleads_nothing),
      cmocka_unit_test(singles_leave_out_what_acts_only_together),
      cmocka_unit_test(a_guess_finds_causes_that_hide_behind_others),
      cmocka_unit_test(of_two_that_act_together_one_is_kept),
      cmocka_unit_test(effects_that_cancel_are_not_blamed),
      cmocka_unit_test(without_time_nothing_is_claimed),
      cmocka_unit_test(every_answer_suffices_and_is_minimal),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
