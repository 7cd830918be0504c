#include "runs/supervisor/tracee.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <unistd.h>

typedef struct user_regs_struct Registers;

#if defined(__x86_64__)
#define NUMBER orig_rax
#define RESULT rax
#define STACK rsp

static unsigned long long *argument_register(const Call *call, Registers *set, int argument) {
  unsigned long long *native[] = {&set->rdi, &set->rsi, &set->rdx, &set->r10, &set->r8, &set->r9};
  unsigned long long *narrow[] = {&set->rbx, &set->rcx, &set->rdx, &set->rsi, &set->rdi, &set->rbp};
  return (call->word_size == sizeof(long) ? native : narrow)[argument];
}

/* Unlike PTRACE_GETREGSET, these have one layout for 32-bit programs too. */
static bool move_registers(pid_t thread, Registers *set, bool to_thread) {
  return ptrace(to_thread ? PTRACE_SETREGS : PTRACE_GETREGS, thread, NULL, set) == 0;
}

static void set_number(pid_t thread, Registers *set, long number) {
  (void)thread;
  set->NUMBER = (unsigned long long)number;
}
#elif defined(__aarch64__)
#define NUMBER regs[8]
#define RESULT regs[0]
#define STACK sp

static unsigned long long *argument_register(const Call *call, Registers *set, int argument) {
  (void)call;
  return &set->regs[argument];
}

static bool move_registers(pid_t thread, Registers *set, bool to_thread) {
  return ptrace(to_thread ? PTRACE_SETREGSET : PTRACE_GETREGSET, thread, (long)NT_PRSTATUS,
                &(struct iovec){set, sizeof *set}) == 0;
}

static void set_number(pid_t thread, Registers *set, long number) {
  if (number != (long)set->NUMBER)
    ptrace(PTRACE_SETREGSET, thread, (long)NT_ARM_SYSTEM_CALL,
           &(struct iovec){&(int){(int)number}, sizeof(int)});
}
#else
#error "runs are supervised on x86-64 and AArch64 only"
#endif

enum { RED_ZONE = 128, WORD = sizeof(long), NO_CALL = -1 };

typedef struct Pending {
  Call call;
  struct Pending *next;
} Pending;

static Pending *pending; /* calls that will stop at their end */

static uint64_t as_word(const Call *call, uint64_t value) {
  return call->word_size == WORD ? value : (uint32_t)value;
}

bool call_read(Call *call, pid_t thread, unsigned word_size) {
  *call = (Call){.thread = thread, .word_size = word_size};
  if (!move_registers(thread, &call->registers, false))
    return false;
  call->number = (int)call->registers.NUMBER;
  call->free_stack = call->registers.STACK - RED_ZONE;
  for (int argument = 0; argument < ARGUMENT_COUNT; argument++)
    call->argument[argument] = as_word(call, *argument_register(call, &call->registers, argument));
  return true;
}

/* The kernel hides the memory and the folder of a program whose file may not be read. */
static void require_access(const Call *call) {
  Path link;
  snprintf(link, sizeof link, "/proc/%d/cwd", call->thread);
  if (readlink(link, &(char){0}, 1) < 0 && errno == EACCES)
    give_up(END_ERROR, "cannot isolate the run: it starts a program that you may execute but not "
                       "read, or one that changes its user");
}

/* Memory moves in aligned words, which never reach into an unmapped page. */
static bool peek(const Call *call, uint64_t address, char word[WORD]) {
  errno = 0;
  long value = ptrace(PTRACE_PEEKDATA, call->thread, address - (address % WORD), NULL);
  memcpy(word, &value, WORD);
  if (errno == 0)
    return true;
  require_access(call);
  return false;
}

/* Returns whether it came to a NUL if `is_text`, or else to `size`. */
static bool read_memory(const Call *call, uint64_t address, char *bytes, size_t size,
                        bool is_text) {
  char word[WORD];
  for (size_t index = 0; index < size; index++, address++) {
    if ((index == 0 || address % WORD == 0) && !peek(call, address, word))
      return false;
    bytes[index] = word[address % WORD];
    if (is_text && !bytes[index])
      return true;
  }
  return !is_text;
}

bool call_read_text(const Call *call, uint64_t address, Path text) {
  return read_memory(call, address, text, PATH_MAX, true);
}

bool call_read_bytes(const Call *call, uint64_t address, void *bytes, size_t size) {
  return read_memory(call, address, bytes, size, false);
}

bool call_read_word(const Call *call, uint64_t address, uint64_t *word) {
  *word = 0;
  return call_read_bytes(call, address, word, call->word_size);
}

bool call_write_bytes(const Call *call, uint64_t address, const void *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    size_t offset = (address + done) % WORD;
    size_t count = size - done < WORD - offset ? size - done : WORD - offset;
    long word = 0;
    if (count < WORD && !peek(call, address + done, (char *)&word))
      return false;
    memcpy((char *)&word + offset, (const char *)bytes + done, count);
    if (ptrace(PTRACE_POKEDATA, call->thread, address + done - offset, word) != 0)
      return false;
    done += count;
  }
  return true;
}

uint64_t call_lend_bytes(Call *call, const void *bytes, size_t size) {
  call->free_stack = (call->free_stack - size) / WORD * WORD;
  Registers alive;
  if (!call_write_bytes(call, call->free_stack, bytes, size) &&
      move_registers(call->thread, &alive, false))
    give_up(END_ERROR, "cannot isolate the run: the program's stack has no room for a path");
  return call->free_stack;
}

uint64_t call_lend_text(Call *call, const char *text) {
  return call_lend_bytes(call, text, strlen(text) + 1);
}

void call_set_argument(Call *call, int argument, uint64_t value) {
  call->argument[argument] = value;
  call->redirected = true;
}

void call_answer(Call *call, long result) {
  call->result = result;
  call->answered = true;
}

void call_resume(const Call *call) {
  Registers registers = call->registers;
  if (call->answered) {
    set_number(call->thread, &registers, NO_CALL);
    registers.RESULT = (unsigned long long)call->result;
  } else if (call->redirected) {
    set_number(call->thread, &registers, call->number);
    for (int argument = 0; argument < ARGUMENT_COUNT; argument++)
      *argument_register(call, &registers, argument) = call->argument[argument];
  }
  if (call->answered || call->redirected)
    move_registers(call->thread, &registers, true);
  bool stops_again = !call->answered && (call->redirected || call->finish);
  if (stops_again) {
    Pending *entry = malloc(sizeof *entry);
    require(entry, "trace", "the program");
    *entry = (Pending){*call, pending};
    pending = entry;
  }
  ptrace(stops_again ? PTRACE_SYSCALL : PTRACE_CONT, call->thread, NULL, NULL);
}

static Pending **find_pending(pid_t thread) {
  Pending **link = &pending;
  while (*link && (*link)->call.thread != thread)
    link = &(*link)->next;
  return link;
}

void call_end(pid_t thread) {
  Pending *entry = *find_pending(thread);
  Registers registers = {0};
  if (entry && move_registers(thread, &registers, false)) {
    Call *call = &entry->call;
    call->result = (long)registers.RESULT;
    if (call->finish)
      call->finish(call);
    for (int argument = 0; argument < ARGUMENT_COUNT; argument++)
      *argument_register(call, &registers, argument) =
          *argument_register(call, &call->registers, argument);
    registers.NUMBER = call->registers.NUMBER; /* for a call that a signal restarts */
    registers.RESULT = (unsigned long long)call->result;
    move_registers(thread, &registers, true);
  }
  call_forget(thread);
}

void call_forget(pid_t thread) {
  Pending **link = find_pending(thread);
  Pending *entry = *link;
  if (!entry)
    return;
  *link = entry->next;
  free(entry->call.finish_data);
  free(entry);
}
