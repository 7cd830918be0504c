#include "capture/shim/report.h"

#include "capture/shim/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PIPE_BYTES = 1 << 20, PIPE_PATIENCE_MS = 2000 };

/* The process may clear its environment later. */
static char socket_name[sizeof(struct sockaddr_un)];

bool report_prepare(void) {
  const char *name = getenv(SHIM_SOCKET_VARIABLE);
  return name && snprintf(socket_name, sizeof socket_name, "%s", name) > 0;
}

static void put_list(FILE *stream, const char *first, char *const *list) {
  size_t count = 0;
  while (list[count])
    count++;
  fprintf(stream, "%zu%c", count, 0);
  for (size_t i = 0; i < count; i++)
    fprintf(stream, "%s%c", i == 0 && first ? first : list[i], 0);
}

int report_introduce(const char *program, char *const *argv, char *const *environment,
                     char *const *streams) {
  struct sockaddr_un address = shim_address(socket_name);
  char directory[PATH_MAX];
  int driver = *socket_name ? socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0) : -1;
  FILE *stream = driver >= 0 && getcwd(directory, sizeof directory) &&
                         connect(driver, (struct sockaddr *)&address, sizeof address) == 0
                     ? fdopen(dup(driver), "w")
                     : NULL;
  if (stream) {
    fprintf(stream, "%s%c", directory, 0);
    put_list(stream, program, argv);
    put_list(stream, NULL, environment);
    put_list(stream, NULL, streams);
    if (fclose(stream) == 0)
      return driver;
  }
  if (driver >= 0)
    close(driver);
  return -1;
}

/* Takes nothing out of the pipe, which other commands may share. So it must hold all at once. */
static void copy_waiting_input(const char *path) {
  int copy[2];
  fcntl(STDIN_FILENO, F_SETPIPE_SZ, PIPE_BYTES);
  if (poll(&(struct pollfd){.fd = STDIN_FILENO}, 1, PIPE_PATIENCE_MS) != 1 || pipe(copy) != 0)
    return;
  fcntl(copy[1], F_SETPIPE_SZ, fcntl(STDIN_FILENO, F_GETPIPE_SZ));
  ssize_t left = tee(STDIN_FILENO, copy[1], INT_MAX, SPLICE_F_NONBLOCK);
  int file = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
  for (ssize_t moved = 1; left > 0 && moved > 0; left -= moved)
    moved = splice(copy[0], NULL, file, NULL, (size_t)left, 0);
  if (left != 0)
    unlink(path);
  close(file);
  close(copy[0]);
  close(copy[1]);
}

static bool is_the_systems(const char *program) {
  return strncmp(program, "/usr/bin/", strlen("/usr/bin/")) == 0 ||
         strncmp(program, "/usr/lib", strlen("/usr/lib")) == 0;
}

/* A program that outlives the build finds no driver, and just runs. */
bool report_program(const char *code, const char *program, char *const *argv,
                    char *const *environment) {
  if (is_the_systems(code))
    return false;
  char streams[3][PATH_MAX] = {""};
  for (int stream = 0; stream < 3; stream++) {
    char link[] = "/proc/self/fd/0";
    link[sizeof link - 2] = (char)('0' + stream);
    if (readlink(link, streams[stream], PATH_MAX - 1) < 0)
      streams[stream][0] = '\0';
  }
  int driver = report_introduce(program, argv, environment,
                                (char *[]){streams[0], streams[1], streams[2], (char *)code, NULL});
  if (driver < 0)
    return false;
  char answer[PATH_MAX] = "";
  ssize_t length = TEMP_FAILURE_RETRY(recv(driver, answer, sizeof answer - 1, MSG_WAITALL));
  close(driver);
  if (length > 1)
    copy_waiting_input(answer + 1);
  return length > 0;
}
