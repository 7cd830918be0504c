#include "audit/audit.h"

#include "packs/packed_run.h"
#include "support/files.h"

void audit_problem(Audit *audit, const json_t *record, const char *format, ...) {
  GString *text = g_string_new(NULL);
  const char *output = json_string_value(record_numerics(record, "id"));
  if (record)
    g_string_printf(text, "record %s (%s%s%s): ", json_get_text(record, "id"),
                    json_string_value(record_context(record, "subject")), output ? ", " : "",
                    output ? output : "");
  va_list arguments;
  va_start(arguments, format);
  g_string_append_vprintf(text, format, arguments);
  va_end(arguments);
  g_ptr_array_add(audit->problems, g_string_free(text, FALSE));
}

static char *shown(const json_t *value) {
  return value ? json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT) : g_strdup("missing");
}

// NOLINTBEGIN(misc-no-recursion): as deep as the JSON, which the parser limits
static void expect_members(Audit *audit, const json_t *record, const char *what,
                           const json_t *stored, const json_t *expected) {
  g_autoptr(json_t) keys = json_copy((json_t *)expected);
  json_object_update(keys, (json_t *)stored);
  for (void *at = json_object_iter(keys); at; at = json_object_iter_next(keys, at)) {
    const char *key = json_object_iter_key(at);
    g_autofree char *inner = g_strconcat(what, ".", key, NULL);
    audit_expect(audit, record, inner, json_object_get(stored, key),
                 json_object_get(expected, key));
  }
}

void audit_expect(Audit *audit, const json_t *record, const char *what, const json_t *stored,
                  const json_t *expected) {
  if (json_equal(stored, expected) || (json_is_number(stored) && json_is_number(expected) &&
                                       json_number_value(stored) == json_number_value(expected)))
    return;
  if (json_is_object(stored) && json_is_object(expected)) {
    expect_members(audit, record, what, stored, expected);
  } else if (json_array_size(stored) && json_array_size(stored) == json_array_size(expected)) {
    for (size_t i = 0; i < json_array_size(stored); i++) {
      g_autofree char *inner = g_strdup_printf("%s[%zu]", what, i);
      audit_expect(audit, record, inner, json_array_get(stored, i), json_array_get(expected, i));
    }
  } else {
    g_autofree char *is = shown(stored);
    g_autofree char *should = shown(expected);
    audit_problem(audit, record, "%s is %.100s, but the evidence gives %.100s", what, is, should);
  }
}
// NOLINTEND(misc-no-recursion)

void audit_expect_text(Audit *audit, const json_t *record, const char *what, const json_t *stored,
                       const char *expected) {
  g_autoptr(json_t) text = json_text(expected);
  audit_expect(audit, record, what, stored, text);
}

char *audit_cited_path(const Audit *audit, const json_t *citation) {
  const char *text = json_string_value(citation);
  return text && g_str_has_prefix(text, "evidence/") && !strchr(text + strlen("evidence/"), '/')
             ? g_build_filename(audit->directory, text, NULL)
             : NULL;
}

char *audit_plain_path(Audit *audit, const char *cited_path, GError **error) {
  if (run_is_packed(cited_path) && !audit->unpack_to && !audit->scratch) {
    audit->scratch = g_dir_make_tmp("bmoa-audit-XXXXXX", error);
    if (!audit->scratch)
      return NULL;
  }
  g_autofree char *evidence = g_path_get_dirname(cited_path);
  char *scratch = audit->unpack_to ? (char *)audit->unpack_to : audit->scratch;
  return packed_run_open(&(PackSource){evidence, scratch}, cited_path, error);
}

void audit_clear(Audit *audit) {
  if (audit->scratch)
    remove_tree(audit->scratch, NULL);
  g_free(audit->scratch);
}

bool record_is_static(const json_t *record) {
  return record_is_about(record, "snapshot") || record_is_about(record, "gate");
}
