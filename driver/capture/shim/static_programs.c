/* A program that is linked statically or for another processor loads no shim, so the process that
 * starts it reports for it. Nor would one whose environment was cleared, so that gets ours back. */
#include "capture/shim/protocol.h"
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
  /* A static program that is given one without a shim is taken for an emulator, or the loader. */
  for (size_t i = 1; kind == STATIC && argv[i]; i++) {
    char guest[PATH_MAX];
    if (kind_of(argv[i]) >= STATIC && realpath(argv[i], guest))
      report_program(guest, program, argv, environment);
  }
  errno = saved;
}

enum { PRELOAD, SOCKET, SANITIZER, KEPT_COUNT };
static const char *const kept_names[] = {"LD_PRELOAD=", SHIM_SOCKET_VARIABLE "=", "ASAN_OPTIONS="};
static char *kept[KEPT_COUNT]; /* as this process started with them */
static const char *own_path;

static char *setting_of(char *const *environment, const char *name) {
  for (; environment && *environment; environment++)
    if (strncmp(*environment, name, strlen(name)) == 0)
      return *environment;
  return NULL;
}

__attribute__((constructor)) static void keep_variables(void) {
  Dl_info self;
  for (int i = 0; i < KEPT_COUNT; i++)
    kept[i] = setting_of(environ, kept_names[i]);
  if (kept[PRELOAD] && kept[SOCKET] && dladdr(kept, &self))
    own_path = self.dli_fname;
}

static size_t count_of(char *const *list) {
  size_t count = 0;
  while (list && list[count])
    count++;
  return count;
}

/* `room` takes the environment and KEPT_COUNT more. This may run after vfork, so it allocates
 * nothing. */
static char *const *with_shim(char *const *environment, char **room, char preload[PATH_MAX]) {
  const char *given = setting_of(environment, kept_names[PRELOAD]);
  if (!own_path ||
      (given && strstr(given, own_path) && setting_of(environment, kept_names[SOCKET])))
    return environment;
  (void)snprintf(preload, PATH_MAX, "%s%s:%s", kept_names[PRELOAD], own_path,
                 given ? given + strlen(kept_names[PRELOAD]) : "");
  char **next = room;
  *next++ = preload;
  for (int i = SOCKET; i < KEPT_COUNT; i++)
    if (kept[i] && !setting_of(environment, kept_names[i]))
      *next++ = kept[i];
  for (; environment && *environment; environment++)
    if (*environment != given)
      *next++ = *environment;
  *next = NULL;
  return room;
}

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
#define EXPORT __attribute__((visibility("default")))
#define REPORTED(name, parameters, arguments)                                                      \
  EXPORT int name parameters {                                                                     \
    __typeof__(name) *next = NULL;                                                                 \
    *(void **)&next = dlsym(RTLD_NEXT, #name);                                                     \
    char *room[count_of(variables) + KEPT_COUNT + 1];                                              \
    char preload[PATH_MAX];                                                                        \
    variables = with_shim(variables, room, preload);                                               \
    report_if_unseen(path, argv, variables);                                                       \
    return next arguments;                                                                         \
  }
#define EXEC(name)                                                                                 \
  REPORTED(name, (const char *path, char *const *argv, char *const *variables),                    \
           (path, argv, variables))
#define SPAWN(name)                                                                                \
  REPORTED(name,                                                                                   \
           (pid_t * child, const char *path, const posix_spawn_file_actions_t *actions,            \
            const posix_spawnattr_t *attributes, char *const *argv, char *const *variables),       \
           (child, path, actions, attributes, argv, variables))

EXEC(execve)
EXEC(execvpe)
SPAWN(posix_spawn)
SPAWN(posix_spawnp)

EXPORT int execv(const char *path, char *const *argv) {
  return execve(path, argv, environ);
}

EXPORT int execvp(const char *path, char *const *argv) {
  return execvpe(path, argv, environ);
}
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
