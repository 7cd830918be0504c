#include "divergence/sites.h"

#include "support/files.h"

Sites *sites_new(void) {
  Sites *sites = g_array_new(FALSE, TRUE, sizeof(TraceSite));
  return g_array_set_size(sites, 1);
}

static Shape shape_from_json(const json_t *shape) {
  return (Shape){(BmoaType)json_integer_value(json_array_get(shape, 0)),
                 (guint8)json_integer_value(json_array_get(shape, 1)),
                 (guint8)json_integer_value(json_array_get(shape, 2)),
                 json_is_true(json_array_get(shape, 3))};
}

static TraceSite site_from_json(const json_t *json, const char *source) {
  const char *key = json_get_text(json, "key");
  TraceSite site = {.key = key ? g_ascii_strtoull(key, NULL, 16) : 0,
                    .kind = json_get_int(json, "kind"),
                    .operation = g_intern_string(json_get_text(json, "operation")),
                    .function = g_intern_string(json_get_text(json, "function")),
                    .symbol = g_intern_string(json_get_text(json, "symbol")),
                    .file = g_intern_string(json_get_text(json, "file")),
                    .source = g_intern_string(source),
                    .line = json_get_int(json, "line"),
                    .result = shape_from_json(json_object_get(json, "result")),
                    .pointer_count = json_get_int(json, "pointers")};
  size_t index = 0;
  const json_t *operand = NULL;
  json_array_foreach (json_object_get(json, "operands"), index, operand) {
    site.operand_bytes += shape_bytes(shape_from_json(operand));
    if (index < MAX_DESCRIBED_OPERANDS)
      site.operands[site.operand_count++] = shape_from_json(operand);
  }
  return site;
}

bool sites_read(Sites *sites, const char *path, const Unit *unit, GError **error) {
  g_autofree char *source = g_canonicalize_filename(unit->source, unit->directory);
  g_autoptr(json_t) listed = read_json(path, error);
  for (size_t i = 0; i < json_array_size(listed); i++) {
    TraceSite site = site_from_json(json_array_get(listed, i), source);
    site.is_fortran = unit->language == LANGUAGE_FORTRAN;
    g_array_append_val(sites, site);
  }
  return listed != NULL;
}

static int by_key(gconstpointer a, gconstpointer b) {
  guint64 x = ((const TraceSite *)a)->key;
  guint64 y = ((const TraceSite *)b)->key;
  return (x > y) - (x < y);
}

void sites_settle(Sites *sites) {
  g_array_sort(sites, by_key);
  TraceSite *kept = array_start(sites);
  FOR_EACH (const TraceSite, site, sites) {
    if (site->key != kept->key)
      *++kept = *site;
    for (unsigned i = 0; i < kept->operand_count; i++)
      kept->operands[i].is_constant &= site->operands[i].is_constant;
  }
  g_array_set_size(sites, kept - (TraceSite *)array_start(sites) + 1);
}

Value shape_lane(Shape shape, const guint8 *bytes, unsigned lane) {
  const guint8 *start = bytes + (size_t)(lane * shape.lane_bytes);
  guint8 slot[16];
  bool is_negative = shape.type == BMOA_TYPE_SIGNED && (start[shape.lane_bytes - 1] & 0x80);
  memset(slot, is_negative ? 0xff : 0, sizeof slot);
  memcpy(slot, start, shape.lane_bytes);
  return value_from_bytes(shape.type, slot);
}

bool site_computes(const TraceSite *site) {
  return site->result.lanes && site->kind != BMOA_SITE_MOVE;
}

bool site_accumulates(const TraceSite *site) {
  return site->kind == BMOA_SITE_OPERATION &&
         g_strv_contains((const char *[]){"fadd", "fsub", "fmul", NULL}, site->operation);
}
