/* Preloaded into every process of a watched build. It replaces no function, and acts only in
 * compilers, so it sees their final arguments behind any wrapper and under any path. */
#include "capture/shim/protocol.h"
#include "capture/tools.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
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

static void put_list(FILE *stream, const char *first, char **list) {
  size_t count = 0;
  while (list[count])
    count++;
  fprintf(stream, "%zu%c", count, 0);
  for (size_t i = 0; i < count; i++)
    fprintf(stream, "%s%c", i == 0 && first ? first : list[i], 0);
}

static void report_start(const char *socket_name, const char *compiler, char **argv) {
  struct sockaddr_un address = shim_address(socket_name);
  char directory[PATH_MAX];
  driver = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (!getcwd(directory, sizeof directory) ||
      connect(driver, (struct sockaddr *)&address, sizeof address) != 0)
    give_up();
  FILE *stream = fdopen(dup(driver), "w");
  if (!stream)
    give_up();
  fprintf(stream, "%s%c", directory, 0);
  put_list(stream, compiler, argv);
  put_list(stream, NULL, environ);
  if (fclose(stream) != 0)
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
  const char *socket_name = getenv(SHIM_SOCKET_VARIABLE);
  const char *called = (const char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
  char program[PATH_MAX] = "";
  if (!socket_name || argc < 2 || readlink("/proc/self/exe", program, sizeof program - 1) < 0)
    return;
  /* A launcher might hand the work to a server, out of our sight. */
  if (tool_is_launcher(called) && tool_is_compiler(argv[1]))
    execvp(argv[1], argv + 1);
  if (tool_is_compiler(program) && !is_inner_call(argv))
    report_start(socket_name, called, argv);
}
