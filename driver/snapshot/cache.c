#include "snapshot/cache.h"

#include "execute/calls.h"
#include "support/files.h"

#define FILE_NAME "answer.json"

typedef struct {
  JsonMaker make;
  void *data;
  json_t *made;
} Making;

static bool write_answer(const char *folder, void *data, GError **error) {
  Making *making = data;
  g_autofree char *path = g_build_filename(folder, FILE_NAME, NULL);
  making->made = making->make(making->data, error);
  return making->made && write_json(path, making->made, error);
}

json_t *cached_json(Store *store, const char *kind, const char *key, JsonMaker make, void *data,
                    GError **error) {
  Making making = {make, data, NULL};
  char *keys[] = {(char *)key, (char *)calls_identity(store), NULL};
  g_autofree char *folder = store_folder(store, kind, keys, write_answer, &making, error);
  g_autoptr(json_t) made = making.made;
  g_autofree char *path = folder ? g_build_filename(folder, FILE_NAME, NULL) : NULL;
  return !path ? NULL : made ? g_steal_pointer(&made) : read_json(path, error);
}
