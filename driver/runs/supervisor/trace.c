#include "runs/supervisor/trace.h"

#include "runs/supervisor/calls.h"
#include "runs/supervisor/paths.h"
#include "runs/supervisor/view.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

enum { END_OF_CALL = SIGTRAP | 0x80, EVENT_SHIFT = 16, MOST_PROCESSES = 1 << 22 };

static pid_t first_child;
static bool began, cancelled;
static bool was_traced[MOST_PROCESSES]; /* a sender may be gone by the time its signal arrives */

void trace_attach(pid_t child) {
  long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                 PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD |
                 PTRACE_O_EXITKILL;
  if (plan_has_launcher())
    options |= PTRACE_O_TRACEEXIT;
  first_child = child;
  if (ptrace(PTRACE_SEIZE, child, NULL, options) != 0)
    give_up(END_UNTRACEABLE, "ptrace is not allowed here: %s", strerror(errno));
}

bool trace_self(void) {
  /* LeakSanitizer would want to trace the program too. */
  setenv("LSAN_OPTIONS", "detect_leaks=0", 1);
  return calls_install_filter();
}

bool trace_began(void) {
  return began;
}

bool trace_saw_cancellation(void) {
  return cancelled;
}

static unsigned long event_message(pid_t thread) {
  unsigned long message = 0;
  ptrace(PTRACE_GETEVENTMSG, thread, NULL, &message);
  return message;
}

static void serve_call(pid_t thread) {
  began = true;
  if (event_message(thread) == FOREIGN_CALL)
    give_up(END_UNTRACEABLE, "the command starts a 32-bit program");
  Call call;
  if (call_read(&call, thread)) {
    calls_handle(&call);
    call_resume(&call);
  }
}

static void notice_cancellation(pid_t thread, int signal) {
  siginfo_t sender = {0};
  if ((signal != SIGTERM && signal != SIGINT && signal != SIGHUP) ||
      ptrace(PTRACE_GETSIGINFO, thread, NULL, &sender) != 0 || sender.si_code != SI_USER)
    return;
  if (!was_traced[(unsigned)sender.si_pid % MOST_PROCESSES])
    cancelled = true;
}

/* The kernel opens a script's interpreter by itself. */
static void notice_program(pid_t thread) {
  Path link;
  Path program;
  Entry entry;
  snprintf(link, sizeof link, "/proc/%d/exe", thread);
  if (!read_link(link, program) || !view_resolve(program, true, &entry))
    return;
  view_note_input(INPUT_CONTENTS, &entry);
  if (entry.place == PLACE_PRIVATE && view_name_of(program) == program)
    give_up(END_UNTRACEABLE, "a script's first line names %s", program);
}

bool trace_serve(pid_t thread, int *status) {
  int signal = WSTOPSIG(*status);
  int event = *status >> EVENT_SHIFT;
  int passed_on = 0;
  was_traced[thread % MOST_PROCESSES] = true;
  if (event == PTRACE_EVENT_SECCOMP) {
    serve_call(thread);
    return true;
  }
  if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
    ptrace(PTRACE_LISTEN, thread, NULL, NULL); /* job control */
    return true;
  }
  if (event == PTRACE_EVENT_EXIT && thread == first_child) {
    *status = (int)event_message(thread);
    if (*status != 0)
      return false;
  } else if (event == PTRACE_EVENT_EXEC) {
    call_forget((pid_t)event_message(thread));
    notice_program(thread);
  } else if (event == 0 && signal == END_OF_CALL) {
    call_restore(thread);
  } else if (event == 0) {
    notice_cancellation(thread, signal);
    passed_on = signal;
  }
  ptrace(PTRACE_CONT, thread, NULL, (long)passed_on);
  return true;
}

void trace_kill(pid_t thread) {
  kill(thread, SIGKILL);
  ptrace(PTRACE_CONT, thread, NULL, NULL); /* no signal ends a stop at the exit */
}
