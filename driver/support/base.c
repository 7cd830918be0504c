#include "support/base.h"

#include <errno.h>
#include <gio/gio.h>

#define DOMAIN g_quark_from_static_string("bmoa")

bool fail_as(GError **error, ErrorCode code, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_propagate_error(error, g_error_new_valist(DOMAIN, (int)code, format, arguments));
  va_end(arguments);
  return false;
}

bool fail(GError **error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_propagate_error(error, g_error_new_valist(DOMAIN, ERROR_OTHER, format, arguments));
  va_end(arguments);
  return false;
}

bool fail_with_errno(GError **error, const char *format, ...) {
  int cause = errno;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return fail_as(error, cause == ENOSPC || cause == EDQUOT ? ERROR_DISK_FULL : ERROR_OTHER,
                 "%s: %s", message, g_strerror(cause));
}

bool error_is(const GError *error, ErrorCode code) {
  return g_error_matches(error, DOMAIN, (int)code) ||
         (code == ERROR_DISK_FULL && (g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOSPC) ||
                                      g_error_matches(error, G_IO_ERROR, G_IO_ERROR_NO_SPACE)));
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
