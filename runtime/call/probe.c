/* This file is compiled to leave the vector registers alone, so it compares reals as integers. */
#include "call/probe.h"

LoggedResult logged_results[MOST_LOGGED_RESULTS];
size_t logged_result_count;

static uint64_t lane_of(const uint8_t *bytes, unsigned size) {
  uint64_t bits = 0;
  if (size == 8)
    __builtin_memcpy(&bits, bytes, 8);
  else if (size == 4)
    __builtin_memcpy(&bits, bytes, 4);
  else
    bits = bytes[0] | (size == 2 ? (unsigned)bytes[1] << 8 : 0);
  return bits;
}

/* A number that orders as the value does; 0 for a NaN. */
static uint64_t rank_of(uint64_t bits, unsigned size, uint32_t shape) {
  uint64_t sign = (uint64_t)1 << (8 * size - 1);
  if (!(shape & PROBE_REAL))
    return shape & PROBE_SIGNED ? bits ^ sign : bits;
  uint64_t infinity = size == 2 ? 0x7c00 : size == 4 ? 0x7f800000 : 0x7ffULL << 52;
  uint64_t magnitude = bits & ~sign;
  return magnitude > infinity ? 0 : bits & sign ? sign - magnitude : sign + magnitude;
}

__attribute__((used)) static void probe(void) {
  const CallState *state = call_state();
  // NOLINTNEXTLINE(clang-analyzer-core.FixedAddressDereference): the process maps it there
  uint32_t shape = state->shape;
  unsigned test = shape & PROBE_TEST_MASK;
  unsigned size = shape >> PROBE_BYTES_SHIFT & 255;
  uint8_t *flags = at_address(CALL_FLAGS + state->flag);
  if (test != PROBE_RESULT && flags[0] && flags[1] && (test != PROBE_ORDER || flags[2]))
    return;
  const uint8_t *lefts = shape & PROBE_IN_MEMORY ? state->left_address : state->left;
  for (size_t lane = 0; lane < shape >> PROBE_LANES_SHIFT; lane++) {
    uint64_t bits = shape & PROBE_WITH_ZERO
                        ? 0
                        : lane_of(lefts + (shape & PROBE_BROADCAST ? 0 : lane * size), size);
    if (test == PROBE_RESULT) {
      if (logged_result_count < MOST_LOGGED_RESULTS)
        logged_results[logged_result_count++] = (LoggedResult){state->flag, size, bits};
      continue;
    }
    uint64_t left = rank_of(bits, size, shape);
    uint64_t right = rank_of(lane_of(state->right + lane * size, size), size, shape);
    bool has_nan = shape & PROBE_REAL && (!left || !right);
    if (test == PROBE_UNORDERED)
      flags[has_nan] = 1;
    else if (!has_nan && test == PROBE_EQUALITY)
      flags[left == right] = 1;
    else if (!has_nan && (left != right || test == PROBE_ORDER))
      flags[left == right ? 2 : left > right] = 1;
  }
}

#ifdef __x86_64__
__asm__(".text\n"
        ".globl probe_entry\n"
        "probe_entry:\n"
        "  push %rax; lahf; seto %al; push %rax\n"
        "  .irp r, rcx, rdx, rsi, rdi, r8, r9, r10, r11, r11\n  push %\\r\n  .endr\n"
        "  call probe\n"
        "  .irp r, r11, r11, r10, r9, r8, rdi, rsi, rdx, rcx\n  pop %\\r\n  .endr\n"
        "  pop %rax; add $127, %al; sahf; pop %rax\n"
        "  ret\n");
#else
__asm__(".text\n"
        ".globl probe_entry\n"
        "probe_entry:\n"
        "  .irp r, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,17,18,30\n"
        "  str x\\r, [sp, #-16]!\n  .endr\n"
        "  mrs x0, nzcv\n  str x0, [sp, #-16]!\n"
        "  bl probe\n"
        "  ldr x0, [sp], #16\n  msr nzcv, x0\n"
        "  .irp r, 30,18,17,15,14,13,12,11,10,9,8,7,6,5,4,3,2,1,0\n"
        "  ldr x\\r, [sp], #16\n  .endr\n"
        "  ret\n");
#endif
