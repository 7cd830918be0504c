/* What only a study has: serialized inputs, assembly listings and the linked tables. */
#include "audit/audit.h"
#include "matrix/samples.h"
#include "matrix/tables.h"
#include "support/files.h"
#include "variants/machine.h"

/* A file that cannot be read has been reported with the other evidence. */
static GBytes *cited_bytes(const Audit *audit, const json_t *part) {
  g_autofree char *path = audit_cited_path(audit, json_object_get(part, "file"));
  char *content = NULL;
  gsize size = 0;
  return path && g_file_get_contents(path, &content, &size, NULL) ? g_bytes_new_take(content, size)
                                                                  : NULL;
}

static void check_input(Audit *audit, const json_t *record, const json_t *input, const char *what) {
  g_autoptr(GBytes) bytes = cited_bytes(audit, input);
  g_autofree char *hash = bytes ? sample_hash(bytes) : NULL;
  audit_expect_text(audit, record, what, json_object_get(input, "hash"), hash);
}

static void check_assembly(Audit *audit, const json_t *record, const json_t *assembly,
                           const char *what) {
  g_autoptr(GBytes) bytes = cited_bytes(audit, assembly);
  g_autoptr(json_t) totals = machine_totals_of_listing(bytes ? g_bytes_get_data(bytes, NULL) : "");
  g_autoptr(json_t) expected = json_copy((json_t *)assembly);
  json_object_update_existing(expected, totals);
  audit_expect(audit, record, what, assembly, expected);
}

static void check_tables(Audit *audit) {
  g_autoptr(json_t) tables = tables_of(audit->records);
  const char *name = NULL;
  json_t *table = NULL;
  json_object_foreach (tables, name, table) {
    g_autofree char *path = table_path(audit->directory, name);
    g_autofree char *expected = table_to_csv(table, CSV_GUARDED);
    g_autofree char *bare = table_to_csv(table, CSV_BARE);
    g_autofree char *stored = NULL;
    if (!g_file_get_contents(path, &stored, NULL, NULL) ||
        (strcmp(stored, expected) != 0 && strcmp(stored, bare) != 0))
      audit_problem(audit, NULL, "%s is not the table that the records give", path);
  }
}

void audit_study(Audit *audit) {
  static const struct {
    const char *key;
    void (*check)(Audit *, const json_t *, const json_t *, const char *);
  } parts[] = {
      {"input", check_input}, {"assembly", check_assembly}, {"base_assembly", check_assembly}};
  if (!tables_study(audit->records))
    return;
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (size_t r = 0; r < json_array_size(audit->records); r++) {
    const json_t *record = json_array_get(audit->records, r);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
      const json_t *part = record_evidence(record, parts[i].key);
      if (json_is_object(part) && g_hash_table_add(seen, json_dumps(part, JSON_COMPACT)))
        parts[i].check(audit, record, part, parts[i].key);
    }
  }
  /* Tables are made on the assumption that the records are sound. */
  if (audit->problems->len == 0)
    check_tables(audit);
}
