/* A script may generate files with a library of the build. Its interpreter reports when it ends,
 * as only then it is known what it has opened. An emulator reports when it loads its program. */
#include "capture/shim/protocol.h"
#include "capture/shim/report.h"
#include "capture/tools.h"

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static char program[PATH_MAX];
static char **arguments;
static size_t libraries_at_start;
static pid_t process;

static int count_library(struct dl_phdr_info *library, size_t size, void *count) {
  (void)library;
  (void)size;
  ++*(size_t *)count;
  return 0;
}

static int report_library(struct dl_phdr_info *library, size_t size, void *count) {
  char real[PATH_MAX];
  count_library(library, size, count);
  if (*(size_t *)count > libraries_at_start && realpath(library->dlpi_name, real))
    report_program(real, program, arguments, environ);
  return 0;
}

__attribute__((constructor)) static void count_libraries(int argc, char **argv) {
  if (argc < 1 || !getenv(SHIM_SOCKET_VARIABLE) ||
      readlink("/proc/self/exe", program, sizeof program - 1) < 0 || tool_is_compiler(program))
    return;
  arguments = argv;
  process = getpid();
  dl_iterate_phdr(count_library, &libraries_at_start);
}

__attribute__((destructor)) static void report_libraries(void) {
  if (getpid() == process)
    dl_iterate_phdr(report_library, &(size_t){0});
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
