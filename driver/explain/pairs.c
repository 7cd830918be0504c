#include "explain/pairs.h"

#include "explain/code.h"
#include "support/progress.h"

static void pair_clear(gpointer data) {
  MechanismPair *pair = data;
  trial_unref(pair->without);
  trial_unref(pair->with);
}

void pairs_free(MechanismPairs *pairs) {
  g_array_unref(pairs->list);
  g_free(pairs);
}

static bool side_changes(const Broad *broad, SideIndex side, const Pair *without,
                         const Pair *with) {
  return contrast_effect(&broad->contrast, without->runs[side], with->runs[side]) > 0;
}

bool pairs_add(MechanismPairs *pairs, const Broad *broad, const Toggle *toggle, bool added,
               const Pair *without, const Pair *with, GError **error) {
  bool changes[SIDE_COUNT] = {side_changes(broad, 0, without, with),
                              side_changes(broad, 1, without, with)};
  /* What acts on both sides has no part in their difference, unless it is what parts them. */
  bool parts_them = added && with->effect > 0 && without->effect == 0;
  if (changes[BASELINE] && !parts_them)
    return true;
  SideIndex side = changes[BASELINE] && !changes[CANDIDATE] ? BASELINE : CANDIDATE;
  MechanismPair pair = {(BmoaMechanism)__builtin_ctz(toggle->mechanisms),
                        added,
                        toggle->function,
                        trial_ref(without->runs[side]),
                        trial_ref(with->runs[side]),
                        .screened = with->screened != NULL};
  bool looked = !changes[side] ||
                code_evidence_of(broad->catalog, broad->contrast.sides[side], toggle,
                                 &(CodeSample){pair.without, without->screened},
                                 &(CodeSample){pair.with, with->screened}, &pair.code, error);
  attribution_add_pair(&pairs->results, pair.mechanism, added, changes[side], &pair.code);
  g_array_append_val(pairs->list, pair);
  return looked;
}

MechanismPairs *pairs_new(const Broad *broad, GError **error) {
  g_autoptr(MechanismPairs) pairs = g_new0(MechanismPairs, 1);
  pairs->list = g_array_new(FALSE, FALSE, sizeof(MechanismPair));
  g_array_set_clear_func(pairs->list, pair_clear);
  FOR_EACH (const Need, need, broad->by_flag ? broad->by_flag->list : NULL)
    if (need->pair &&
        !pairs_add(pairs, broad, &need->toggle, true, broad->by_flag_off, need->pair, error))
      return NULL;
  return g_steal_pointer(&pairs);
}

/* Pairs that one prober can try together. */
typedef struct {
  Toggle toggle;
  bool added;
} Wish;

typedef struct {
  Prober *prober;
  GArray *wishes;
  GArray *probes; /* for each wish: without its mechanism, then with it */
} Batch;

static Batch batch_new(Prober *prober) {
  return (Batch){prober, g_array_new(FALSE, FALSE, sizeof(Wish)), probes_new()};
}

/* Takes `with`. */
static void wish(Batch *batch, Toggle toggle, bool added, Plan *with, GPtrArray *parts) {
  Plan *without = plan_join(with, NULL);
  plan_add(without, toggle);
  g_array_append_vals(batch->wishes, &(Wish){toggle, added}, 1);
  probes_add(batch->probes, without, parts);
  probes_add(batch->probes, with, parts);
}

/* Frees the batch. */
static bool batch_finish(Batch *batch, MechanismPairs *pairs, const Broad *broad, GError **error) {
  g_autoptr(GArray) wishes = batch->wishes;
  g_autoptr(GArray) probes = batch->probes;
  g_autoptr(GPtrArray) tried = prober_try_all(batch->prober, probes, true, error);
  for (guint i = 0; tried && i < wishes->len; i++) {
    const Wish *wanted = &g_array_index(wishes, Wish, i);
    const Pair *without = tried->pdata[(size_t)2 * i];
    const Pair *with = tried->pdata[(size_t)2 * i + 1];
    pairs->cut_short |= !without || !with;
    if (without && with &&
        !pairs_add(pairs, broad, &wanted->toggle, wanted->added, without, with, error))
      return false;
  }
  return tried != NULL;
}

static void wish_in(Batch *batch, const Culprits *culprits, const Culprit *culprit,
                    BmoaMechanism mechanism, bool added) {
  Plan *with = culprits_plan(culprits, culprit);
  BmoaMechanisms others =
      plan_mechanisms_in(culprit->toggles, culprit->function) & ~BMOA_ONLY(mechanism);
  if (culprit->with_side_effects & BMOA_ONLY(mechanism)) /* so that both ends have them */
    plan_add(with, (Toggle){culprit->function, .placebo = true});
  if (added && others)
    plan_add(with, (Toggle){culprit->function, .mechanisms = others});
  wish(batch, (Toggle){culprit->function, .mechanisms = BMOA_ONLY(mechanism)}, added, with,
       culprit->parts);
}

/* Taking a mechanism out shows one that the fix does not need. Putting it back is left to do where
 * the fix switches it off without its having been tried alone. An enabler beside other mechanisms
 * is worth neither. */
static bool can_show(const Culprit *culprit, BmoaMechanism mechanism, bool added) {
  BmoaMechanisms rewrote = culprit_rewrote(culprit);
  BmoaMechanisms untried =
      culprit->separated ? 0 : plan_mechanisms_in(culprit->toggles, culprit->function);
  return (rewrote & BMOA_ONLY(mechanism)) && culprit->toggles->len &&
         (!added || (untried & BMOA_ONLY(mechanism))) &&
         (!mechanism_table[mechanism].enabler || rewrote == BMOA_ONLY(mechanism));
}

/* The fewer mechanisms act in a culprit, the likelier each is to show. */
static int by_promise(gconstpointer a, gconstpointer b) {
  const Culprit *x = *(Culprit *const *)a;
  const Culprit *y = *(Culprit *const *)b;
  int order = __builtin_popcount(culprit_rewrote(x)) - __builtin_popcount(culprit_rewrote(y));
  return order ? order : (int)culprit_size(x) - (int)culprit_size(y);
}

/* A mechanism that shows in none of this many culprits is left without a label. */
enum { MAX_TRIES = 3 };

static Batch attempt_batch(const MechanismPairs *pairs, const Culprits *culprits,
                           const GPtrArray *ordered, Prober *prober, bool added, unsigned first,
                           unsigned last) {
  Batch batch = batch_new(prober);
  FOR_EACH_MECHANISM (mechanism, mechanisms_of_stage(BMOA_STAGE_PLUGIN) &
                                     ~attribution_supported(pairs->results)) {
    for (guint i = 0, seen = 0; i < ordered->len && seen <= last; i++)
      if (can_show(ordered->pdata[i], mechanism, added) && seen++ >= first)
        wish_in(&batch, culprits, ordered->pdata[i], mechanism, added);
  }
  return batch;
}

static bool support(MechanismPairs *pairs, const Broad *broad, const Culprits *culprits,
                    Prober *prober, bool added, GError **error) {
  g_autoptr(GPtrArray) ordered = g_ptr_array_new();
  FOR_EACH (Culprit, culprit, culprits->list)
    if (culprit->prober == prober)
      g_ptr_array_add(ordered, culprit);
  g_ptr_array_sort(ordered, by_promise);
  for (unsigned attempt = 0; attempt < MAX_TRIES; attempt++) {
    if (attempt == 1 && prober->prepare) { /* one compile for all that may follow */
      Batch later = attempt_batch(pairs, culprits, ordered, prober, added, attempt, MAX_TRIES - 1);
      g_array_unref(later.wishes);
      g_autoptr(GArray) probes = later.probes;
      if (!prober->prepare(prober, probes, error))
        return false;
    }
    Batch batch = attempt_batch(pairs, culprits, ordered, prober, added, attempt, attempt);
    if (!batch_finish(&batch, pairs, broad, error))
      return false;
  }
  return true;
}

static bool support_anywhere(MechanismPairs *pairs, const Broad *broad, const Culprits *culprits,
                             bool added, GError **error) {
  return (!broad->screen || support(pairs, broad, culprits, broad->screen, added, error)) &&
         support(pairs, broad, culprits, broad->builds, added, error);
}

/* Needed mechanisms to which the trail puts down one rewrite may each suffice for it. */
static BmoaMechanisms sharing_a_rewrite(const Culprit *culprit) {
  BmoaMechanisms needed = plan_mechanisms_in(culprit->toggles, culprit->function);
  BmoaMechanisms sharing = 0;
  const GPtrArray *functions = culprit->prober->catalog->functions;
  for (guint i = 0; i < functions->len; i++) {
    const Function *function = functions->pdata[i];
    FOR_EACH (const Rewrite, rewrite, function->rewrites)
      if ((!culprit->function || culprit->function == function) &&
          __builtin_popcount(rewrite->mechanisms & needed) > 1)
        sharing |= rewrite->mechanisms & needed;
  }
  return sharing;
}

static bool tell_redundant(MechanismPairs *pairs, const Broad *broad, const Culprits *culprits,
                           GError **error) {
  const Culprit *sole = culprits->list->len == 1 ? array_start(culprits->list) : NULL;
  if (!sole || !sole->separated)
    return true;
  Batch batch = batch_new(sole->prober);
  FOR_EACH_MECHANISM (mechanism, sharing_a_rewrite(sole))
    wish_in(&batch, culprits, sole, mechanism, false);
  return batch_finish(&batch, pairs, broad, error);
}

bool pairs_complete(MechanismPairs *pairs, const Broad *broad, const Culprits *culprits,
                    GError **error) {
  progress_step("pairing the mechanisms");
  if (!support_anywhere(pairs, broad, culprits, true, error))
    return false;
  /* Among many culprits, one more role is not worth its runs. */
  if ((culprits->list->len <= FEW_CULPRITS || !attribution_causes(pairs->results)) &&
      !support_anywhere(pairs, broad, culprits, false, error))
    return false;
  Batch batch = batch_new(broad->builds);
  FOR_EACH_MECHANISM (mechanism, broad->catalog->rewrote & ~mechanisms_of_stage(BMOA_STAGE_PLUGIN) &
                                     ~attribution_supported(pairs->results))
    wish(&batch, (Toggle){.mechanisms = BMOA_ONLY(mechanism)}, false, plan_new(),
         broad->builds->parts);
  return batch_finish(&batch, pairs, broad, error) && tell_redundant(pairs, broad, culprits, error);
}

bool pairs_add_all(MechanismPairs *pairs, const Broad *broad, GError **error) {
  progress_step("pairing every mechanism");
  Batch batch = batch_new(broad->builds);
  FOR_EACH_MECHANISM (mechanism, broad->present) {
    Toggle toggle = {.mechanisms = BMOA_ONLY(mechanism)};
    wish(&batch, toggle, false, plan_new(), broad->builds->parts);
    wish(&batch, toggle, true, plan_everywhere(broad->present & ~toggle.mechanisms),
         broad->builds->parts);
  }
  return batch_finish(&batch, pairs, broad, error);
}
