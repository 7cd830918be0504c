#include "reference/turns.h"

#include "reference/runs.h"

enum { MAX_RUNS_EACH_WAY = 12 };

typedef struct {
  guint32 key;
  bool upwards;
  const char *output; /* whose loss it repeats, once that is known */
} Turn;

typedef struct {
  const LadderRequest *request;
  const LadderSide *side;
  const Object *const *objects;
  Blame *blame;
  unsigned runs_left;
  GArray *found; /* of Turn: each repeats a loss by itself */
} Search;

static void append_turn(GString *setting, Turn turn, bool reversed) {
  g_string_append_printf(setting, " %c%u", turn.upwards != reversed ? '+' : '-', turn.key);
}

/* `held` is the end of the setting. */
static Trial *run_with(const Search *search, const Turn *turns, guint count, const char *held,
                       GError **error) {
  g_autoptr(GString) setting = g_string_new(NULL);
  for (guint i = 0; i < count; i++)
    append_turn(setting, turns[i], false);
  g_string_append(setting, held);
  return setting->len ? reference_run_blame(search->request, search->side, search->objects,
                                            setting->str, CHECK_NONE, search->blame->run, error)
                      : trial_ref(search->blame->run);
}

/* Searches by halves, and says whether any of the turns `matters`. If they are `suspected`, that is
 * known already. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the logarithm of the count
static bool search_among(Search *search, const Turn *turns, guint count, bool suspected,
                         bool *matters, GError **error) {
  *matters = false;
  if (!count || !search->runs_left)
    return true;
  TurnEffect effect = {.matters = true};
  if (!suspected || count == 1) {
    search->runs_left--;
    g_autoptr(Trial) trial = run_with(search, turns, count, "", error);
    if (!trial)
      return false;
    effect = amplifiers_effect_of(search->blame->amplifiers, trial->observation);
  }
  if (effect.repeated && count == 1)
    g_array_append_vals(search->found, &(Turn){turns->key, turns->upwards, effect.repeated->output},
                        1);
  *matters = effect.matters;
  bool half_matters = false;
  return !*matters || count == 1 ||
         (search_among(search, turns, count / 2, false, &half_matters, error) &&
          search_among(search, turns + count / 2, count - count / 2, !half_matters, &half_matters,
                       error));
}

static bool is_found(const Search *search, guint32 key) {
  FOR_EACH (const Turn, turn, search->found)
    if (turn->key == key)
      return true;
  return false;
}

static bool search_one_way(Search *search, bool upwards, GError **error) {
  const Amplifiers *amplifiers = search->blame->amplifiers;
  g_autoptr(GArray) turns = g_array_new(FALSE, FALSE, sizeof(Turn));
  for (BmoaAmplifierKind kind = BMOA_BRANCH; kind < BMOA_AMPLIFIER_KINDS; kind++) {
    bool is_wanted = amplifiers_may_include(amplifiers, kind);
    FOR_EACH (const FragileDecision, decision, amplifiers->report->fragile)
      if (is_wanted && decision->key % BMOA_AMPLIFIER_KINDS == kind &&
          !is_found(search, decision->key))
        g_array_append_vals(turns, &(Turn){decision->key, .upwards = upwards}, 1);
  }
  search->runs_left = MAX_RUNS_EACH_WAY;
  return search_among(search, (const Turn *)turns->data, turns->len, false, &(bool){false}, error);
}

static char *holding_others(const Search *search, const Turn *own, bool reversed) {
  GString *setting = g_string_new(search->found->len > 1 ? "/" : "");
  FOR_EACH (const Turn, turn, search->found)
    if (turn != own)
      append_turn(setting, *turn, reversed);
  return g_string_free(setting, FALSE);
}

/* Holds the decisions other than `own` against their turns, unless that keeps a loop from ending.
 * Sets `held` to the setting. */
static Trial *run_holding(const Search *search, const Turn *own, char **held, GError **error) {
  *held = holding_others(search, own, true);
  g_autoptr(Trial) trial = run_with(search, NULL, 0, *held, error);
  if (!trial || amplifiers_ended_like_a_side(search->blame->amplifiers, trial->observation))
    return g_steal_pointer(&trial);
  g_free(*held);
  *held = holding_others(search, own, false);
  return run_with(search, NULL, 0, *held, error);
}

static bool have_an_output_in_common(const GArray *turns) {
  FOR_EACH (const Turn, turn, turns)
    FOR_EACH (const Turn, other, turns)
      if (turn != other && turn->output == other->output)
        return true;
  return false;
}

/* In a chaotic program, any turn changes everything. So does other rounding, with no turn at all.
 */
static bool add_controls(const Search *search, GError **error) {
  Blame *blame = search->blame;
  g_autofree char *held = NULL;
  g_autoptr(Trial) nearest = run_holding(search, NULL, &held, error);
  for (Check check = CHECK_UP; nearest && check <= CHECK_DOWN; check++) {
    Trial *directed = reference_run_blame(search->request, search->side, search->objects, held,
                                          check, blame->run, error);
    if (!directed)
      return false;
    amplifiers_add_control(blame->amplifiers, nearest->observation, directed->observation);
    g_ptr_array_add(blame->controls, trial_ref(nearest));
    g_ptr_array_add(blame->controls, directed);
  }
  return nearest != NULL;
}

/* A harmless turn, as in the larger of two equal values, changes a last bit, and that can turn a
 * later decision. So each must also matter while the others are held. */
static bool confirm(const Search *search, const Turn *turn, GError **error) {
  Blame *blame = search->blame;
  if (!amplifiers_may_include(blame->amplifiers, turn->key % BMOA_AMPLIFIER_KINDS))
    return true;
  g_autofree char *held = NULL;
  g_autoptr(Trial) unturned = run_holding(search, turn, &held, error);
  g_autoptr(Trial) turned = unturned ? run_with(search, turn, 1, held, error) : NULL;
  if (!turned)
    return false;
  if (amplifiers_add_turn(blame->amplifiers, unturned->observation, turned->observation)) {
    g_ptr_array_add(blame->turns, g_steal_pointer(&unturned));
    g_ptr_array_add(blame->turns, g_steal_pointer(&turned));
  }
  return true;
}

bool turns_try(const LadderRequest *request, const LadderSide *side, const Object *const *objects,
               Blame *blame, GError **error) {
  g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(Turn));
  Search search = {request, side, objects, blame, .found = found};
  if (!search_one_way(&search, true, error) || !search_one_way(&search, false, error) ||
      (have_an_output_in_common(found) && !add_controls(&search, error)))
    return false;
  FOR_EACH (const Turn, turn, found)
    if (!confirm(&search, turn, error))
      return false;
  return true;
}
