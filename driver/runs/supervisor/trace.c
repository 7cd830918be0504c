#include "runs/supervisor/trace.h"

#include "runs/supervisor/calls.h"
#include "runs/supervisor/cycles.h"
#include "runs/supervisor/orders.h"
#include "runs/supervisor/resolve.h"
#include "runs/supervisor/tracee.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

enum { END_OF_CALL = SIGTRAP | 0x80, EVENT_SHIFT = 16, MOST_PROCESSES = 1 << 22 };

static pid_t first_child;
static bool began, cancelled;

/* GONE is told from NEVER_TRACED since a sender may be gone by the time its signal arrives. */
static enum __attribute__((packed)) { NEVER_TRACED, LISTED, GONE } known[MOST_PROCESSES];
static pid_t threads[MOST_PROCESSES]; /* the LISTED ones; some may have ended */
static size_t thread_count;

void trace_attach(pid_t child) {
  long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                 PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD |
                 PTRACE_O_EXITKILL;
  if (orders_have_launcher())
    options |= PTRACE_O_TRACEEXIT;
  first_child = child;
  if (ptrace(PTRACE_SEIZE, child, NULL, options) != 0)
    give_up(END_ERROR,
            "cannot isolate the run, since ptrace is not allowed here (%s). A debugger or tracer "
            "around bmoa, a container's seccomp profile or kernel.yama.ptrace_scope may forbid it",
            strerror(errno));
}

bool trace_self(void) {
  /* LeakSanitizer would want to trace the program too. */
  setenv("LSAN_OPTIONS", "detect_leaks=0", 1);
  cycles_slow_down();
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

bool trace_all_asleep(size_t *count) {
  for (size_t index = 0; index < thread_count;) {
    char state = 0;
    if (!read_process_state(threads[index], &state, &(pid_t){0})) {
      known[threads[index]] = GONE;
      threads[index] = threads[--thread_count];
    } else if (strchr("RDt", state)) {
      return false;
    } else {
      index++;
    }
  }
  *count = thread_count;
  return true;
}

static void notice_cancellation(pid_t thread, int signal) {
  siginfo_t sender = {0};
  if ((signal != SIGTERM && signal != SIGINT && signal != SIGHUP) ||
      ptrace(PTRACE_GETSIGINFO, thread, NULL, &sender) != 0 || sender.si_code != SI_USER)
    return;
  if (known[(unsigned)sender.si_pid % MOST_PROCESSES] == NEVER_TRACED)
    cancelled = true;
}

/* The kernel opens some programs by itself, such as a registered emulator. */
static void notice_program(pid_t thread) {
  Path link;
  Path program;
  Entry entry;
  snprintf(link, sizeof link, "/proc/%d/exe", thread);
  if (!read_link(link, program) || resolve_path(thread, program, FOLLOW_TO_READ, &entry) != 0)
    return;
  place_note_input(INPUT_CONTENTS, &entry);
  if (entry.place == PLACE_PRIVATE && place_name_of(program) == program)
    give_up(END_ERROR, "cannot isolate the run: the kernel started your own %s", program);
}

bool trace_serve(pid_t thread, int *status) {
  int signal = WSTOPSIG(*status);
  int event = *status >> EVENT_SHIFT;
  int passed_on = 0;
  if (known[thread] != LISTED)
    threads[thread_count++] = thread;
  known[thread] = LISTED;
  if (event == PTRACE_EVENT_SECCOMP) {
    began = true;
    calls_handle(thread, event_message(thread));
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
    call_end(thread);
  } else if (event == 0 && !(signal == SIGSEGV && cycles_answer(thread))) {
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
