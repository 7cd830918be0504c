/* The records on where the strict builds part. */
#include "explain/claims.h"
#include "explain/source.h"

enum { LINES_AROUND = 3 };

typedef struct {
  const Contrast *contrast;
  const Sites *sites;
} Scene;

/* A vector is a text too, in braces. */
static char *value_text(Shape shape, const guint8 *bytes) {
  g_autoptr(GString) text = g_string_new(shape.lanes > 1 ? "{" : "");
  for (unsigned lane = 0; lane < shape.lanes; lane++) {
    Value value = shape_lane(shape, bytes, lane);
    g_autofree char *number = value_decimal_text(value);
    g_string_append_printf(text, "%s%s", lane ? ", " : "", number);
  }
  return g_strconcat(text->str, shape.lanes > 1 ? "}" : "", NULL);
}

static json_t *value_to_json(Shape shape, const guint8 *bytes) {
  g_autofree char *text = value_text(shape, bytes);
  return shape.lanes ? json_string(text) : json_null();
}

static json_t *place_to_json(const Scene *scene, const TraceSite *site) {
  return json_pack("{so so si}", "function", json_text(site->function), "file",
                   json_text(contrast_short_path(scene->contrast, site->file)), "line", site->line);
}

static const TraceSite *caller_of(const Scene *scene, const BmoaDetail *detail, unsigned depth) {
  return depth < BMOA_SHOWN_FRAMES && detail->callers[depth]
             ? site_at(scene->sites, detail->callers[depth])
             : NULL;
}

static bool is_of_library(const Scene *scene, const TraceSite *site) {
  return source_path_is_of_library(scene->contrast, site->file, site->source);
}

/* The innermost of a detail's site and its callers that is in the user's own code. */
static const TraceSite *users_site(const Scene *scene, const BmoaDetail *detail) {
  const TraceSite *own = site_at(scene->sites, detail->at.site);
  const TraceSite *site = own;
  for (unsigned depth = 0; site; site = caller_of(scene, detail, depth++))
    if (site->line && !is_of_library(scene, site))
      return site;
  return own;
}

/* Pointers are left out of the operands. `written` replaces the site's result, if it has lanes. */
static json_t *execution_to_json(const Scene *scene, const BmoaDetail *detail, Shape written) {
  if (!detail->at.site)
    return json_null();
  const TraceSite *site = site_at(scene->sites, detail->at.site);
  json_t *operands = json_array();
  for (unsigned i = 0, offset = 0; i < site->operand_count; i++) {
    json_array_append_new(operands, value_to_json(site->operands[i], detail->operands + offset));
    offset += shape_bytes(site->operands[i]);
  }
  json_t *callers = json_array();
  const TraceSite *caller = NULL;
  /* The `main` of a Fortran program is the compiler's. */
  for (unsigned depth = 0; (caller = caller_of(scene, detail, depth)) &&
                           !(caller->is_fortran && g_str_equal(caller->symbol, "main"));
       depth++) {
    json_t *place = place_to_json(scene, caller);
    json_object_set_new(place, "in_library", json_boolean(is_of_library(scene, caller)));
    json_array_append_new(callers, place);
  }
  json_t *json = place_to_json(scene, site);
  if (site->kind == BMOA_SITE_MATH)
    json_object_set_new(json, "folded", json_boolean(detail->flags & BMOA_IS_FOLDED));
  json_object_update_new(
      json, json_pack("{so sI so si so so}", "operation", json_text(site->operation), "execution",
                      (json_int_t)detail->at.execution, "operands", operands, "pointers",
                      site->pointer_count, "result",
                      value_to_json(written.lanes ? written : site->result, detail->result),
                      "callers", callers));
  return json;
}

static json_t *executions_to_json(const Scene *scene, const BmoaDetail *details, Shape written) {
  return json_pack("{so so}", side_names[BASELINE],
                   execution_to_json(scene, &details[BASELINE], written), side_names[CANDIDATE],
                   execution_to_json(scene, &details[CANDIDATE], written));
}

static json_t *origin_to_json(const Scene *scene, const Origin *origin) {
  const Diagnosis *diagnosis = &origin->diagnosis;
  BmoaStream stream = origin->first.stream;
  json_t *json = json_pack("{ss sb so so si si ss?}", "sign", sign_table[diagnosis->sign].name,
                           "confirmed", origin->proof[BASELINE] != NULL, "blamed",
                           executions_to_json(scene, diagnosis->blamed, diagnosis->written),
                           "first", executions_to_json(scene, origin->first.details, (Shape){0}),
                           "rank", (int)(stream >> 32), "thread", (int)(guint16)stream, "sanitizer",
                           cause_table[sign_table[diagnosis->sign].cause].sanitizer);
  if (site_at(scene->sites, diagnosis_site(diagnosis))->is_fortran)
    json_object_set_new(json, "fortran", json_true());
  if (diagnosis->sign == SIGN_SAME_TERMS)
    json_object_set_new(json, "threads",
                        json_pack("{si si}", side_names[BASELINE], diagnosis->threads[BASELINE],
                                  side_names[CANDIDATE], diagnosis->threads[CANDIDATE]));
  if (origin->fills[BASELINE] != origin->fills[CANDIDATE])
    json_object_set_new(json, "fills",
                        json_pack("{si si}", side_names[BASELINE], origin->fills[BASELINE],
                                  side_names[CANDIDATE], origin->fills[CANDIDATE]));
  return json;
}

static const TraceSite *culprit_site(const Scene *scene, const Origin *origin) {
  const BmoaDetail *blamed = origin->diagnosis.blamed;
  return users_site(scene, &blamed[blamed[CANDIDATE].at.site ? CANDIDATE : BASELINE]);
}

/* One line of the user's may hold many operations, or lead to many in a library. */
static bool repeats_line(const Scene *scene, const GArray *origins, const Origin *origin) {
  const TraceSite *site = culprit_site(scene, origin);
  for (const Origin *other = array_start(origins); other != origin; other++)
    if (other->diagnosis.sign == origin->diagnosis.sign &&
        culprit_site(scene, other)->file == site->file &&
        culprit_site(scene, other)->line == site->line)
      return true;
  return false;
}

/* Each side may be blamed for a line of its own. */
static json_t *context_of(const Scene *scene, const Origin *origin) {
  const BmoaDetail *blamed = origin->diagnosis.blamed;
  const TraceSite *site = culprit_site(scene, origin);
  const TraceSite *other =
      users_site(scene, &blamed[blamed[BASELINE].at.site ? BASELINE : CANDIDATE]);
  bool is_near = other->file == site->file && other->function == site->function;
  int first = is_near ? MIN(site->line, other->line) : site->line;
  int last = is_near ? MAX(site->line, other->line) : site->line;
  json_t *lines = json_array();
  if (first > 0)
    json_array_append_new(lines, json_integer(first));
  if (last > first)
    json_array_append_new(lines, json_integer(last));
  const char *cause = cause_table[sign_table[origin->diagnosis.sign].cause].name;
  json_t *context = place_to_json(scene, site);
  json_object_update_new(
      context, json_pack("{so so so sb s[] s[s] s[] so ss so}", "symbol", json_text(site->symbol),
                         "path", json_text(site->file), "lines", lines, "lines_searched", true,
                         "lines_elsewhere", "mechanisms", cause, "instantiated_from", "source",
                         source_lines(site->file, first - LINES_AROUND, last + LINES_AROUND), "leg",
                         "middle", "divergence", origin_to_json(scene, origin)));
  return context;
}

static bool is_culprit_at(const json_t *record, const TraceSite *site) {
  const json_t *lines = record_context(record, "lines");
  bool has_line = !json_array_size(lines);
  for (size_t i = 0; i < json_array_size(lines); i++)
    has_line |= json_integer_value(json_array_get(lines, i)) == site->line;
  return record_is_about(record, "culprit") && has_line &&
         g_strcmp0(json_string_value(record_context(record, "symbol")), site->symbol) == 0 &&
         (mechanisms_from_json(record_context(record, "mechanisms")) &
          BMOA_ONLY(BMOA_CONSTANT_FOLDING));
}

static void add_folded_calls(json_t *records, const Legs *legs) {
  FOR_EACH (const Origin, origin, legs->folded ? legs->folded->origins : NULL) {
    Scene scene = {&legs->middle, legs->folded->sites};
    for (size_t i = 0; i < json_array_size(records); i++) {
      json_t *record = json_array_get(records, i);
      if (is_culprit_at(record, site_at(scene.sites, origin->first.site)) &&
          !record_context(record, "folded_call"))
        record_set_context(record, "folded_call",
                           executions_to_json(&scene, origin->first.details, (Shape){0}));
    }
  }
}

/* Several origins share one. */
static json_t *claim_proof(Ledger *ledger, const Legs *legs, const Origin *origin,
                           GHashTable *proofs, GError **error) {
  json_t *record = g_hash_table_lookup(proofs, origin->proof[CANDIDATE]);
  if (record && record == g_hash_table_lookup(proofs, origin->proof[BASELINE]))
    return record;
  Claim claim = claim_on(legs, SIDE_COUNT, "replay", "unknown", origin->proof);
  record = ledger_add(ledger, &claim, error);
  for (SideIndex side = 0; side < SIDE_COUNT; side++)
    g_hash_table_insert(proofs, origin->proof[side], record);
  return record;
}

bool claim_divergence(Ledger *ledger, const Legs *legs, GError **error) {
  add_folded_calls(ledger->records, legs);
  const Divergence *divergence = legs->divergence;
  g_autoptr(GHashTable) proofs = g_hash_table_new(NULL, NULL);
  FOR_EACH (const Origin, origin, divergence ? divergence->origins : NULL) {
    Scene scene = {&legs->middle, divergence->sites};
    if (repeats_line(&scene, divergence->origins, origin))
      continue;
    const char *cause = cause_table[sign_table[origin->diagnosis.sign].cause].name;
    Claim claim = claim_on(legs, SIDE_COUNT, "culprit", cause, origin->runs);
    json_t *record = ledger_add(ledger, &claim, error);
    if (!record)
      return false;
    json_object_update_new(record_whole_context(record), context_of(&scene, origin));
    record_set_evidence(record, "pair", json_string("builds"));
    record_set_evidence(record, "corroborating", json_pack("{s[] s[]}", "passes", "rewrites"));
    if (divergence->by_stand_in)
      json_object_set_new(record_context(record, "divergence"), "by_stand_in", json_true());
    if (!origin->proof[BASELINE])
      continue;
    json_t *proof = claim_proof(ledger, legs, origin, proofs, error);
    if (!proof)
      return false;
    record_set_context(record, "confirmed_by", json_incref(json_object_get(proof, "id")));
  }
  return true;
}
