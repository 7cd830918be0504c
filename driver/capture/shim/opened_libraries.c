/* A script may generate files with a library of the build. Its interpreter reports when it ends,
 * as only then it is known what it has opened. */
#include "capture/shim/protocol.h"
#include "capture/shim/report.h"
#include "capture/tools.h"

#include <limits.h>
#include <link.h>
#include <stdlib.h>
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
