/* What differs between processors when assembly is read and instrumented. Whatever an `emit` writes
 * keeps all registers, the flags and the stack as they are. */
#pragma once

#include "execute/assembly.h"

/* The constants that a function holds in its instructions. */
typedef struct {
  GArray *reals;    /* of double */
  GArray *integers; /* of gint64: those that it compares with */
  GArray *words;    /* of guint64: every long one */
  guint64 built;    /* the one that a run of instructions is putting together */
} Immediates;

struct Isa {
  const char *processor, *comment;
  Meaning (*meaning_of)(const char *mnemonic, const char *operands);
  /* Whether the word at `at` in an instruction's operands is a symbol. */
  bool (*is_symbol)(const AssemblyLine *line, const char *at);
  void (*read_immediates)(const AssemblyLine *line, Immediates *immediates);

  void (*emit_flag)(GString *out, uint32_t flag);
  /* Before `line`: sets `flag` if its condition holds, and the next flag if not. */
  void (*emit_condition)(GString *out, const AssemblyLine *line, uint32_t flag);
  /* Around the comparison `line`, which it writes too: sets `flag` on a tie. */
  void (*emit_tie)(GString *out, const AssemblyLine *line, uint32_t flag);
  /* Hands the probe the operands of `line`, or for a PROBE_RESULT its result. */
  void (*emit_probe)(GString *out, const AssemblyLine *line, uint32_t shape, uint32_t flag);
  void (*emit_steps)(GString *out, unsigned steps);
  void (*emit_stop)(GString *out, CallEnd end);
  void (*emit_import)(GString *out, uint32_t index);
};

extern const Isa isa_x86_64, isa_aarch64;

/* `words` has a space before and after each. */
bool is_among(const char *word, const char *words);
/* Split at the commas outside of brackets. */
GStrv operands_of(const char *operands);
uint32_t probe_shape(unsigned test, unsigned lane_bytes, unsigned lanes);
/* Adds bits that may be a float or a double. */
void immediates_add_word(Immediates *immediates, guint64 bits, bool is_wide);

/* Symbols that the linker sets. Code adds them to the numbers of its file's flags and imports, and
 * to the addresses that follow from those. */
#define FIRST_FLAG "bmoa.flag"
#define FIRST_COMPARED "bmoa.compared"
#define FIRST_IMPORT "bmoa.import"
#define FIRST_SLOT "bmoa.slot"

#define STATE_AT(member) ((unsigned)(CALL_STATE + offsetof(CallState, member)))
