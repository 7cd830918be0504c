/* Preloaded into every process of a watched build. It acts in compilers,
 * so it sees their final arguments behind any wrapper and under any path, and in programs that are
 * not the system's, which may be generators. */
#include "capture/shim/mapped_code.h"
#include "capture/shim/report.h"
#include "capture/tools.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <unistd.h>

static int driver = -1;
static pid_t reporter;

/* Work that nobody records would look finished to the next build. */
static void give_up(void) {
  perror("bmoa: stopping a compiler that cannot report to the driver");
  _exit(EXIT_FAILURE);
}

static void await_driver(void) {
  char answer = 0;
  if (TEMP_FAILURE_RETRY(read(driver, &answer, 1)) < 0)
    give_up();
}

static void report_end(int status, void *unused) {
  (void)unused;
  if (getpid() != reporter)
    return;
  fcntl(driver, F_SETFL, 0);
  fflush(NULL);
  char failed = status != 0 ? 1 : 0;
  if (send(driver, &failed, 1, MSG_NOSIGNAL) != 1)
    give_up();
  await_driver();
}

static void report_start(const char *compiler, char **argv) {
  driver = report_introduce(compiler, argv, environ, (char *[]){NULL});
  if (driver < 0)
    give_up();
  await_driver();
  /* If the driver dies, SIGIO ends this compiler. */
  reporter = getpid();
  fcntl(driver, F_SETOWN, reporter);
  fcntl(driver, F_SETFL, O_ASYNC);
  on_exit(report_end, NULL);
}

/* Compilers call themselves for parts of their work. */
static bool is_inner_call(char **argv) {
  return strncmp(argv[1], "-cc1", strlen("-cc1")) == 0 || strcmp(argv[1], "-fc1") == 0;
}

__attribute__((constructor)) static void watch_process(int argc, char **argv) {
  const char *called = (const char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
  char program[PATH_MAX] = "";
  int saved = errno;
  if (!report_prepare() || argc < 1 || readlink("/proc/self/exe", program, sizeof program - 1) < 0)
    return;
  /* A launcher might hand the work to a server, out of our sight. */
  if (argc > 1 && tool_is_launcher(called) && tool_is_compiler(argv[1]))
    execvp(argv[1], argv + 1);
  if (!tool_is_compiler(program))
    mapped_code_watch(program, argv);
  else if (argc > 1 && !is_inner_call(argv))
    report_start(called, argv);
  errno = saved;
}
