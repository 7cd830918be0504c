#include "runs/supervisor/children.h"

#include "runs/supervisor/paths.h"
#include "runs/supervisor/trace.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_EXECUTE = 126 };

static sigset_t awaited_signals;

void children_prepare(bool follow_parent) {
  static const int signals[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGQUIT};
  for (size_t index = 0; index < sizeof signals / sizeof *signals; index++) {
    signal(signals[index], SIG_DFL);
    sigaddset(&awaited_signals, signals[index]);
  }
  sigprocmask(SIG_BLOCK, &awaited_signals, NULL);
  signal(SIGPIPE, SIG_IGN); /* our stderr may end with the driver */
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  if (follow_parent) {
    closefrom(STDERR_FILENO + 1); /* one that is open for writing would lead past the view */
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    setpgid(0, 0); /* so that a kill of the parent's whole group leaves us to clean up */
  }
}

static _Noreturn void become(const char *command, const int streams[3], int gate, bool traced) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  /* A limit of one byte also stops the dumps that would go to a system's crash collector. */
  if (setrlimit(RLIMIT_CORE, &(struct rlimit){1, 1}) != 0)
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  char go = 0;
  if (read(gate, &go, 1) != 1 || (traced && !trace_self()))
    _exit(CANNOT_EXECUTE);
  for (int stream = 0; stream < 3; stream++)
    dup2(streams[stream], stream);
  signal(SIGPIPE, SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &awaited_signals, NULL);
  execl("/bin/sh", "sh", "-c", command, NULL);
  _exit(CANNOT_EXECUTE);
}

pid_t children_start(const char *command, const char *directory, const char *input, bool traced) {
  int streams[] = {open(input, O_RDONLY | O_CLOEXEC), -1, -1};
  require(streams[0] >= 0, "read", input);
  streams[1] = task_create("stdout");
  streams[2] = task_create("stderr");
  require(chdir(directory) == 0, "enter", directory);
  setenv("PWD", directory, 1);
  int gate[2] = {-1, -1};
  require(pipe2(gate, O_CLOEXEC) == 0, "start", command);
  pid_t child = fork();
  require(child >= 0, "start", command);
  if (child == 0) {
    close(gate[1]);
    become(command, streams, gate[0], traced);
  }
  if (traced)
    trace_attach(child);
  require(write(gate[1], "", 1) == 1, "start", command);
  close(gate[0]);
  close(gate[1]);
  for (int stream = 0; stream < 3; stream++)
    close(streams[stream]);
  return child;
}

Awaited children_await(pid_t child, double seconds, int *status) {
  double deadline = task_seconds() + seconds;
  for (;;) {
    pid_t changed = waitpid(-1, status, __WALL | WNOHANG);
    if (changed < 0 ||
        (changed > 0 && (WIFSTOPPED(*status) ? !trace_serve(changed, status) : changed == child)))
      return AWAIT_ENDED;
    double left = deadline - task_seconds();
    if (changed > 0 && left > 0)
      continue;
    long nanoseconds = left > 0 ? (long)(left * 1e9) : 0;
    struct timespec pause = {nanoseconds / 1000000000, nanoseconds % 1000000000};
    int received = sigtimedwait(&awaited_signals, NULL, &pause);
    if (received > 0 && received != SIGCHLD)
      return AWAIT_STOP_REQUEST;
    if (left <= 0)
      return AWAIT_TICK;
  }
}

static void kill_direct_children(void) {
  DIR *processes = opendir("/proc");
  if (!processes)
    return;
  for (const struct dirent *item; (item = readdir(processes));) {
    pid_t process = (pid_t)strtol(item->d_name, NULL, 10);
    pid_t parent = 0;
    if (process > 0 && read_process_state(process, &(char){0}, &parent) && parent == getpid())
      trace_kill(process);
  }
  closedir(processes);
}

/* The children of the killed become ours, so each round reaches one generation further. */
void children_kill(void) {
  int status = 0;
  for (pid_t changed; (changed = waitpid(-1, &status, __WALL | WNOHANG)) >= 0;)
    if (changed > 0 && WIFSTOPPED(status)) {
      trace_kill(changed);
    } else if (changed == 0) {
      kill_direct_children();
      sigtimedwait(&awaited_signals, NULL, &(struct timespec){.tv_nsec = 10000000});
    }
}
