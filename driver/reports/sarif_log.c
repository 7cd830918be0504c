#include "reports/sarif_log.h"

#include "support/files.h"

#define SCHEMA_URI                                                                                 \
  "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define ROOT_ID "SRCROOT"

/* Code scanning services refuse results with many more. */
enum { MAX_RELATED_PLACES = 100 };

SarifLog sarif_log_new(const char *root) {
  return (SarifLog){root, json_array(), json_array(), json_object()};
}

void sarif_log_clear(SarifLog *log) {
  json_decref(log->rules);
  json_decref(log->results);
  json_decref(log->occurrences);
}

/* In a message, single braces would enclose a placeholder. */
static json_t *message_of(const char *text) {
  g_autoptr(GString) escaped = g_string_new(text);
  g_string_replace(escaped, "{", "{{", 0);
  g_string_replace(escaped, "}", "}}", 0);
  return json_pack("{so}", "text", json_text(escaped->str));
}

/* Relative to the root if it is below it, and else absolute. */
static char *shortest_path(const SarifLog *log, const char *file) {
  g_autofree char *root = g_canonicalize_filename(log->root, "/");
  g_autofree char *path = g_canonicalize_filename(file, root);
  return path_is_within(path, root) ? path_relative_to(path, root) : g_steal_pointer(&path);
}

static json_t *uri_of(const char *path) {
  g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);
  return json_sprintf("%s%s", g_path_is_absolute(path) ? "file://" : "", escaped);
}

static size_t rule_index(SarifLog *log, const char *id, const SarifResult *result) {
  size_t index = 0;
  while (index < json_array_size(log->rules) &&
         strcmp(json_get_text(json_array_get(log->rules, index), "id"), id) != 0)
    index++;
  if (index == json_array_size(log->rules)) {
    g_autofree char *sentence =
        g_strdup_printf("%c%s.", g_ascii_toupper(*result->meaning), result->meaning + 1);
    json_array_append_new(log->rules,
                          json_pack("{ss so s{s[s]}}", "id", id, "shortDescription",
                                    message_of(sentence), "properties", "tags", "floating-point"));
  }
  return index;
}

static json_t *fingerprint_of(SarifLog *log, const SarifResult *result) {
  g_autofree char *path = shortest_path(log, result->source ? result->source : ".");
  /* Of a file outside the root, only the name is the same in every checkout. */
  char *portable = g_path_is_absolute(path) ? strrchr(path, '/') : path;
  g_autofree char *digest =
      digest_of_texts((char *[]){(char *)result->family, (char *)result->kind, portable,
                                 (char *)(result->symbol ? result->symbol : ""), NULL});
  int occurrence = json_get_int(log->occurrences, digest) + 1;
  json_object_set_new(log->occurrences, digest, json_integer(occurrence));
  return json_pack("{so}", "bmoaFinding/v1", json_sprintf("%s:%d", digest, occurrence));
}

void sarif_add_result(SarifLog *log, const SarifResult *result) {
  g_autofree char *id = g_strconcat(result->family, "/", result->name, NULL);
  json_t *entry =
      json_pack("{ss si ss so so s[] s{sO sO sO}}", "ruleId", id, "ruleIndex",
                (int)rule_index(log, id, result), "level", result->level, "message",
                message_of(result->message), "partialFingerprints", fingerprint_of(log, result),
                "locations", "properties", "record", json_object_get(result->record, "id"),
                "mechanism", json_object_get(result->record, "mechanism"), "outcome",
                json_object_get(result->record, "outcome"));
  if (result->function)
    json_array_append_new(json_object_get(entry, "locations"),
                          json_pack("{s[{ss ss* ss}]}", "logicalLocations", "fullyQualifiedName",
                                    result->function, "decoratedName", result->symbol, "kind",
                                    "function"));
  json_array_append_new(log->results, entry);
}

static json_t *physical_location(const SarifLog *log, const char *file, int line) {
  g_autofree char *path = shortest_path(log, file);
  return json_pack("{s{so ss*} so*}", "artifactLocation", "uri", uri_of(path), "uriBaseId",
                   g_path_is_absolute(path) ? NULL : ROOT_ID, "region",
                   line > 0 ? json_pack("{si}", "startLine", line) : NULL);
}

/* False if it has one already. */
static bool set_location(const SarifLog *log, json_t *result, const char *file, int line) {
  json_t *locations = json_object_get(result, "locations");
  if (json_array_size(locations) == 0)
    json_array_append_new(locations, json_object());
  json_t *first = json_array_get(locations, 0);
  if (json_object_get(first, "physicalLocation"))
    return false;
  json_object_set_new(first, "physicalLocation", physical_location(log, file, line));
  return true;
}

void sarif_place_the_rest(SarifLog *log, const char *file) {
  for (size_t i = 0; i < json_array_size(log->results); i++)
    set_location(log, json_array_get(log->results, i), file, 0);
}

void sarif_add_place(SarifLog *log, const char *file, int line, const char *message) {
  json_t *result = json_array_get(log->results, json_array_size(log->results) - 1);
  if (!file || !*file || set_location(log, result, file, line))
    return;
  if (!json_object_get(result, "relatedLocations"))
    json_object_set_new(result, "relatedLocations", json_array());
  json_t *related = json_object_get(result, "relatedLocations");
  if (json_array_size(related) < MAX_RELATED_PLACES)
    json_array_append_new(related, json_pack("{si so so}", "id", (int)json_array_size(related) + 1,
                                             "physicalLocation", physical_location(log, file, line),
                                             "message", message_of(message)));
}

json_t *sarif_log_finish(const SarifLog *log, const char *command, const json_t *notes) {
  json_t *notifications = json_array();
  for (size_t i = 0; i < json_array_size(notes); i++)
    json_array_append_new(notifications,
                          json_pack("{ss so}", "level", "note", "message",
                                    message_of(json_string_value(json_array_get(notes, i)))));
  g_autofree char *root = g_build_filename("/", log->root, "/", NULL);
  json_t *run =
      json_pack("{s{s{ss ss sO}} s{so} s{s{so}} s[{sb so}] sO}", "tool", "driver", "name", "BMOA",
                "semanticVersion", BMOA_VERSION, "rules", log->rules, "automationDetails", "id",
                json_sprintf("bmoa/%s/", command), "originalUriBaseIds", ROOT_ID, "uri",
                uri_of(root), "invocations", "executionSuccessful", true,
                "toolExecutionNotifications", notifications, "results", log->results);
  return json_pack("{ss ss s[o]}", "$schema", SCHEMA_URI, "version", "2.1.0", "runs", run);
}
