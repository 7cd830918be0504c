#include "snapshot/ruling.h"

#include "snapshot/behaviour.h"
#include "snapshot/drift.h"
#include "snapshot/notes.h"
#include "snapshot/take.h"
#include "support/files.h"

void ruling_clear(Ruling *ruling) {
  g_free(ruling->reason);
}

static Ruling because(RulingKind kind, const Pair *pair, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
static Ruling because(RulingKind kind, const Pair *pair, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  Ruling ruling = {kind, g_strdup_vprintf(format, arguments), pair->fresh->run, NULL};
  va_end(arguments);
  return ruling;
}

static bool setting_differs(const Pair *pair, const char *name) {
  return g_strcmp0(json_get_text(pair->stored->settings, name),
                   json_get_text(pair->fresh->settings, name)) != 0;
}

/* Any two compilers must then give the same bits. */
static bool is_bound_by_source(const Pair *pair) {
  return snapshots_share(pair->stored, pair->fresh, NOTE_SOURCE_CODE) &&
         snapshots_share(pair->stored, pair->fresh, NOTE_EXACT) &&
         json_equal(pair->stored->settings, pair->fresh->settings) &&
         !pair->stored->counts[COUNT_MACHINE_FMA] == !pair->fresh->counts[COUNT_MACHINE_FMA];
}

/* Of those whose digests have all of `marks`. */
static bool has_own_constant(const Snapshot *snapshot, const Snapshot *other, guint32 marks) {
  g_autoptr(GArray) own = numbers_parse(snapshot->notes[NOTE_CONSTANTS], sizeof(guint32));
  g_autoptr(GArray) others = numbers_parse(other->notes[NOTE_CONSTANTS], sizeof(guint32));
  hashes_sort(others);
  FOR_EACH (const guint32, constant, own)
    if ((*constant & marks) == marks && !hashes_contain(others, *constant))
      return true;
  return false;
}

/* Masks and exact factors come and go with the shape of the code. Other reals do not. */
static bool constants_changed(const Pair *pair) {
  return (has_own_constant(pair->stored, pair->fresh, 0) &&
          has_own_constant(pair->fresh, pair->stored, 0)) ||
         has_own_constant(pair->stored, pair->fresh, UNEVEN_REAL) ||
         has_own_constant(pair->fresh, pair->stored, UNEVEN_REAL);
}

static bool note_changed(const Pair *pair, Note note) {
  return pair->stored->notes[note] && pair->fresh->notes[note] &&
         !snapshots_share(pair->stored, pair->fresh, note);
}

static Ruling not_covered(const Gate *gate, const Pair *pair) {
  const json_t *missed = json_object_get(pair->fresh->run, "missed");
  const char *file = json_get_text(missed, "file");
  if (!file)
    return because(RULING_UNCONFIRMED, pair, "%s", json_get_text(missed, "what"));
  g_autofree char *shown = path_is_within(file, gate->sources->root)
                               ? path_relative_to(file, gate->sources->root)
                               : g_strdup(file);
  return because(RULING_UNCONFIRMED, pair, "%s at %s:%d", json_get_text(missed, "what"), shown,
                 json_get_int(missed, "line"));
}

/* The code differs, and the results on the stored inputs do not. */
static Ruling judge_coverage(const Gate *gate, const Pair *pair) {
  int tried = json_get_int(pair->fresh->run, "tried");
  if (is_bound_by_source(pair))
    return because(RULING_HARMLESS, pair, "the same bits on %d inputs, from the same exact source",
                   tried);
  /* What integers do is not the compiler's to choose. */
  bool has_same_source = snapshots_share(pair->stored, pair->fresh, NOTE_SOURCE_CODE);
  Coverage needed = has_same_source ? COVERS_FLOATING : COVERS_ALL;
  if (coverage_named(json_get_text(pair->fresh->run, note_names[NOTE_COVERAGE])) < needed)
    return not_covered(gate, pair);
  if (coverage_named(pair->stored->notes[NOTE_COVERAGE]) < needed)
    return because(RULING_UNCONFIRMED, pair, "the inputs did not cover the code of its snapshot");
  /* Running an operation reads only some entries of a table, and may round a small change away. */
  if (!has_same_source && constants_changed(pair))
    return because(RULING_UNCONFIRMED, pair, "a constant or table changed, and no input shows it");
  /* Rounding twice differs from rounding once on very few values. */
  if (!has_same_source && note_changed(pair, NOTE_PRECISIONS))
    return because(RULING_UNCONFIRMED, pair,
                   "it rounds to another precision, and no input shows it");
  /* So do lrint and lround, or sinf and sin. */
  if (!has_same_source && note_changed(pair, NOTE_ROUNDINGS))
    return because(RULING_UNCONFIRMED, pair,
                   "it rounds in another way or calls other math routines, and no input shows it");
  return because(RULING_HARMLESS, pair, "the same bits on %d inputs that cover it", tried);
}

static Ruling judge_alone(const Gate *gate, const Pair *pair) {
  const Snapshot *stored = pair->stored;
  const Snapshot *fresh = pair->fresh;
  bool drifts = snapshots_drift(stored, fresh, gate->with_ir);
  if (json_is_null(json_object_get(fresh->run, "witness")))
    return because(RULING_UNCONFIRMED, pair,
                   "its results do not match its snapshot, which tells none of the old values");
  if (json_object_get(fresh->run, "witness"))
    return (Ruling){RULING_CONFIRMED, .run = fresh->run};
  if (!stored->notes[NOTE_MACHINE_CODE])
    return drifts ? because(RULING_UNCONFIRMED, pair,
                            "its snapshot is of format 1, which holds no behaviour")
                  : (Ruling){0};
  if (gate->with_ir && snapshots_differ_in_ir(stored, fresh))
    return because(RULING_UNCONFIRMED, pair, "the mode is ir, in which any change blocks");
  if (snapshot_has_dataflow(stored) && snapshot_has_dataflow(fresh) &&
      (setting_differs(pair, "denormal-fp-math") || setting_differs(pair, "denormal-fp-math-f32")))
    return because(
        RULING_UNCONFIRMED, pair,
        "it expects subnormals to be treated otherwise, which only a whole program shows");
  const char *obstacle = json_get_text(fresh->run, note_names[NOTE_NOT_RUN]);
  /* A command that leaves out the other file says nothing about it. */
  if (obstacle && snapshots_differ_elsewhere(stored, fresh) &&
      g_strcmp0(stored->notes[NOTE_UNLINKED], fresh->notes[NOTE_UNLINKED]) == 0)
    return because(RULING_UNCONFIRMED, pair,
                   "what it uses in another file changed, and it was not run, as it %s", obstacle);
  if (snapshots_share(stored, fresh, NOTE_MACHINE_CODE))
    return drifts ? because(RULING_HARMLESS, pair, "the same machine code") : (Ruling){0};
  if (!drifts && is_bound_by_source(pair))
    return (Ruling){0};
  if (!fresh->run)
    return because(RULING_UNCONFIRMED, pair, "it was not run for its snapshot, as it %s",
                   stored->notes[NOTE_NOT_RUN] ? stored->notes[NOTE_NOT_RUN] : "has no inputs");
  return obstacle ? because(RULING_UNCONFIRMED, pair, "it was not run, as it %s", obstacle)
                  : judge_coverage(gate, pair);
}

/* A caller's code and coverage include all that it calls. */
static Ruling judge_by_callers(const Gate *gate, const Pair *pair, Ruling own) {
  Ruling gravest = {0};
  FOR_EACH (const Pair, caller, gate->pairs) {
    if (!caller->stored || !caller->fresh || !snapshot_reaches(caller->fresh, pair->fresh) ||
        !json_object_get(json_object_get(caller->fresh->run, "entered"), pair->fresh->symbol))
      continue;
    Ruling ruling = judge_alone(gate, caller);
    ruling.kind = MAX(ruling.kind, RULING_HARMLESS);
    ruling.caller = caller->fresh->name;
    ruling_clear(ruling.kind > gravest.kind ? &gravest : &ruling);
    gravest = ruling.kind > gravest.kind ? ruling : gravest;
  }
  ruling_clear(gravest.kind ? &own : &gravest);
  return gravest.kind ? gravest : own;
}

Ruling ruling_of(const Gate *gate, const Pair *pair) {
  Ruling own = judge_alone(gate, pair);
  bool needs_callers = own.kind == RULING_UNCONFIRMED && pair->stored->notes[NOTE_LINKAGE] &&
                       pair->fresh->notes[NOTE_LINKAGE] &&
                       !json_get_int(pair->fresh->run, "tried") && !gate->with_ir;
  return needs_callers ? judge_by_callers(gate, pair, own) : own;
}
