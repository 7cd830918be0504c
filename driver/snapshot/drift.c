#include "snapshot/drift.h"

#include "snapshot/take.h"

/* What a change of a setting is evidence for. With `word`, that word must come or go. */
static const struct {
  const char *setting, *word;
  BmoaMechanism mechanism;
} evidence[] = {
    {"flags", "reassoc", BMOA_REASSOCIATION},
    {"flags", "arcp", BMOA_RECIPROCAL},
    {"flags", "nsz", BMOA_SIGNED_ZEROS},
    {"flags", "nnan", BMOA_FINITE_MATH},
    {"flags", "ninf", BMOA_FINITE_MATH},
    {"flags", "afn", BMOA_APPROX_FUNC},
    {"fma-instructions", NULL, BMOA_CONTRACTION},
    {SETTING_IGNORED_PRAGMA, NULL, BMOA_CONTRACTION},
    {"reciprocal-estimates", NULL, BMOA_RECIPROCAL},
    {"denormal-fp-math", NULL, BMOA_FLUSH_TO_ZERO},
    {"denormal-fp-math-f32", NULL, BMOA_FLUSH_TO_ZERO},
    {"vector-routines", NULL, BMOA_VECTOR_LIBRARY},
};

static bool same_lines(const GPtrArray *left, const GPtrArray *right) {
  for (guint i = 0; i < left->len && i < right->len; i++)
    if (!g_str_equal(left->pdata[i], right->pdata[i]))
      return false;
  return left->len == right->len;
}

static bool count_differs(const Snapshot *stored, const Snapshot *fresh, CountKind kind) {
  return stored->counts[kind] != fresh->counts[kind];
}

static bool count_comes_or_goes(const Snapshot *stored, const Snapshot *fresh, CountKind kind) {
  return !stored->counts[kind] != !fresh->counts[kind];
}

static bool requested_fmas_differ(const Snapshot *stored, const Snapshot *fresh) {
  return count_differs(stored, fresh, COUNT_FMA) || count_differs(stored, fresh, COUNT_FMULADD);
}

/* The same dataflow, unrolled or vectorized further, has more instructions and the same results,
 * as long as the back end has no choice to make. */
static bool machine_drifts(const Snapshot *stored, const Snapshot *fresh) {
  bool has_choice = stored->counts[COUNT_CONTRACTABLE] || fresh->counts[COUNT_CONTRACTABLE];
  bool is_reshaped =
      requested_fmas_differ(stored, fresh) || count_differs(stored, fresh, COUNT_VECTOR);
  bool (*differs)(const Snapshot *, const Snapshot *, CountKind) =
      is_reshaped && !has_choice ? count_comes_or_goes : count_differs;
  return differs(stored, fresh, COUNT_MACHINE_FMA) || differs(stored, fresh, COUNT_ESTIMATES);
}

bool snapshots_drift(const Snapshot *stored, const Snapshot *fresh, bool with_ir) {
  return !json_equal(stored->settings, fresh->settings) ||
         !same_lines(stored->dataflow, fresh->dataflow) || machine_drifts(stored, fresh) ||
         (with_ir && !same_lines(stored->ir, fresh->ir));
}

static bool has_word(const Snapshot *snapshot, const char *setting, const char *word) {
  const char *value = json_get_text(snapshot->settings, setting);
  return value && strstr(value, word);
}

static BmoaMechanisms mechanisms_of_settings(const Snapshot *stored, const Snapshot *fresh) {
  BmoaMechanisms found = 0;
  for (size_t i = 0; i < G_N_ELEMENTS(evidence); i++) {
    const char *setting = evidence[i].setting;
    const char *word = evidence[i].word;
    if (word ? has_word(stored, setting, word) != has_word(fresh, setting, word)
             : g_strcmp0(json_get_text(stored->settings, setting),
                         json_get_text(fresh->settings, setting)) != 0)
      found |= BMOA_ONLY(evidence[i].mechanism);
  }
  return found;
}

static bool fuses(const Snapshot *snapshot) {
  return snapshot->counts[COUNT_MACHINE_FMA] || snapshot->counts[COUNT_FMA];
}

static BmoaMechanisms mechanisms_of_dataflow(const Snapshot *stored, const Snapshot *fresh) {
  if (!g_str_equal(stored->unfused, fresh->unfused))
    return g_str_equal(stored->ungrouped, fresh->ungrouped) ? BMOA_ONLY(BMOA_REASSOCIATION) : 0;
  /* The same roundings went into the vectorizers, if fusing is left aside. */
  bool may_regroup = has_word(stored, "flags", "reassoc") || has_word(fresh, "flags", "reassoc");
  if (may_regroup)
    return count_differs(stored, fresh, COUNT_VECTOR) ? BMOA_ONLY(BMOA_VECTORIZATION) : 0;
  bool same_flags = g_strcmp0(json_get_text(stored->settings, "flags"),
                              json_get_text(fresh->settings, "flags")) == 0;
  return same_flags && (fuses(stored) || fuses(fresh)) ? BMOA_ONLY(BMOA_CONTRACTION) : 0;
}

BmoaMechanisms drift_mechanisms(const Snapshot *stored, const Snapshot *fresh) {
  if (!stored->dataflow->len || !fresh->dataflow->len)
    return 0;
  BmoaMechanisms found = mechanisms_of_settings(stored, fresh);
  bool same_flow = same_lines(stored->dataflow, fresh->dataflow);
  if (!same_flow)
    found |= mechanisms_of_dataflow(stored, fresh);
  /* More or fewer FMAs are no evidence where the formulas or their lanes changed as well. */
  bool (*differs)(const Snapshot *, const Snapshot *, CountKind) =
      same_flow && machine_drifts(stored, fresh) ? count_differs : count_comes_or_goes;
  if (differs(stored, fresh, COUNT_MACHINE_FMA))
    found |= BMOA_ONLY(BMOA_CONTRACTION);
  if (differs(stored, fresh, COUNT_ESTIMATES))
    found |= BMOA_ONLY(BMOA_RECIPROCAL);
  return found;
}

static void add_changed_settings(json_t *changes, const Snapshot *stored, const Snapshot *fresh,
                                 bool only_lost) {
  const char *name = NULL;
  json_t *unused = NULL;
  json_object_foreach (only_lost ? stored->settings : fresh->settings, name, unused) {
    const char *before = json_get_text(stored->settings, name);
    const char *after = json_get_text(fresh->settings, name);
    if (only_lost ? !after : g_strcmp0(before, after) != 0)
      json_array_append_new(changes,
                            json_pack("{ss ss? ss?}", "name", name, "ref", before, "cur", after));
  }
}

json_t *drift_settings(const Snapshot *stored, const Snapshot *fresh) {
  json_t *changes = json_array();
  add_changed_settings(changes, stored, fresh, false);
  add_changed_settings(changes, stored, fresh, true);
  return changes;
}
