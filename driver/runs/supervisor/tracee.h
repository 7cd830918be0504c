/* The registers and memory of a thread that is stopped at a system call. */
#pragma once

#include "runs/supervisor/report.h"

#include <stdint.h>
#include <sys/types.h>
#include <sys/user.h>

enum { ARGUMENT_COUNT = 6 };

typedef struct Call {
  pid_t thread;
  unsigned word_size;                /* of its pointers */
  struct user_regs_struct registers; /* as the program left them */
  long number;
  uint64_t argument[ARGUMENT_COUNT]; /* as the kernel is to see them */
  uint64_t free_stack;               /* the stack below here is unused */
  bool redirected;
  bool answered;
  long result;
  void (*finish)(struct Call *); /* or NULL; called when the kernel has given `result` */
  void *finish_data;             /* freed after that */
} Call;

/* False if the thread is gone. */
bool call_read(Call *call, pid_t thread, unsigned word_size);
/* These are false for a bad address. */
bool call_read_text(const Call *call, uint64_t address, Path text);
bool call_read_bytes(const Call *call, uint64_t address, void *bytes, size_t size);
bool call_read_word(const Call *call, uint64_t address, uint64_t *word);
bool call_write_bytes(const Call *call, uint64_t address, const void *bytes, size_t size);
/* Puts bytes below the thread's stack for the time of the call, and returns their address. */
uint64_t call_lend_bytes(Call *call, const void *bytes, size_t size);
uint64_t call_lend_text(Call *call, const char *text);

void call_set_argument(Call *call, int argument, uint64_t value);
/* Skips the call and gives it this result, or minus an errno. */
void call_answer(Call *call, long result);

/* Lets the call go on. One that is redirected or has a `finish` stops again, for call_end. */
void call_resume(const Call *call);
/* Also puts the arguments back, since compilers rely on their registers surviving a call. */
void call_end(pid_t thread);
/* Forgets a call that has no end to return to. */
void call_forget(pid_t thread);
