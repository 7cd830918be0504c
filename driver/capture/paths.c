#include "capture/paths.h"

#include <stdlib.h>
#include <sys/stat.h>

static char *join(const char *path, const char *directory) {
  return g_path_is_absolute(path) ? g_strdup(path)
                                  : g_build_filename(directory ? directory : ".", path, NULL);
}

char *path_locate(const char *path, const char *directory) {
  g_autofree char *joined = join(path, directory);
  g_autofree char *parent = g_path_get_dirname(joined);
  g_autofree char *name = g_path_get_basename(joined);
  g_autofree char *real_parent = realpath(parent, NULL);
  return real_parent ? g_canonicalize_filename(name, real_parent)
                     : g_canonicalize_filename(joined, NULL);
}

char *path_resolve(const char *path, const char *directory) {
  g_autofree char *joined = join(path, directory);
  char *real = realpath(joined, NULL);
  return real ? real : path_locate(path, directory);
}

gint64 path_change_time(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0)
    return 0;
  return (status.st_ctim.tv_sec * G_GINT64_CONSTANT(1000000000)) + status.st_ctim.tv_nsec;
}
