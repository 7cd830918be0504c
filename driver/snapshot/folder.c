#include "snapshot/folder.h"

#include "support/files.h"
#include "support/tree.h"

#include <errno.h>
#include <unistd.h>

#define SUFFIX ".snap"
enum { LONGEST_NAME = 120, NAME_DIGEST_DIGITS = 12 };

typedef struct {
  GPtrArray *snapshots;
  bool forgiving;
} Reading;

static Visit read_entry(const char *path, const char *relative G_GNUC_UNUSED,
                        const struct stat *status, void *data, GError **error) {
  const Reading *reading = data;
  if (!S_ISREG(status->st_mode) || !g_str_has_suffix(path, SUFFIX))
    return VISIT_NEXT;
  g_autofree char *text = NULL;
  if (!g_file_get_contents(path, &text, NULL, error))
    return VISIT_FAILED;
  g_autoptr(GError) problem = NULL;
  Snapshot *snapshot = snapshot_parse(text, &problem);
  if (problem && !reading->forgiving) {
    fail(error, "cannot read %s: %s", path, problem->message);
    return VISIT_FAILED;
  }
  if (snapshot) {
    snapshot->path = g_strdup(path);
    g_ptr_array_add(reading->snapshots, snapshot);
  }
  return VISIT_NEXT;
}

GPtrArray *folder_read(const char *folder, bool forgiving, GError **error) {
  g_autoptr(GPtrArray) snapshots = g_ptr_array_new_with_free_func(snapshot_free);
  Reading reading = {snapshots, forgiving};
  if (g_file_test(folder, G_FILE_TEST_EXISTS) && !tree_walk(folder, read_entry, &reading, error))
    return NULL;
  return g_steal_pointer(&snapshots);
}

char *folder_path_for(const char *folder, const Snapshot *snapshot) {
  /* A source above the root must not lead out of the folder. */
  g_autoptr(GString) source = g_string_new(snapshot->source);
  g_string_replace(source, "../", "%2E%2E/", 0);
  g_autofree char *name = g_uri_escape_string(snapshot->symbol, NULL, FALSE);
  if (strlen(name) <= LONGEST_NAME)
    return g_strdup_printf("%s/%s/%s" SUFFIX, folder, source->str, name);
  g_autofree char *digest = digest_of_texts((char *[]){name, NULL});
  return g_strdup_printf("%s/%s/%.*s-%.*s" SUFFIX, folder, source->str, LONGEST_NAME, name,
                         NAME_DIGEST_DIGITS, digest);
}

bool folder_may_write(const char *path, GError **error) {
  if (!g_file_test(path, G_FILE_TEST_EXISTS))
    return true;
  g_autofree char *text = NULL;
  g_autoptr(GError) problem = NULL;
  return (g_file_get_contents(path, &text, NULL, &problem) && is_snapshot(text, &problem)) ||
         fail(error, "will not replace %s: %s", path,
              problem ? problem->message : "it is no snapshot");
}

bool folder_write(const char *path, const Snapshot *snapshot, GError **error) {
  g_autofree char *parent = g_path_get_dirname(path);
  g_autofree char *text = snapshot_format(snapshot, TEXT_WHOLE);
  return make_directory(parent, error) && write_text(path, text, error);
}

bool folder_remove(const char *folder, const Snapshot *stored, GError **error) {
  if (unlink(stored->path) != 0)
    return fail_with_errno(error, "cannot remove %s", stored->path);
  g_autofree char *parent = g_path_get_dirname(stored->path);
  while (strlen(parent) > strlen(folder) && rmdir(parent) == 0)
    *strrchr(parent, '/') = '\0';
  return true;
}
