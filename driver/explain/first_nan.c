#include "explain/first_nan.h"

#include "abi/trap.h"
#include "explain/trapped.h"
#include "support/progress.h"

/* How often the search looks for a still earlier NaN that reaches the output. */
enum { MAX_EARLIER = 4 };
/* The sides' sites are compared up to this many, as each is looked up by itself. */
enum { MAX_COMPARED_SITES = 64 };

typedef struct {
  const char *id; /* of the output */
  Trapped *trapped;
  bool gave_up; /* the trap did, in some run */
  /* The answer: a site, a run that puts the value out, and one that does not. */
  const char *shown_by; /* NULL until there is one */
  guint site;
  Trial *with, *without;
} Hunt;

static void hunt_clear(Hunt *hunt) {
  g_clear_pointer(&hunt->trapped, trapped_free);
  g_clear_pointer(&hunt->with, trial_unref);
  g_clear_pointer(&hunt->without, trial_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Hunt, hunt_clear)

static void keep(Trial **place, Trial *trial) {
  g_clear_pointer(place, trial_unref);
  *place = trial_ref(trial);
}

static Trial *other_run(const Hunt *hunt) {
  return hunt->trapped->contrast->runs[!hunt->trapped->side];
}

static OutputState state_in(const Hunt *hunt, const Trial *trial) {
  return non_finite_state(hunt->trapped->contrast->goal.comparator, other_run(hunt)->observation,
                          trial->observation, hunt->id);
}

/* Takes `trial` as the answer if its output carries the tag of a site before `hunt->site`. */
static bool follow_tag(Hunt *hunt, Trial *trial) {
  guint32 tag = state_in(hunt, trial).tag;
  for (guint i = 0; i < hunt->site; i++) {
    if (trapped_site(hunt->trapped, i)->tag != tag)
      continue;
    keep(&hunt->with, trial);
    keep(&hunt->without, other_run(hunt));
    hunt->site = i;
    hunt->shown_by = "tag";
    return true;
  }
  return false;
}

/* Where two NaNs meet, the tag of either goes on. So the later sites are taken away. */
static bool find_by_tag(Hunt *hunt, GError **error) {
  hunt->site = hunt->trapped->sites->len;
  bool is_earlier = follow_tag(hunt, hunt->trapped->first);
  for (int round = 0; is_earlier && hunt->site > 0 && round < MAX_EARLIER; round++) {
    g_autoptr(Trial) trial = trapped_run(hunt->trapped, hunt->site, error);
    if (!trial)
      return false;
    is_earlier = follow_tag(hunt, trial);
  }
  return true;
}

/* An infinity has no room for a tag. Its site is the first that has to keep its results. */
static bool find_by_replacement(Hunt *hunt, GError **error) {
  keep(&hunt->with, hunt->trapped->first);
  guint low = 0;
  for (guint high = hunt->trapped->sites->len; low < high && !hunt->gave_up;) {
    guint spared = (low + high) / 2;
    g_autoptr(Trial) trial = trapped_run(hunt->trapped, spared, error);
    if (!trial)
      return false;
    hunt->gave_up = non_finite_gave_up(trial->observation);
    bool stays = state_in(hunt, trial).kinds[1] == hunt->trapped->kind;
    keep(stays ? &hunt->with : &hunt->without, trial);
    if (stays)
      high = spared;
    else
      low = spared + 1;
  }
  hunt->site = low - 1;
  if (low && !hunt->gave_up && state_in(hunt, hunt->without).kinds[1] != OUTPUT_MISSING)
    hunt->shown_by = "replacement";
  return true;
}

/* The sides may be two copies of the sources. */
static bool has_line(const json_t *places, const json_t *place) {
  for (size_t i = 0; i < json_array_size(places); i++)
    if (json_equal(json_object_get(json_array_get(places, i), "source"),
                   json_object_get(place, "source")))
      return true;
  return false;
}

/* With too many traps to follow a value, the first line that makes none on the other side. */
static bool find_by_order(Hunt *hunt, GError **error) {
  const Trapped *own = hunt->trapped;
  if (!trapped_is_possible(own->contrast->sides[!own->side]))
    return true;
  g_autoptr(Trapped) other =
      trapped_new(own->contrast, !own->side, own->kind, own->keeps_frames, error);
  if (!other || non_finite_gave_up(other->first->observation) ||
      other->sites->len > MAX_COMPARED_SITES)
    return other != NULL;
  g_autoptr(json_t) harmless = json_array();
  for (guint i = 0; i < other->sites->len; i++)
    json_array_append_new(harmless, trapped_place(other, i));
  for (guint i = 0; i < MIN(own->sites->len, MAX_COMPARED_SITES) && !hunt->shown_by; i++) {
    g_autoptr(json_t) place = trapped_place(own, i);
    hunt->site = i;
    hunt->shown_by = place && !has_line(harmless, place) ? "order" : NULL;
  }
  keep(&hunt->with, own->first);
  keep(&hunt->without, other->first);
  return true;
}

static bool find_site(Hunt *hunt, GError **error) {
  if (state_in(hunt, hunt->trapped->first).kinds[1] != hunt->trapped->kind)
    return true;
  hunt->gave_up = non_finite_gave_up(hunt->trapped->first->observation);
  return find_by_tag(hunt, error) && (hunt->shown_by || find_by_replacement(hunt, error)) &&
         (hunt->shown_by || !hunt->gave_up || find_by_order(hunt, error));
}

static bool add_record(Ledger *ledger, const Hunt *hunt, GError **error) {
  const Trapped *trapped = hunt->trapped;
  g_autoptr(json_t) place = hunt->shown_by ? trapped_place(trapped, hunt->site) : NULL;
  if (!place)
    return true;
  Claim claim = {trapped->contrast->sides[BASELINE]->name,
                 "first-nan",
                 "unknown",
                 hunt->without,
                 hunt->with,
                 false};
  json_t *record = ledger_add(ledger, &claim, error);
  json_t *context = record_whole_context(record);
  json_object_update(context, place);
  json_object_update_new(
      context,
      json_pack("{ss ss ss ss si}", "side", side_names[trapped->side], "output", hunt->id, "value",
                trapped->kind == OUTPUT_NAN ? BMOA_TRAP_NAN : BMOA_TRAP_INFINITY, "shown_by",
                hunt->shown_by, "tag", (int)trapped_site(trapped, hunt->site)->tag));
  return record != NULL;
}

static guint depth_of(const Hunt *hunt) {
  return g_strv_length(trapped_site(hunt->trapped, hunt->site)->frames);
}

bool claim_first_nan(Ledger *ledger, const Contrast *contrast, const json_t *program,
                     GError **error) {
  g_auto(Hunt) hunt = {.id = json_get_text(record_numerics(program, "first_mismatch"), "id")};
  if (!hunt.id)
    return true;
  OutputState state =
      non_finite_state(contrast->goal.comparator, contrast->runs[BASELINE]->observation,
                       contrast->runs[CANDIDATE]->observation, hunt.id);
  SideIndex side = state.kinds[CANDIDATE] > state.kinds[BASELINE] ? CANDIDATE : BASELINE;
  OutputClass kind = state.kinds[side];
  if (kind == state.kinds[!side] || kind == OUTPUT_MISSING ||
      !trapped_is_possible(contrast->sides[side]))
    return true;
  progress_step("trapping the first %s", kind == OUTPUT_NAN ? "NaN" : "infinity");
  g_autoptr(GError) problem = NULL;
  hunt.trapped = trapped_new(contrast, side, kind, false, &problem);
  if (hunt.trapped && find_site(&hunt, &problem)) {
    /* `return sqrt(x)` jumps to the library, and leaves no frame of its own. */
    g_auto(Hunt) again = {.id = hunt.id};
    again.trapped = hunt.shown_by ? trapped_new(contrast, side, kind, true, NULL) : NULL;
    bool is_deeper = again.trapped && find_site(&again, NULL) && again.shown_by &&
                     depth_of(&again) > depth_of(&hunt);
    return add_record(ledger, is_deeper ? &again : &hunt, error);
  }
  if (error_is(problem, ERROR_TOOL))
    return true;
  g_propagate_error(error, g_steal_pointer(&problem));
  return false;
}
