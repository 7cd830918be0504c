#include "support/base.h"

bool fail(GError **error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_propagate_error(error,
                    g_error_new_valist(g_quark_from_static_string("bmoa"), 0, format, arguments));
  va_end(arguments);
  return false;
}

json_t *json_text(const char *text) {
  if (!text)
    return json_null();
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  return json_string(valid);
}

json_t *json_texts(char *const *texts) {
  json_t *array = json_array();
  for (; *texts; texts++)
    json_array_append_new(array, json_text(*texts));
  return array;
}

const char *json_get_text(const json_t *object, const char *key) {
  return json_string_value(json_object_get(object, key));
}

int json_get_int(const json_t *object, const char *key) {
  return (int)json_integer_value(json_object_get(object, key));
}

void json_release(gpointer json) {
  json_decref(json);
}

int compare_texts(gconstpointer left, gconstpointer right) {
  return strcmp(*(char *const *)left, *(char *const *)right);
}

const char *skip_bom(const char *text) {
  static const char mark[] = "\xef\xbb\xbf";
  return g_str_has_prefix(text, mark) ? text + strlen(mark) : text;
}
