#include "snapshot/drift.h"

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

bool snapshots_share_dataflow(const Snapshot *stored, const Snapshot *fresh) {
  return same_lines(stored->dataflow, fresh->dataflow);
}

bool snapshots_differ_in_ir(const Snapshot *stored, const Snapshot *fresh) {
  return !same_lines(stored->ir, fresh->ir);
}

bool snapshots_drift(const Snapshot *stored, const Snapshot *fresh, bool with_ir) {
  return !json_equal(stored->settings, fresh->settings) ||
         !same_lines(stored->dataflow, fresh->dataflow) || machine_drifts(stored, fresh) ||
         (with_ir && snapshots_differ_in_ir(stored, fresh));
}

static bool has_word(const Snapshot *snapshot, const char *setting, const char *word) {
  const char *value = json_get_text(snapshot->settings, setting);
  return value && strstr(value, word);
}

static bool shows(const MechanismInfo *mechanism, const Snapshot *stored, const Snapshot *fresh) {
  g_auto(GStrv) flags = g_strsplit(mechanism->ir_flags ? mechanism->ir_flags : "", " ", 0);
  for (char **flag = flags; *flag; flag++)
    if (has_word(stored, "flags", *flag) != has_word(fresh, "flags", *flag))
      return true;
  g_auto(GStrv) settings = g_strsplit(mechanism->settings ? mechanism->settings : "", " ", 0);
  for (char **setting = settings; *setting; setting++)
    if (g_strcmp0(json_get_text(stored->settings, *setting),
                  json_get_text(fresh->settings, *setting)) != 0)
      return true;
  return false;
}

static BmoaMechanisms mechanisms_of_settings(const Snapshot *stored, const Snapshot *fresh) {
  BmoaMechanisms found = 0;
  FOR_EACH_MECHANISM (mechanism, BMOA_ALL_MECHANISMS)
    if (shows(&mechanism_table[mechanism], stored, fresh))
      found |= BMOA_ONLY(mechanism);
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

/* Machine counts are evidence only if the text of the source is the same. */
static BmoaMechanisms mechanisms_without_dataflow(const Snapshot *stored, const Snapshot *fresh) {
  if (!snapshots_share(stored, fresh, NOTE_LINES))
    return 0;
  return (count_comes_or_goes(stored, fresh, COUNT_MACHINE_FMA) ? BMOA_ONLY(BMOA_CONTRACTION) : 0) |
         (count_comes_or_goes(stored, fresh, COUNT_ESTIMATES) ? BMOA_ONLY(BMOA_RECIPROCAL) : 0);
}

BmoaMechanisms drift_mechanisms(const Snapshot *stored, const Snapshot *fresh) {
  if (!snapshot_has_dataflow(stored) || !snapshot_has_dataflow(fresh))
    return mechanisms_without_dataflow(stored, fresh);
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
