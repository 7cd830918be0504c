/* What every part of the driver includes: GLib, Jansson and the error convention. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Points `element` at each element of a GArray of `Type`. NULL counts as empty. */
// NOLINTBEGIN(bugprone-macro-parentheses): `element` is being declared
#define FOR_EACH(Type, element, array)                                                             \
  for (Type *element = array_start(array), *element##_end = array_end(array);                      \
       (element) != element##_end; (element)++)
// NOLINTEND(bugprone-macro-parentheses)
static inline void *array_start(const GArray *array) {
  return array && array->len ? array->data : NULL;
}
static inline void *array_end(const GArray *array) {
  return array && array->len
             ? array->data + (size_t)array->len * g_array_get_element_size((GArray *)array)
             : NULL;
}

/* Exit statuses, as diff's. */
enum { STATUS_SAME, STATUS_DIFFERENT, STATUS_TROUBLE };

/* What callers need to tell apart. */
typedef enum {
  ERROR_OTHER,
  ERROR_TOOL,     /* a compiler, linker or the like ran and failed */
  ERROR_DISK_FULL /* or a quota is used up */
} ErrorCode;

/* These set `error` to a message for the user and return false. */
bool fail_as(GError **error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* After a system call: takes the code from errno, and ends the message with ": " and its text. */
bool fail_with_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Also knows GLib's errors. `error` may be NULL. */
bool error_is(const GError *error, ErrorCode code);

/* A JSON string of any bytes (paths need not be UTF-8), or null for NULL. */
json_t *json_text(const char *text);
json_t *json_texts(char *const *texts);
/* The string at `key`, or NULL. */
const char *json_get_text(const json_t *object, const char *key);
/* json_decref as a GDestroyNotify. */
void json_release(gpointer json);
/* The integer at `key`, or 0. */
int json_get_int(const json_t *object, const char *key);

/* Past the byte-order mark that some editors put first. */
const char *skip_bom(const char *text);

/* For qsort and g_ptr_array_sort on strings. */
int compare_texts(gconstpointer left, gconstpointer right);
