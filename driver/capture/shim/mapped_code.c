/* Reports the code that a process runs. That is whatever it has mapped for execution, so it does
 * not matter whether the kernel, the loader called by hand, or dlopen has put it there. Libraries
 * are looked for at the start, before one is closed, and at the end. An emulator reports when it
 * loads its program. */
#include "capture/shim/mapped_code.h"

#include "capture/shim/report.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { REMEMBERED_FILES = 1024 };

static char program[PATH_MAX];
static char **arguments;
static pid_t process;
static unsigned long seen[REMEMBERED_FILES]; /* inodes */
static size_t seen_count;

static bool is_new(unsigned long inode) {
  for (size_t i = 0; i < seen_count && i < REMEMBERED_FILES; i++)
    if (seen[i] == inode)
      return false;
  seen[__atomic_fetch_add(&seen_count, 1, __ATOMIC_RELAXED) % REMEMBERED_FILES] = inode;
  return true;
}

/* Reports each new file with code, or with `only` the one that holds this address. Returns whether
 * the driver knew any. With `quietly`, it just remembers them. */
static bool report_mappings(uintptr_t only, bool quietly) {
  FILE *maps = fopen("/proc/self/maps", "re");
  bool is_known = false;
  for (char line[PATH_MAX + NAME_MAX]; maps && fgets(line, sizeof line, maps);) {
    uintptr_t start = 0;
    uintptr_t end = 0;
    unsigned long inode = 0;
    char executes = 0;
    char *path = strchr(line, '/');
    line[strcspn(line, "\n")] = '\0';
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the kernel writes it
    if (!path || sscanf(line, "%lx-%lx %*2c%c%*c %*s %*s %lu", &start, &end, &executes, &inode) < 4)
      continue;
    uintptr_t wanted = only ? only : (uintptr_t)report_mappings;
    bool holds = start <= wanted && wanted < end;
    if (executes == 'x' && holds == (only != 0) && is_new(inode) && !quietly)
      is_known |= report_program(path, program, arguments, environ);
  }
  if (maps)
    fclose(maps);
  return is_known;
}

/* The loader takes its own words out of argv, but they are still in front of the rest. */
static char **whole_command(char **argv) {
  static char text[1 << 16];
  static char *words[1 << 10];
  int file = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
  ssize_t size = file < 0 ? 0 : read(file, text, sizeof text - 1);
  if (file >= 0)
    close(file);
  size_t count = 0;
  ssize_t at = 0;
  for (; at < size && count + 1 < sizeof words / sizeof *words;
       at += (ssize_t)strlen(text + at) + 1)
    words[count++] = text + at;
  return count && at == size ? words : argv;
}

void mapped_code_watch(const char *path, char **argv) {
  memcpy(program, path, sizeof program);
  arguments = getauxval(AT_BASE) ? argv : whole_command(argv);
  process = getpid();
  /* A program of the build is made again with the libraries that it starts with. */
  report_mappings(0, report_mappings(getauxval(AT_ENTRY), false));
}

__attribute__((destructor)) static void report_libraries(void) {
  if (getpid() == process)
    report_mappings(0, false);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) int dlclose(void *library) {
  __typeof__(dlclose) *next = NULL;
  *(void **)&next = dlsym(RTLD_NEXT, "dlclose");
  int saved = errno;
  if (arguments)
    report_mappings(0, false);
  errno = saved;
  return next(library);
}

static void report_mapped(int file) {
  int saved = errno;
  char magic[SELFMAG];
  char link[sizeof "/proc/self/fd/" + 3 * sizeof file];
  char path[PATH_MAX] = "";
  (void)snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  if (pread(file, magic, SELFMAG, 0) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0 &&
      readlink(link, path, sizeof path - 1) > 0)
    report_program(path, program, arguments, environ);
  errno = saved;
}

/* Tools that copy or strip a program may map it too, but only one that runs it needs it at a fixed
 * address. This goes straight to the kernel, as dlsym may call an allocator that calls it. */
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr)
__attribute__((visibility("default"))) void *mmap(void *address, size_t size, int protection,
                                                  int flags, int file, off_t offset) {
  if (flags & (MAP_FIXED | MAP_FIXED_NOREPLACE) && !(flags & MAP_ANONYMOUS) && offset == 0 &&
      arguments)
    report_mapped(file);
  return (void *)syscall(SYS_mmap, address, size, protection, flags, file, offset);
}

__attribute__((visibility("default"), alias("mmap"))) void *
mmap64(void *address, size_t size, int protection, int flags, int file, off64_t offset);
// NOLINTEND(readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr)
