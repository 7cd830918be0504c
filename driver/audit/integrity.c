/* What can be checked without opening a run: the invariants, the digests and the seals. */
#include "audit/audit.h"
#include "records/restore.h"
#include "records/seal.h"
#include "support/mechanisms.h"

/* The baselines that a record about each subject may have. */
static const struct {
  const char *subject, *baselines;
} subjects[] = {
    {"program", " strict-fp across-compiler "},
    {"output", " strict-fp across-compiler numerical-reference "},
    {"repeats", " reproducibility "},
    {"mechanism", " mechanism-local "},
    {"control", " mechanism-local "},
    {"culprit", " strict-fp mechanism-local across-compiler "},
    {"pass", " mechanism-local across-compiler "},
    {"crossing", " across-compiler "},
    {"amplifier", " strict-fp across-compiler "},
    {"leftover", " strict-fp across-compiler "},
    {"first-nan", " strict-fp across-compiler "},
    {"leg", " across-compiler "},
    {"replay", " strict-fp across-compiler "},
    {"side-fix", " across-compiler "},
    {"fix", " strict-fp across-compiler "},
    {"alternative", " strict-fp across-compiler "},
    {"instance", " strict-fp "},
    {"reference", " numerical-reference "},
    {"ablation", " mechanism-local "},
    {"compilers", " across-compiler "},
    {"finer", " strict-fp "},
    {"finer-pair", " mechanism-local "},
    {"snapshot", " across-compiler "},
    {"gate", " across-compiler "},
};

static bool is_among(const char *word, const char *words) {
  g_autofree char *spaced = g_strconcat(" ", word, " ", NULL);
  return word && strstr(words, spaced);
}

static bool has_own_baseline(const json_t *record) {
  for (size_t i = 0; i < G_N_ELEMENTS(subjects); i++)
    if (record_is_about(record, subjects[i].subject))
      return is_among(json_get_text(record, "baseline"), subjects[i].baselines);
  return false;
}

static bool has_known_label(const json_t *record) {
  const char *label = json_get_text(record, "mechanism");
  if (record_is_about(record, "repeats"))
    return is_among(label, " none nondeterminism ");
  return mechanism_named(label) || cause_named(label) ||
         is_among(label, " none mixed ambiguous unknown ");
}

static bool cites_its_runs(const Audit *audit, const json_t *record) {
  if (record_is_about(record, "repeats"))
    return json_array_size(record_evidence(record, "repeats")) > 1;
  g_autofree char *base =
      audit_cited_path(audit, json_object_get(record_evidence(record, "base"), "run"));
  g_autofree char *changed =
      audit_cited_path(audit, json_object_get(record_evidence(record, "changed"), "run"));
  return (base && changed) || record_is_static(record);
}

void audit_invariants(Audit *audit) {
  for (size_t i = 0; i < json_array_size(audit->records); i++) {
    const json_t *record = json_array_get(audit->records, i);
    g_autofree char *id = g_strdup_printf("r%zu", i + 1);
    if (g_strcmp0(json_get_text(record, "id"), id) != 0) {
      audit_problem(audit, record, "evidence traceability: it stands where %s should", id);
      return;
    }
    if (!has_own_baseline(record))
      audit_problem(audit, record,
                    "baseline independence: such a record cannot have the baseline %s",
                    json_get_text(record, "baseline"));
    if (!is_among(json_get_text(record, "outcome"), " neutral unknown ") &&
        json_array_size(record_evidence(record, "references")) == 0)
      audit_problem(audit, record, "outcome independence: its outcome has no reference");
    if (!has_known_label(record))
      audit_problem(audit, record, "conservative support: %s is no label for it",
                    json_get_text(record, "mechanism"));
    if (!cites_its_runs(audit, record))
      audit_problem(audit, record, "evidence traceability: it does not cite its runs");
  }
}

/* Evidence is named KIND-DIGEST, after its content. */
static void check_citation(Audit *audit, const json_t *record, const char *name, const char *path) {
  g_autoptr(GError) error = NULL;
  g_autofree char *plain = audit_plain_path(audit, path, &error);
  g_autofree char *digest = plain ? seal_of_evidence(plain, NULL, &error) : NULL;
  if (!digest)
    audit_problem(audit, record, "%s", error->message);
  else if (!strstr(name, digest))
    audit_problem(audit, record, "%s has been changed", name);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the JSON, which the parser limits
static void check_citations(Audit *audit, const json_t *record, json_t *value, GHashTable *seen) {
  g_autofree char *path = audit_cited_path(audit, value);
  if (path && g_hash_table_add(seen, (gpointer)json_string_value(value)))
    check_citation(audit, record, json_string_value(value), path);
  for (size_t i = 0; i < json_array_size(value); i++)
    check_citations(audit, record, json_array_get(value, i), seen);
  for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
    check_citations(audit, record, json_object_iter_value(at), seen);
}

void audit_evidence(Audit *audit) {
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  for (size_t i = 0; i < json_array_size(audit->records); i++) {
    const json_t *record = json_array_get(audit->records, i);
    if (!record_is_static(record))
      check_citations(audit, record, json_object_get(record, "evidence"), seen);
  }
  g_autoptr(GError) error = NULL;
  if (!restore_policy_check(audit->directory, audit->records, &error))
    audit_problem(audit, NULL, "%s", error->message);
}

void audit_seals(Audit *audit) {
  size_t count = json_array_size(audit->records);
  for (size_t i = 0; i < count; i++) {
    const json_t *record = json_array_get(audit->records, i);
    g_autofree char *seal = seal_of_record(record, count);
    if (g_strcmp0(seal, json_get_text(record, "seal")) != 0)
      audit_problem(audit, record, "its seal is broken: it, or the number of records, has changed");
  }
}
