#include "capture/tools.h"

#include <string.h>

static const char *const compilers[] = {"cc",  "c++",   "clang",     "clang++",  "gcc",
                                        "g++", "flang", "flang-new", "gfortran", NULL};
static const char *const launchers[] = {"ccache", "sccache", "distcc", "icecc", "buildcache", NULL};

/* Whether the file's name is [TARGET-]NAME[-VERSION] for one of `names`. */
static bool is_named(const char *path, const char *const *names) {
  const char *slash = strrchr(path, '/');
  const char *file = slash ? slash + 1 : path;
  size_t end = strlen(file);
  while (end && strchr("0123456789.-", file[end - 1]))
    end--;
  if (file[end] && file[end] != '-')
    return false;
  for (; *names; names++) {
    size_t length = strlen(*names);
    if (length <= end && strncmp(file + end - length, *names, length) == 0 &&
        (length == end || file[end - length - 1] == '-'))
      return true;
  }
  return false;
}

bool tool_is_compiler(const char *path) {
  return is_named(path, compilers);
}

bool tool_is_launcher(const char *path) {
  return is_named(path, launchers);
}
