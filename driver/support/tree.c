#include "support/tree.h"

#include "support/files.h"

#include <errno.h>
#include <fts.h>
#include <gio/gio.h>
#include <unistd.h>

static int by_name(const FTSENT **left, const FTSENT **right) {
  return strcmp((*left)->fts_name, (*right)->fts_name);
}

bool tree_walk(const char *top, Visitor visit, void *data, GError **error) {
  FTS *walk = fts_open((char *[]){(char *)top, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, by_name);
  if (!walk)
    return fail_with_errno(error, "cannot read %s", top);
  size_t prefix = top[1] ? strlen(top) : 0;
  Visit next = VISIT_NEXT;
  for (FTSENT *entry; next != VISIT_FAILED && (entry = fts_read(walk));) {
    int kind = entry->fts_info;
    if (entry->fts_level == 0 || kind == FTS_DP || kind == FTS_DNR || kind == FTS_NS)
      continue;
    next = visit(entry->fts_path, entry->fts_path + prefix, entry->fts_statp, data, error);
    if (next == VISIT_SKIP_FOLDER)
      fts_set(walk, entry, FTS_SKIP);
  }
  fts_close(walk);
  return next != VISIT_FAILED;
}

bool write_draft(const char *path, const char *bytes, gssize size, int mode, GError **error) {
  return g_file_set_contents_full(path, bytes, size, G_FILE_SET_CONTENTS_NONE, mode, error);
}

bool move_file(const char *from, const char *to, GError **error) {
  g_autofree char *folder = g_path_get_dirname(to);
  if (!make_directory(folder, error))
    return false;
  if (rename(from, to) == 0)
    return true;
  g_autoptr(GFile) source = g_file_new_for_path(from);
  g_autoptr(GFile) target = g_file_new_for_path(to);
  return g_file_move(source, target, G_FILE_COPY_OVERWRITE, NULL, NULL, NULL, error);
}

bool link_or_copy_file(const char *from, const char *to, GError **error) {
  if (link(from, to) == 0)
    return true;
  g_autoptr(GFile) source = g_file_new_for_path(from);
  g_autoptr(GFile) target = g_file_new_for_path(to);
  return g_file_copy(source, target, G_FILE_COPY_NONE, NULL, NULL, NULL, error);
}

bool replace_with_link(const char *from, const char *to, GError **error) {
  g_autofree char *unique = g_uuid_string_random();
  g_autofree char *draft = g_strconcat(from, ".", unique, NULL);
  bool replaced = (link(from, draft) == 0 && rename(draft, to) == 0) ||
                  fail_with_errno(error, "cannot create %s", to);
  unlink(draft); /* rename leaves it if both are one file already */
  return replaced;
}

static Visit unlock(const char *path, const char *relative G_GNUC_UNUSED, const struct stat *status,
                    void *data G_GNUC_UNUSED, GError **error G_GNUC_UNUSED) {
  if (S_ISDIR(status->st_mode))
    chmod(path, S_IRWXU);
  return VISIT_NEXT;
}

bool remove_run_tree(const char *top, GError **error) {
  return remove_tree(top, NULL) || (tree_walk(top, unlock, NULL, error) && remove_tree(top, error));
}
