/* Preloaded into the compiles of variants. It logs each file and variable that the compiler and its
 * children ask the C library for, so nothing here needs to know what a flag or a directive means.
 */
#undef _FORTIFY_SOURCE
#include "capture/shim/lookups.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <linux/fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

static char *variable(const char *name) {
  size_t length = strlen(name);
  for (char **entry = environ; entry && *entry; entry++)
    if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
      return *entry + length + 1;
  return NULL;
}

/* A log with a gap would vouch for a stale object. */
static void give_up(void) {
  static const char message[] = "bmoa: cannot log what the compiler reads\n";
  syscall(SYS_write, STDERR_FILENO, message, sizeof message - 1);
  _exit(1);
}

static void append(char kind, const char *folder, const char *name) {
  static int log = -1;
  const char *path = log < 0 ? variable(LOOKUPS_VARIABLE) : NULL;
  if (log < 0 && !path)
    return;
  if (log < 0)
    log = (int)syscall(SYS_openat, AT_FDCWD, path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  struct iovec parts[] = {{&kind, 1},
                          {(char *)folder, strlen(folder)},
                          {"/", *folder != '\0'},
                          {(char *)name, strlen(name) + 1}};
  ssize_t size = (ssize_t)(1 + parts[1].iov_len + parts[2].iov_len + parts[3].iov_len);
  if (writev(log, parts, sizeof parts / sizeof *parts) != size)
    give_up();
}

static void name_folder(int descriptor, char folder[PATH_MAX]) {
  char link[32] = "/proc/self/fd/";
  char *digit = link + strlen(link);
  for (int rest = descriptor; rest > 9; rest /= 10)
    digit++;
  for (int rest = descriptor; *digit != '/'; rest /= 10)
    *digit-- = (char)('0' + rest % 10);
  long length = syscall(SYS_readlinkat, AT_FDCWD, descriptor < 0 ? "/proc/self/cwd" : link, folder,
                        PATH_MAX - 1);
  folder[length < 0 ? 0 : length] = '\0';
}

/* `name` is relative to the folder that `descriptor` has open. */
static void note(char kind, int descriptor, const char *name) {
  int saved = errno;
  char folder[PATH_MAX];
  folder[0] = '\0';
  if (name && *name && *name != '/')
    name_folder(descriptor, folder);
  if (name && *name)
    append(kind, folder, name);
  errno = saved;
}

/* Defines `name` to log `path` if `reads`, and then to call the C library's function. */
// NOLINTBEGIN(bugprone-macro-parentheses): these are lists of parameters and of arguments
#define NEXT(name, arguments)                                                                      \
  static __typeof__(name) *next;                                                                   \
  if (!next)                                                                                       \
    *(void **)&next = dlsym(RTLD_NEXT, #name);                                                     \
  return next arguments;
#define LOGGED(type, name, parameters, arguments, kind, folder, reads)                             \
  EXPORT type name parameters {                                                                    \
    if (reads)                                                                                     \
      note(kind, folder, path);                                                                    \
    NEXT(name, arguments)                                                                          \
  }
#define OPEN(name, parameters, arguments, folder)                                                  \
  EXPORT int name parameters {                                                                     \
    va_list rest;                                                                                  \
    va_start(rest, flags);                                                                         \
    unsigned mode = flags & (O_CREAT | __O_TMPFILE) ? va_arg(rest, unsigned) : 0;                  \
    va_end(rest);                                                                                  \
    if (reads(flags))                                                                              \
      note(LOOKUP_CONTENTS, folder, path);                                                         \
    NEXT(name, arguments)                                                                          \
  }
// NOLINTEND(bugprone-macro-parentheses)

static bool reads(int flags) {
  return (flags & O_ACCMODE) != O_WRONLY && !(flags & O_TRUNC);
}

/* The library has each of these under two names. Those with __x are what glibc before 2.33 had. */
#define FOR_BOTH_SIZES(_64)                                                                        \
  OPEN(open##_64, (const char *path, int flags, ...), (path, flags, mode), AT_FDCWD)               \
  OPEN(openat##_64, (int at, const char *path, int flags, ...), (at, path, flags, mode), at)       \
  LOGGED(int, __open##_64##_2, (const char *path, int flags), (path, flags), LOOKUP_CONTENTS,      \
         AT_FDCWD, reads(flags))                                                                   \
  LOGGED(void *, fopen##_64, (const char *path, const char *mode), (path, mode), LOOKUP_CONTENTS,  \
         AT_FDCWD, *mode == 'r')                                                                   \
  LOGGED(void *, freopen##_64, (const char *path, const char *mode, void *file),                   \
         (path, mode, file), LOOKUP_CONTENTS, AT_FDCWD, *mode == 'r')                              \
  STATUS(stat##_64, (const char *path, void *to), (path, to), AT_FDCWD)                            \
  STATUS(lstat##_64, (const char *path, void *to), (path, to), AT_FDCWD)                           \
  STATUS(__xstat##_64, (int abi, const char *path, void *to), (abi, path, to), AT_FDCWD)           \
  STATUS(__lxstat##_64, (int abi, const char *path, void *to), (abi, path, to), AT_FDCWD)          \
  STATUS(fstatat##_64, (int at, const char *path, void *to, int flags), (at, path, to, flags), at)
#define STATUS(name, parameters, arguments, folder)                                                \
  LOGGED(int, name, parameters, arguments, LOOKUP_STATUS, folder, true)

// NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
FOR_BOTH_SIZES()
FOR_BOTH_SIZES(64)
STATUS(access, (const char *path, int mode), (path, mode), AT_FDCWD)
STATUS(faccessat, (int at, const char *path, int mode, int flags), (at, path, mode, flags), at)
STATUS(statx, (int at, const char *path, int flags, unsigned mask, void *to),
       (at, path, flags, mask, to), at)
LOGGED(void *, opendir, (const char *path), (path), LOOKUP_LISTING, AT_FDCWD, true)
LOGGED(void *, dlopen, (const char *path, int flags), (path, flags), LOOKUP_CONTENTS, AT_FDCWD,
       path &&strchr(path, '/'))
// NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)

EXPORT char *getenv(const char *name) {
  int saved = errno;
  append(LOOKUP_VARIABLE, "", name);
  errno = saved;
  return variable(name);
}

/* The loader's own look-ups are over before this library runs. */
static int note_library(struct dl_phdr_info *library, size_t size, void *unused) {
  (void)size, (void)unused;
  if (strchr(library->dlpi_name, '/'))
    note(LOOKUP_CONTENTS, AT_FDCWD, library->dlpi_name);
  return 0;
}

static void note_library_folders(void) {
  char folder[PATH_MAX];
  note(LOOKUP_CONTENTS, AT_FDCWD, "/etc/ld.so.cache");
  for (const char *rest = getenv("LD_LIBRARY_PATH"); rest && *rest; rest += strspn(rest, ":")) {
    size_t length = strcspn(rest, ":");
    *stpncpy(folder, rest, length < PATH_MAX ? length : 0) = '\0';
    note(LOOKUP_LISTING, AT_FDCWD, folder);
    rest += length;
  }
}

static bool is_script(const char *path) {
  char start[2] = "";
  int file = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  bool is_read = file >= 0 && read(file, start, sizeof start) == sizeof start;
  if (file >= 0)
    close(file);
  return is_read && memcmp(start, "#!", sizeof start) == 0;
}

__attribute__((constructor)) static void note_program(void) {
  const char *program = (const char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
  note(LOOKUP_CONTENTS, AT_FDCWD, program);
  dl_iterate_phdr(note_library, NULL);
  note_library_folders();
  /* An interpreter copies all variables as it starts, so no call shows which the script uses. */
  if (is_script(program))
    append(LOOKUP_ENVIRONMENT, "", "");
}
