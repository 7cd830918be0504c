/* A statically linked program loads no shim, so the process that starts it reports for it. */
#include "capture/shim/report.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_static(const char *path) {
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0)
    return false;
  Elf64_Ehdr header;
  Elf64_Phdr segment;
  bool found = read(file, &header, sizeof header) == sizeof header &&
               memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
               header.e_ident[EI_CLASS] == ELFCLASS64;
  for (size_t i = 0; found && i < header.e_phnum; i++)
    found = pread(file, &segment, sizeof segment, (off_t)(header.e_phoff + (i * sizeof segment))) ==
                sizeof segment &&
            segment.p_type != PT_INTERP;
  close(file);
  return found;
}

static void report_if_static(const char *path, char *const *argv, char *const *environment) {
  int saved = errno;
  char real[PATH_MAX];
  if (argv && *argv && environment && strchr(path, '/') && is_static(path) && realpath(path, real))
    report_program(real, real, argv, environment);
  errno = saved;
}

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
#define REPORTED(name, parameters, arguments, environment)                                         \
  __attribute__((visibility("default"))) int name parameters {                                     \
    __typeof__(name) *next = NULL;                                                                 \
    *(void **)&next = dlsym(RTLD_NEXT, #name);                                                     \
    report_if_static(path, argv, environment);                                                     \
    return next arguments;                                                                         \
  }
#define SPAWN(name)                                                                                \
  REPORTED(name,                                                                                   \
           (pid_t * child, const char *path, const posix_spawn_file_actions_t *actions,            \
            const posix_spawnattr_t *attributes, char *const *argv, char *const *variables),       \
           (child, path, actions, attributes, argv, variables), variables)

REPORTED(execve, (const char *path, char *const *argv, char *const *variables),
         (path, argv, variables), variables)
REPORTED(execv, (const char *path, char *const *argv), (path, argv), environ)
REPORTED(execvp, (const char *path, char *const *argv), (path, argv), environ)
SPAWN(posix_spawn)
SPAWN(posix_spawnp)
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
