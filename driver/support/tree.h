/* Walking and moving trees of files. */
#pragma once

#include "support/base.h"

#include <sys/stat.h>

typedef enum { VISIT_FAILED, VISIT_NEXT, VISIT_SKIP_FOLDER } Visit;
/* `relative` starts with a slash. */
typedef Visit (*Visitor)(const char *path, const char *relative, const struct stat *status,
                         void *data, GError **error);

/* Visits all below `top`, in order of name, folders before what they hold. Follows no links. */
bool tree_walk(const char *top, Visitor visit, void *data, GError **error);

/* Without waiting for the disk, for a folder that nobody reads until it is whole. */
bool write_draft(const char *path, const char *bytes, gssize size, int mode, GError **error);
/* Makes the folders that `to` needs. */
bool move_file(const char *from, const char *to, GError **error);
/* Makes `to` a hard link, or else a copy. */
bool link_or_copy_file(const char *from, const char *to, GError **error);
/* Makes `to` a hard link at once, whatever file was there. */
bool replace_with_link(const char *from, const char *to, GError **error);
/* Like remove_tree, but also for folders that a program left read-only. */
bool remove_run_tree(const char *top, GError **error);
