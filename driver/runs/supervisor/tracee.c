#include "runs/supervisor/tracee.h"

#include <elf.h>
#include <errno.h>
#include <linux/audit.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#if defined(__x86_64__)
const uint32_t tracee_architecture = AUDIT_ARCH_X86_64;
#define NUMBER orig_rax
#define RESULT rax
#define STACK rsp
#define ARGUMENTS(R) {&(R)->rdi, &(R)->rsi, &(R)->rdx, &(R)->r10, &(R)->r8, &(R)->r9}
#elif defined(__aarch64__)
const uint32_t tracee_architecture = AUDIT_ARCH_AARCH64;
#define NUMBER regs[8]
#define RESULT regs[0]
#define STACK sp
#define ARGUMENTS(R)                                                                               \
  {(R)->regs, (R)->regs + 1, (R)->regs + 2, (R)->regs + 3, (R)->regs + 4, (R)->regs + 5}
#else
#error "runs are supervised on x86-64 and AArch64 only"
#endif

enum { RED_ZONE = 128, WORD = sizeof(long) };

typedef struct Pending {
  Call call;
  struct Pending *next;
} Pending;

static Pending *pending; /* redirected calls that have not returned */

static unsigned long long *argument_register(struct user_regs_struct *registers, int argument) {
  unsigned long long *all[] = ARGUMENTS(registers);
  return all[argument];
}

static bool move_registers(int request, pid_t thread, const struct user_regs_struct *registers) {
  struct iovec place = {(void *)registers, sizeof *registers};
  return ptrace(request, thread, (long)NT_PRSTATUS, &place) == 0;
}

bool call_read(Call *call, pid_t thread) {
  *call = (Call){.thread = thread};
  if (!move_registers(PTRACE_GETREGSET, thread, &call->registers))
    return false;
  call->number = (long)call->registers.NUMBER;
  call->free_stack = call->registers.STACK - RED_ZONE;
  for (int argument = 0; argument < ARGUMENT_COUNT; argument++)
    call->argument[argument] = *argument_register(&call->registers, argument);
  return true;
}

/* Memory moves in aligned words, which never reach into an unmapped page. */
static bool read_word(const Call *call, uint64_t address, char word[WORD]) {
  errno = 0;
  long value = ptrace(PTRACE_PEEKDATA, call->thread, address - (address % WORD), NULL);
  memcpy(word, &value, WORD);
  return errno == 0;
}

bool call_read_text(const Call *call, uint64_t address, Path text) {
  char word[WORD];
  for (size_t index = 0; index < PATH_MAX; index++, address++) {
    if ((index == 0 || address % WORD == 0) && !read_word(call, address, word))
      return false;
    text[index] = word[address % WORD];
    if (!text[index])
      return true;
  }
  return false;
}

bool call_write_bytes(const Call *call, uint64_t address, const void *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    size_t offset = (address + done) % WORD;
    size_t count = size - done < WORD - offset ? size - done : WORD - offset;
    long word = 0;
    if (count < WORD && !read_word(call, address + done, (char *)&word))
      return false;
    memcpy((char *)&word + offset, (const char *)bytes + done, count);
    if (ptrace(PTRACE_POKEDATA, call->thread, address + done - offset, word) != 0)
      return false;
    done += count;
  }
  return true;
}

void call_set_argument(Call *call, int argument, uint64_t value) {
  *argument_register(&call->registers, argument) = value;
  call->redirected = true;
}

void call_redirect(Call *call, int argument, const char *path) {
  size_t size = strlen(path) + 1;
  call->free_stack -= size;
  if (!call_write_bytes(call, call->free_stack, path, size) && errno != ESRCH)
    give_up(END_UNTRACEABLE, "the program's stack has no room for a path");
  call_set_argument(call, argument, call->free_stack);
}

void call_answer(Call *call, long result) {
  for (int argument = 0; argument < ARGUMENT_COUNT; argument++)
    *argument_register(&call->registers, argument) = call->argument[argument];
#if defined(__aarch64__)
  ptrace(PTRACE_SETREGSET, call->thread, (long)NT_ARM_SYSTEM_CALL,
         &(struct iovec){&(int){-1}, sizeof(int)});
#else
  call->registers.NUMBER = -1ULL;
#endif
  call->registers.RESULT = (unsigned long long)result;
  call->answered = true;
}

void call_resume(const Call *call) {
  if (call->redirected || call->answered)
    move_registers(PTRACE_SETREGSET, call->thread, &call->registers);
  bool stops_again = call->redirected && !call->answered;
  if (stops_again) {
    Pending *entry = malloc(sizeof *entry);
    require(entry, "trace", "the program");
    *entry = (Pending){*call, pending};
    pending = entry;
  }
  ptrace(stops_again ? PTRACE_SYSCALL : PTRACE_CONT, call->thread, NULL, NULL);
}

static Pending *take_pending(pid_t thread) {
  Pending **link = &pending;
  while (*link && (*link)->call.thread != thread)
    link = &(*link)->next;
  Pending *found = *link;
  if (found)
    *link = found->next;
  return found;
}

void call_restore(pid_t thread) {
  Pending *entry = take_pending(thread);
  struct user_regs_struct registers = {0};
  if (entry && move_registers(PTRACE_GETREGSET, thread, &registers)) {
    unsigned long long result = registers.RESULT;
    for (int argument = 0; argument < ARGUMENT_COUNT; argument++)
      *argument_register(&registers, argument) = entry->call.argument[argument];
    registers.RESULT = result;
    move_registers(PTRACE_SETREGSET, thread, &registers);
  }
  free(entry);
}

void call_forget(pid_t thread) {
  free(take_pending(thread));
}
