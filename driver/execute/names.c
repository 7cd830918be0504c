/* The places and values of a signature, as a person reads them. */
#include "execute/signature.h"

#include <math.h>

/* Where a value lies in its region. */
typedef struct {
  const CallField *field; /* NULL if it lies in none */
  const char *name;
  gint64 element, index;
} Location;

static Location locate(const Signature *signature, Value value) {
  if (value.region >= signature->regions->len)
    return (Location){0};
  const CallRegion *region = &g_array_index(signature->regions, CallRegion, value.region);
  gint64 within = (value.offset % region->size + region->size) % region->size;
  for (guint i = region->first_field; i < region->first_field + region->fields; i++) {
    const CallField *field = &g_array_index(signature->fields, CallField, i);
    gint64 distance = within - field->offset;
    if (distance >= 0 && distance % field->stride == 0 && distance / field->stride < field->count)
      return (Location){field, signature->field_names->pdata[i],
                        (value.offset - within) / region->size, distance / field->stride};
  }
  return (Location){0};
}

char *signature_place_name(const Signature *signature, Value value, bool as_list) {
  Location at = locate(signature, value);
  if (!at.field)
    return g_strdup("memory");
  const CallRegion *region = &g_array_index(signature->regions, CallRegion, value.region);
  GString *name = g_string_new(
      value.region == REGION_ARGUMENTS ? "" : signature->region_names->pdata[value.region]);
  bool is_endless = value.region > REGION_RESULT && !region->table;
  if (is_endless && !as_list && (at.element || !*at.name))
    g_string_append_printf(name, "[%" G_GINT64_FORMAT "]", at.element);
  g_autoptr(GString) member = g_string_new(at.name);
  g_autofree char *index = g_strdup_printf("[%" G_GINT64_FORMAT "]", at.index);
  g_string_replace(member, "[]", as_list ? "" : index, 1);
  return g_string_free(g_string_append(name, member->str), FALSE);
}

/* With the fewest digits that give it back. */
static char *real_text(guint64 bits, unsigned size) {
  float narrow = 0;
  double value = 0;
  memcpy(&narrow, &bits, sizeof narrow);
  memcpy(&value, &bits, sizeof value);
  value = size == sizeof value ? value : narrow;
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  for (int digits = FLT_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
    g_autofree char *format = g_strdup_printf("%%.%dg", digits);
    double back = g_ascii_strtod(g_ascii_formatd(text, sizeof text, format, value), NULL);
    if (!isfinite(value) || (size == sizeof value ? back == value : (float)back == narrow))
      break;
  }
  return g_strdup(text);
}

char *signature_value_text(const Signature *signature, Value value, bool with_bits) {
  const CallField *field = locate(signature, value).field;
  if (field && (field->kind == KIND_POINTER || field->kind == KIND_END) && !with_bits)
    return value.bits ? NULL : g_strdup("NULL");
  if (!field || field->kind >= KIND_POINTER ||
      (field->kind == KIND_REAL && field->size < sizeof(float)))
    return g_strdup_printf("0x%" G_GINT64_MODIFIER "x", value.bits);
  if (field->kind != KIND_REAL)
    return field->size == sizeof(gint32) ? g_strdup_printf("%d", (gint32)value.bits)
                                         : g_strdup_printf("%" G_GINT64_FORMAT, (gint64)value.bits);
  g_autofree char *text = real_text(value.bits, field->size);
  return with_bits ? g_strdup_printf("%s (0x%0*" G_GINT64_MODIFIER "x)", text, 2 * field->size,
                                     value.bits)
                   : g_steal_pointer(&text);
}
