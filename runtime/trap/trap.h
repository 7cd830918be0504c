/* The parts of the trap. They run in signal handlers. */
#pragma once

#include "abi/trap.h"

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

#pragma GCC visibility push(hidden)

enum { MAX_FRAMES = 16 };

/* The interrupted instruction, then the calls that led to it. */
typedef struct {
  unsigned count;
  uintptr_t addresses[MAX_FRAMES];
  /* If the instruction is libm's, where the address lies by which libm returns; or null. */
  uintptr_t *return_from_libm;
} Stack;

void bmoa_sites_start(const char *directory);
bool bmoa_sites_append(const char *line);
bool bmoa_is_in_libm(uintptr_t address);
/* `interrupted` is the handler's program counter, and `instruction` stands in its place. */
void bmoa_stack_read(Stack *stack, uintptr_t interrupted, uintptr_t instruction);
/* Lists the site if it is new. The tag is the same in every process and run. */
uint32_t bmoa_site_tag(const Stack *stack);

/* All vector registers, in parts of 64 bits. */
typedef struct {
  uint64_t parts[32 * 8];
} Registers;

void bmoa_registers_read(Registers *registers, const ucontext_t *context);

/* What is to become of the NaNs without a tag, or of the infinities. */
typedef struct {
  bool infinities;
  bool keeps; /* a NaN then gets `tag` */
  uint32_t tag;
} Treatment;

/* Treats those that were not there `before`, which may be null. Returns whether there are any. With
 * no tag it only looks. */
bool bmoa_registers_treat(ucontext_t *context, const Registers *before, Treatment treatment);

#pragma GCC visibility pop
