#include "call/invoke.h"

#include "call/inputs.h"
#include "call/memory.h"
#include "call/probe.h"
#include "call/redzones.h"

#include <errno.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { VECTOR_BYTES = 64, VECTORS = 8, INTEGERS = 10, SPARE_STACK_BYTES = 1 << 17 };

/* The assembly below knows these offsets. */
typedef struct {
  uint8_t vectors[VECTORS][VECTOR_BYTES];
  uint64_t integers[INTEGERS];         /* 512 */
  uint64_t entry, stack, vector_bytes; /* 592 */
} Registers;

void call_with(Registers *registers);

#ifdef __x86_64__
#define OWN_ARCH AUDIT_ARCH_X86_64
/* A function that overruns its stack may return with any register changed. */
__asm__(".macro vectors move, name, to\n"
        "  .irp n, 0,1,2,3,4,5,6,7\n"
        "  .if \\to\n  \\move \\n*64(%rbx), %\\name\\()\\n\n"
        "  .else\n  \\move %\\name\\()\\n, \\n*64(%rbx)\n  .endif\n"
        "  .endr\n"
        ".endm\n"
        ".macro any_vectors to\n"
        "  cmpq $32, 608(%rbx); ja 2f; je 1f\n"
        "  vectors movups, xmm, \\to\n  jmp 3f\n"
        "1:vectors vmovups, ymm, \\to\n  jmp 3f\n"
        "2:vectors vmovups, zmm, \\to\n"
        "3:\n"
        ".endm\n"
        ".lcomm own_stack, 8\n"
        ".text\n"
        "call_with:\n"
        "  .irp r, rbx, rbp, r12, r13, r14, r15, rdi\n  push %\\r\n  .endr\n"
        "  mov %rsp, own_stack(%rip); mov %rdi, %rbx\n"
        "  movl $0x1f80, -4(%rsp); ldmxcsr -4(%rsp); fninit\n"
        "  any_vectors 1\n"
        "  mov 512(%rbx), %rdi; mov 520(%rbx), %rsi; mov 528(%rbx), %rdx; mov 536(%rbx), %rcx\n"
        "  mov 544(%rbx), %r8; mov 552(%rbx), %r9; mov 584(%rbx), %rax; mov 600(%rbx), %rsp\n"
        "  call *592(%rbx)\n"
        "  mov own_stack(%rip), %rsp; pop %rbx; cld\n"
        "  mov %rax, 512(%rbx); mov %rdx, 520(%rbx)\n"
        "  any_vectors 0\n"
        "  movl $0x1f80, -4(%rsp); ldmxcsr -4(%rsp)\n"
        "  .irp r, r15, r14, r13, r12, rbp, rbx\n  pop %\\r\n  .endr\n"
        "  ret\n");

static bool is_trap(const void *instruction) {
  return memcmp(instruction, "\x0f\x0b", 2) == 0 || memcmp(instruction, "\x67\x0f\xb9", 3) == 0;
}
#else
#define OWN_ARCH AUDIT_ARCH_AARCH64
#define KEPT "x19,x20,x21,x22,x23,x24,x25,x26,x27,x28,x29,x30,d8,d9,d10,d11,d12,d13,d14,d15,x0"
#define KEPT_BACKWARDS                                                                             \
  "d15,d14,d13,d12,d11,d10,d9,d8,x30,x29,x28,x27,x26,x25,x24,x23,x22,x21,x20,x19"
__asm__(".lcomm own_stack, 8\n"
        ".text\n"
        "call_with:\n"
        "  .irp r, " KEPT "\n  str \\r, [sp, #-16]!\n  .endr\n"
        "  mov x19, x0\n  adrp x9, own_stack\n  add x9, x9, :lo12:own_stack\n"
        "  mov x10, sp\n  str x10, [x9]\n  msr fpcr, xzr\n"
        "  .irp n, 0,1,2,3,4,5,6,7\n  ldr q\\n, [x19, #\\n*64]\n  .endr\n"
        "  .irp n, 0,1,2,3,4,5,6,7,8\n  ldr x\\n, [x19, #512+\\n*8]\n  .endr\n"
        "  ldr x9, [x19, #600]\n  mov sp, x9\n  ldr x9, [x19, #592]\n  blr x9\n"
        "  adrp x9, own_stack\n  add x9, x9, :lo12:own_stack\n  ldr x9, [x9]\n  mov sp, x9\n"
        "  ldr x19, [sp], #16\n  str x0, [x19, #512]\n  str x1, [x19, #520]\n  msr fpcr, xzr\n"
        "  .irp n, 0,1,2,3\n  str q\\n, [x19, #\\n*64]\n  .endr\n"
        "  .irp r, " KEPT_BACKWARDS "\n  ldr \\r, [sp], #16\n  .endr\n"
        "  ret\n");

static bool is_trap(const void *instruction) {
  (void)instruction;
  return false; /* `brk` raises SIGTRAP */
}
#endif

static sigjmp_buf way_out;
static volatile bool is_calling;

void invoke_stop(CallEnd end) {
  siglongjmp(way_out, (int)end);
}

static void on_signal(int number, siginfo_t *info, void *context) {
  (void)context;
  if (!is_calling)
    _exit(2);
  const CallState *state = call_state();
  CallEnd end = END_TRAP;
  if (number == SIGSEGV || number == SIGBUS)
    end = memory_provide((uint64_t)info->si_addr);
  else if (number == SIGSYS)
    end = END_SYSTEM_CALL;
  else if (state->steps < 0)
    end = END_STEPS;
  else if (state->stop)
    end = state->stop;
  else if (number == SIGILL && !is_trap(info->si_addr))
    end = END_PROCESSOR;
  if (end)
    invoke_stop(end);
}

#define LOAD(member) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member))
#define SKIP_UNLESS(value, count) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, count)
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define DENY BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP)
#define ALLOW_CALL(name) SKIP_UNLESS(SYS_##name, 1), ALLOW
#define ALLOW_CALL_IF(name, argument, value)                                                       \
  SKIP_UNLESS(SYS_##name, 4), LOAD(args[argument]), SKIP_UNLESS(value, 1), ALLOW, DENY

/* The image has no instruction that calls the system, and reaches no routine that does. This is for
 * code that jumps astray. An emulator refuses the filter, as it makes system calls of its own. */
static bool filter_system_calls(void) {
  struct sock_filter rules[] = {LOAD(arch),
                                BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, OWN_ARCH, 1, 0),
                                DENY,
                                LOAD(nr),
                                ALLOW_CALL(rt_sigreturn),
                                ALLOW_CALL(munmap),
                                ALLOW_CALL(exit_group),
                                ALLOW_CALL_IF(mmap, 4, UINT32_MAX),
                                ALLOW_CALL_IF(write, 0, STDOUT_FILENO),
                                DENY};
  struct sock_fprog program = {COUNT_OF(rules), rules};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0 ||
          (OWN_ARCH == AUDIT_ARCH_AARCH64 && errno == EINVAL));
}

bool invoke_prepare(void) {
  static _Alignas(VECTOR_BYTES) uint8_t signal_stack[SPARE_STACK_BYTES];
  static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGFPE, SIGSYS};
  struct sigaction action = {.sa_sigaction = on_signal,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
  sigset_t none;
  bool works = sigemptyset(&none) == 0 && sigprocmask(SIG_SETMASK, &none, NULL) == 0 &&
               sigaltstack(&(stack_t){signal_stack, 0, sizeof signal_stack}, NULL) == 0;
  for (size_t i = 0; i < COUNT_OF(signals); i++)
    works &= sigaction(signals[i], &action, NULL) == 0;
  return works && filter_system_calls();
}

static uint8_t *place_of(Registers *registers, const CallMove *move) {
  return move->place == PLACE_INTEGER  ? (uint8_t *)&registers->integers[move->index]
         : move->place == PLACE_VECTOR ? registers->vectors[move->index]
                                       : at_address(registers->stack + move->index);
}

static void pass(Registers *registers, const CallMove *move) {
  uint64_t address = region_address(move->region) + move->offset;
  const uint8_t *from = at_address(address);
  uint8_t *to = place_of(registers, move);
  if (move->by_address) {
    memcpy(to, &address, sizeof address);
    return;
  }
  /* Callers widen small integers. */
  if (move->place == PLACE_INTEGER)
    memset(to, move->is_signed && (int8_t)from[move->size - 1] < 0 ? -1 : 0, sizeof address);
  memcpy(to, from, move->size);
}

static void call(const Input *input) {
  static _Alignas(VECTOR_BYTES) Registers registers;
  const Order *order = input->order;
  memset(&registers, input->poison, sizeof registers);
  registers.entry = order->head->entry;
  registers.stack = region_address(REGION_STACK) - CALL_STACK_ARGUMENTS;
  registers.vector_bytes = order->head->vector_bytes;
  const CallMove *end = order->moves + order->head->moves;
  for (const CallMove *move = order->moves; move < end; move++)
    if (move->region == REGION_ARGUMENTS || move->by_address)
      pass(&registers, move);
  call_with(&registers);
  for (const CallMove *move = order->moves; move < end; move++)
    if (move->region == REGION_RESULT && !move->by_address)
      memcpy(at_address(region_address(REGION_RESULT) + move->offset), place_of(&registers, move),
             move->size);
}

CallEnd invoke(const Input *input, unsigned most_pages, int64_t *steps) {
  static _Alignas(VECTOR_BYTES) uint8_t probe_stack[CALL_PAGE];
  CallState *state = call_state();
  *state = (CallState){.steps = *steps,
                       .probe = (uint64_t)probe_entry,
                       .probe_stack = (uint64_t)(probe_stack + sizeof probe_stack)};
  logged_result_count = 0;
  errno = 0;
  memory_start(input, most_pages);
  int end = sigsetjmp(way_out, 0);
  is_calling = !end;
  if (!end)
    call(input);
  is_calling = false;
  if (end)
    redzones_reset();
  *steps -= state->steps;
  return (CallEnd)end;
}
