/* A compiler's assembly, as lines that belong to functions and pieces of data. */
#pragma once

#include "abi/call.h"
#include "execute/roundings.h"
#include "variants/facts.h"

typedef struct Isa Isa;
typedef struct Block Block;

typedef enum {
  FLOW_ON,
  FLOW_BRANCH, /* under a condition */
  FLOW_JUMP,
  FLOW_CALL,
  FLOW_END
} Flow;

typedef enum { SETS_NOTHING, SETS_BY_INTEGERS, SETS_BY_REALS, SETS_OTHERWISE } FlagSetting;

/* What an instruction does, as far as the gate cares. */
typedef struct {
  Flow flow;
  FlagSetting sets;  /* the processor's flags */
  char condition[4]; /* on those flags, by which it branches or selects; or empty */
  bool is_ordering;  /* that condition tells less from greater */
  bool is_floating, is_fused;
  bool is_unobservable; /* a comparison that no probe can read */
  uint32_t comparison;  /* the shape of its probe, if it compares lanes; else 0 */
  uint32_t result;      /* the shape of a probe that logs what it rounds; or 0 */
  Roundings roundings;
  CallEnd forbidden;
} Meaning;

typedef enum {
  LINE_VERBATIM, /* `word` is any text that only the assembler needs */
  LINE_LABEL,
  LINE_INSTRUCTION,
  LINE_DATA
} LineKind;

typedef struct {
  LineKind kind;
  const char *word, *operands;
  Block *block;   /* or NULL */
  guint position; /* how many of its block's lines before it are no labels */
  Place place;
  Meaning meaning;
  bool prepares_failure;                          /* on the straight way to a failed assertion */
  bool is_branched_to, is_loop_head, is_in_table; /* of a label */
} AssemblyLine;

struct Block {
  const char *symbol;
  bool is_code, is_import, is_writable, is_zeroed, is_per_thread;
  bool is_global;  /* the linker knows its name */
  bool is_exposed; /* other files may name it, or its address is taken */
  guint64 size;    /* of an object; 0 for a compiler's constants and jump tables */
  guint length;    /* its lines that are no labels */
  GArray *lines;   /* of guint: indices into the assembly's */
  GPtrArray *uses; /* of Block, each once, in the order of its lines */
};

typedef struct {
  const Isa *isa;
  bool is_elf;
  GArray *lines;      /* of AssemblyLine */
  GPtrArray *blocks;  /* of Block */
  GHashTable *labels; /* a name -> 1 + the index of its line */
  GHashTable *named;  /* a symbol -> its Block, imports too */
  char *text;
} Assembly;

/* Takes `text`. Its file names are relative to `directory`. */
Assembly *assembly_parse(char *text, const Isa *isa, const char *directory);
void assembly_free(Assembly *assembly);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Assembly, assembly_free)

static inline AssemblyLine *assembly_line(const Assembly *assembly, guint index) {
  return &g_array_index(assembly->lines, AssemblyLine, index);
}
/* NULL if there is no such label. */
AssemblyLine *assembly_label(const Assembly *assembly, const char *name);
Block *assembly_add_block(Assembly *assembly, const char *symbol);
