/* A program that is linked statically or for another processor loads no shim, so the process that
 * starts it reports for it. */
#include "capture/shim/report.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum { NO_PROGRAM, LOADS_SHIM, STATIC, FOREIGN } ProgramKind;

/* The linker's name for our own header. */
extern const Elf64_Ehdr own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

static ProgramKind kind_of_file(int file) {
  Elf64_Ehdr header;
  if (pread(file, &header, sizeof header, 0) != sizeof header ||
      memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_type == ET_REL)
    return NO_PROGRAM;
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != own_header.e_machine)
    return FOREIGN;
  for (size_t i = 0; i < header.e_phnum; i++) {
    Elf64_Phdr segment;
    if (pread(file, &segment, sizeof segment, (off_t)(header.e_phoff + (i * sizeof segment))) !=
        sizeof segment)
      return NO_PROGRAM;
    if (segment.p_type == PT_INTERP)
      return LOADS_SHIM;
  }
  return STATIC;
}

static ProgramKind kind_of(const char *path) {
  struct stat status;
  int file = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_mode & S_IXUSR
                 ? open(path, O_RDONLY | O_CLOEXEC)
                 : -1;
  if (file < 0)
    return NO_PROGRAM;
  ProgramKind kind = kind_of_file(file);
  close(file);
  return kind;
}

/* The file that execvp would start, without links. */
static bool locate(const char *name, char *real) {
  if (strchr(name, '/'))
    return realpath(name, real);
  for (const char *folder = getenv("PATH"); folder; folder = strchr(folder, ':')) {
    char path[PATH_MAX];
    folder += *folder == ':';
    (void)snprintf(path, sizeof path, "%.*s/%s", (int)strcspn(folder, ":"), folder, name);
    if (access(path, X_OK) == 0)
      return realpath(path, real);
  }
  return false;
}

static void report_if_unseen(const char *name, char *const *argv, char *const *environment) {
  int saved = errno;
  char program[PATH_MAX];
  ProgramKind kind =
      argv && *argv && environment && locate(name, program) ? kind_of(program) : NO_PROGRAM;
  if (kind == STATIC || kind == FOREIGN)
    report_program(program, program, argv, environment);
  /* A static program that is given one for another processor is taken for an emulator. */
  for (size_t i = 1; kind == STATIC && argv[i]; i++) {
    char guest[PATH_MAX];
    if (kind_of(argv[i]) == FOREIGN && realpath(argv[i], guest))
      report_program(guest, program, argv, environment);
  }
  errno = saved;
}

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
#define REPORTED(name, parameters, arguments, environment)                                         \
  __attribute__((visibility("default"))) int name parameters {                                     \
    __typeof__(name) *next = NULL;                                                                 \
    *(void **)&next = dlsym(RTLD_NEXT, #name);                                                     \
    report_if_unseen(path, argv, environment);                                                     \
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
