/* The registers and memory of a thread that is stopped at a system call. */
#pragma once

#include "runs/supervisor/task.h"

#include <stdint.h>
#include <sys/types.h>
#include <sys/user.h>

enum { ARGUMENT_COUNT = 6 };

typedef struct {
  pid_t thread;
  struct user_regs_struct registers;
  long number;
  uint64_t argument[ARGUMENT_COUNT]; /* as the program passed them */
  uint64_t free_stack;               /* the stack below here is unused */
  bool redirected;
  bool answered;
} Call;

/* The AUDIT_ARCH_ value of the system calls that we understand. */
extern const uint32_t tracee_architecture;

/* False if the thread is gone. */
bool call_read(Call *call, pid_t thread);
bool call_read_text(const Call *call, uint64_t address, Path text);
bool call_write_bytes(const Call *call, uint64_t address, const void *bytes, size_t size);

void call_set_argument(Call *call, int argument, uint64_t value);
/* Lets the kernel see `path` as an argument. */
void call_redirect(Call *call, int argument, const char *path);
/* Skips the call and gives it this result, or minus an errno. */
void call_answer(Call *call, long result);

/* Lets the call go on. A redirected one stops again at its end, for call_restore. */
void call_resume(const Call *call);
/* Puts the arguments back, since compilers rely on their registers surviving a system call. */
void call_restore(pid_t thread);
/* Forgets the arguments of a call that has no end to return to. */
void call_forget(pid_t thread);
