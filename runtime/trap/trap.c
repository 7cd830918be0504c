/* Traps each SSE or AVX instruction that makes a NaN or an infinity, lets it run alone, and then
 * tags or replaces its result. A call of libm counts as one instruction, since libm may raise the
 * exception with one number and return another. */
#include "trap/trap.h"

#include "abi/abi.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Bits of MXCSR and of RFLAGS. */
enum { MASK_INVALID = 1 << 7, MASK_ZERO_DIVIDE = 1 << 9, MASK_OVERFLOW = 1 << 10 };
enum { SINGLE_STEP = 1 << 8 };
/* Each comparison with a NaN traps too. After this many traps, a process runs on undisturbed. */
enum { MAX_TRAPS = 20000 };

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's other name */
int __sigaction(int number, const struct sigaction *action, struct sigaction *old);

static unsigned masks; /* of the exceptions that trap; 0 if none does */
static const char *spared;
static unsigned traps;

/* Between a trap and the end of its instruction or call. */
static _Thread_local struct {
  uintptr_t instruction, return_address;
  Registers before;
  Stack stack;
} pending;

__attribute__((visibility("hidden"))) void bmoa_after_libm(void);
__asm__(".pushsection .text\nbmoa_after_libm:\n\tint3\n.popsection");

static void on_exception(int number, siginfo_t *cause, void *data) {
  ucontext_t *context = data;
  greg_t *registers = context->uc_mcontext.gregs;
  unsigned *control = &context->uc_mcontext.fpregs->mxcsr;
  if (cause->si_code == FPE_INTDIV || (*control & masks) == masks) { /* the program's own */
    __sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    return;
  }
  *control |= masks;
  /* In a call that is pending, libm may have restored the masks that it found. */
  if (pending.stack.return_from_libm)
    return;
  unsigned count = __atomic_add_fetch(&traps, 1, __ATOMIC_RELAXED);
  if (count == MAX_TRAPS)
    bmoa_sites_append(BMOA_TRAP_GAVE_UP "\n");
  if (count >= MAX_TRAPS)
    return;
  pending.instruction = (uintptr_t)registers[REG_RIP];
  if (bmoa_is_in_libm(pending.instruction))
    bmoa_stack_read(&pending.stack, pending.instruction, pending.instruction);
  uintptr_t *way_back = pending.stack.return_from_libm;
  if (way_back) {
    pending.return_address = *way_back;
    *way_back = (uintptr_t)bmoa_after_libm;
  } else {
    bmoa_registers_read(&pending.before, context);
    registers[REG_EFL] |= SINGLE_STEP;
  }
}

static bool is_spared(uint32_t tag) {
  char entry[sizeof ",4294967295,"];
  (void)snprintf(entry, sizeof entry, ",%u,", tag);
  return !spared || strstr(spared, entry);
}

static void on_result(int number, siginfo_t *cause, void *data) {
  (void)number;
  (void)cause;
  int program_errno = errno;
  ucontext_t *context = data;
  greg_t *registers = context->uc_mcontext.gregs;
  bool was_call = pending.stack.return_from_libm;
  const Registers *before = was_call ? NULL : &pending.before;
  Treatment treatment = {.infinities = masks != MASK_INVALID};
  if (bmoa_registers_treat(context, before, treatment)) {
    if (!was_call)
      bmoa_stack_read(&pending.stack, (uintptr_t)registers[REG_RIP], pending.instruction);
    treatment.tag = bmoa_site_tag(&pending.stack);
    treatment.keeps = is_spared(treatment.tag);
    bmoa_registers_treat(context, before, treatment);
  }
  if (was_call)
    registers[REG_RIP] = (greg_t)pending.return_address;
  pending.stack.return_from_libm = NULL;
  registers[REG_EFL] &= ~SINGLE_STEP;
  context->uc_mcontext.fpregs->mxcsr &= ~masks;
  errno = program_errno;
}

/* gfortran's runtime and test frameworks would take the signals for themselves. */
static bool is_ours(int number) {
  return masks && (number == SIGFPE || number == SIGTRAP);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
__attribute__((weak)) int sigaction(int number, const struct sigaction *action,
                                    struct sigaction *old) {
  return __sigaction(number, is_ours(number) ? NULL : action, old);
}

__attribute__((weak)) sighandler_t signal(int number, sighandler_t handler) {
  return is_ours(number) ? SIG_DFL : ssignal(number, handler);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* Threads inherit the unmasked exceptions from the one that starts them. */
__attribute__((constructor(101))) static void start(void) {
  const char *kind = getenv(BMOA_ENV_TRAP);
  const char *directory = getenv(BMOA_ENV_OUTPUT_DIR);
  if (!kind || !directory)
    return;
  masks = strcmp(kind, BMOA_TRAP_NAN) == 0 ? MASK_INVALID : MASK_ZERO_DIVIDE | MASK_OVERFLOW;
  spared = getenv(BMOA_ENV_TRAP_SPARED);
  bmoa_sites_start(directory);
  __sigaction(SIGFPE, &(struct sigaction){.sa_sigaction = on_exception, .sa_flags = SA_SIGINFO},
              NULL);
  __sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_result, .sa_flags = SA_SIGINFO},
              NULL);
  unsigned control = 0;
  __asm__ volatile("stmxcsr %0" : "=m"(control));
  control &= ~masks;
  __asm__ volatile("ldmxcsr %0" : : "m"(control));
}
