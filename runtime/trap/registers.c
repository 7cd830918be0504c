/* Finds an instruction's result by what has changed in the registers, so nothing is decoded. */
#include "trap/trap.h"

#include <cpuid.h>
#include <signal.h>
#include <stddef.h>

/* The parts of the saved state that hold vectors, by their numbers for XSAVE. */
static const struct {
  unsigned number, parts;
} components[] = {{1, 16 * 2}, {2, 16 * 2}, {6, 16 * 4}, {7, 16 * 8}};
enum { COMPONENTS = sizeof components / sizeof *components };
enum { XMM_OFFSET = 160, MAGIC_OFFSET = 464, HEADER_OFFSET = 512, XSAVE_LEAF = 0xD };

/* Null if it is all zeros, or if the processor has none. */
static uint64_t *component_in(const ucontext_t *context, unsigned index) {
  static unsigned offsets[COMPONENTS]; /* asking is slow in a virtual machine */
  char *state = (char *)context->uc_mcontext.fpregs;
  if (index == 0)
    return (uint64_t *)(state + XMM_OFFSET);
  unsigned number = components[index].number;
  // NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): a signal's context has a state
  if (*(uint32_t *)(state + MAGIC_OFFSET) != FP_XSTATE_MAGIC1 ||
      !(*(uint64_t *)(state + HEADER_OFFSET) >> number & 1))
    return NULL;
  unsigned unused;
  if (!offsets[index])
    __cpuid_count(XSAVE_LEAF, number, unused, offsets[index], unused, unused);
  return (uint64_t *)(state + offsets[index]);
}

void bmoa_registers_read(Registers *registers, const ucontext_t *context) {
  uint64_t *copy = registers->parts;
  for (unsigned i = 0; i < COMPONENTS; i++) {
    const uint64_t *parts = component_in(context, i);
    for (unsigned part = 0; part < components[i].parts; part++)
      *copy++ = parts ? parts[part] : 0;
  }
}

typedef struct {
  uint64_t sign, infinity, nan, one;
  uint64_t large; /* so that its square is finite, and its reciprocal is lost in a sum */
  unsigned tag_shift;
} Format;

static const Format doubles = {1ULL << 63,     0x7FFULL << 52, 0x7FF8ULL << 48,
                               0x3FFULL << 52, 0x5F3ULL << 52, BMOA_TAG_SHIFT_IN_DOUBLE};
static const Format floats = {1U << 31, 0xFFU << 23, 0x7FCU << 20, 0x7FU << 23, 0xBBU << 23, 0};

static bool treat(uint64_t *number, uint64_t before, const Format *format, Treatment treatment) {
  uint64_t sign = *number & format->sign;
  if (*number == before ||
      *number - sign != (treatment.infinities ? format->infinity : format->nan))
    return false;
  if (treatment.tag && !treatment.keeps)
    *number = treatment.infinities ? sign | format->large : format->one;
  else if (!treatment.infinities)
    *number |= (uint64_t)treatment.tag << format->tag_shift;
  return true;
}

static bool treat_part(uint64_t *part, uint64_t before, Treatment treatment) {
  if (treat(part, before, &doubles, treatment))
    return true;
  uint64_t low = (uint32_t)*part;
  uint64_t high = *part >> 32;
  bool found = treat(&low, (uint32_t)before, &floats, treatment);
  found |= treat(&high, before >> 32, &floats, treatment);
  *part = high << 32 | low;
  return found;
}

bool bmoa_registers_treat(ucontext_t *context, const Registers *before, Treatment treatment) {
  bool found = false;
  for (unsigned i = 0, first = 0; i < COMPONENTS; first += components[i++].parts) {
    uint64_t *parts = component_in(context, i);
    for (unsigned part = 0; parts && part < components[i].parts; part++)
      found |= treat_part(&parts[part], before ? before->parts[first + part] : 0, treatment);
  }
  return found;
}
