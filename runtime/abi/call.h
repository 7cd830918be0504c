/* What the driver, an instrumented image and bmoa-call agree on. Both processors are little-endian
 * and have 64-bit pointers, so orders are these structs as they lie in memory.
 *
 * An orders file is a CallProgram, its CallTables and CallImports, and then for each function a
 * CallOrder followed by its arrays in the order of their counts. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Inputs are a pure function of a layout, a list of constants and a number. Whoever changes that
 * function must raise this, since snapshots hold only the numbers. */
enum { CALL_GENERATOR = 1 };

/* Fixed addresses, which instrumented code holds as numbers. */
enum {
  CALL_STATE = 0x0e000000,    /* a CallState */
  CALL_SLOTS = 0x0e001000,    /* the address of each imported function */
  CALL_FLAGS = 0x0e100000,    /* a byte for each thing that inputs should make happen */
  CALL_COMPARED = 0x0e400000, /* 8 bytes for each flag: an operand of its comparison */
  CALL_MOST_FLAGS = 0x300000,
  CALL_IMAGE = 0x10000000
};

typedef struct {
  uint8_t left[64], right[64]; /* a probe's operands */
  const uint8_t *left_address; /* with PROBE_IN_MEMORY */
  int64_t steps;               /* that are left */
  uint64_t saved, saved_stack, probe_stack, probe;
  uint32_t flag, shape; /* of a probe */
  uint32_t stop;        /* a CallEnd */
  uint32_t import;      /* the last one that was called */
} CallState;

/* A probe's shape is the sum of a test, modifiers, and its lanes' bytes and number. */
enum {
  PROBE_ORDER,     /* sets one of three flags: less, greater, equal */
  PROBE_EXTREMUM,  /* two: less, greater */
  PROBE_EQUALITY,  /* two: different, equal */
  PROBE_UNORDERED, /* two: numbers, NaN */
  PROBE_RESULT,    /* logs `left` */
  PROBE_TEST_MASK = 7,
  PROBE_REAL = 1 << 3,
  PROBE_SIGNED = 1 << 4,
  PROBE_IN_MEMORY = 1 << 5,
  PROBE_BROADCAST = 1 << 6,
  PROBE_WITH_ZERO = 1 << 7, /* in place of `left` */
  PROBE_BYTES_SHIFT = 8,
  PROBE_LANES_SHIFT = 16
};

typedef enum {
  END_RETURNED,
  END_FAULT,
  END_STEPS,
  END_MEMORY,
  END_TRAP,
  END_SYSTEM_CALL,
  END_FOREIGN_CODE, /* thread-local storage, or instructions written as bytes */
  END_IMPORT,
  END_PROCESSOR,
  END_UNSTABLE,
  END_NOT_IN_PLACE,
  END_KINDS
} CallEnd;

typedef enum {
  KIND_REAL,
  KIND_INTEGER, /* data, such as a pixel */
  KIND_COUNT,   /* an integer on its own, which may be a size or a mode */
  KIND_STRIDE,
  KIND_BOOL,
  KIND_POINTER,
  KIND_END,    /* points a count of elements into its target */
  KIND_UNTYPED /* four bytes behind a void pointer */
} CallKind;

/* `count` values, `stride` bytes apart. */
typedef struct {
  uint32_t offset, count, stride;
  uint16_t target; /* the region that a pointer leads to; 0 for NULL */
  uint8_t kind, size;
} CallField;

enum { REGION_ARGUMENTS, REGION_RESULT, REGION_HEAP, REGION_STACK, REGION_FIRST_FREE };
enum { CALL_MOST_REGIONS = 256, CALL_PAGE = 4096 };

/* An endless array of elements of `size` bytes, or one global variable. */
typedef struct {
  uint32_t first_field, fields, size;
  uint32_t table; /* 1 + the index of a global variable, or 0 */
  uint32_t may_overlap;
} CallRegion;

typedef enum { PLACE_INTEGER, PLACE_VECTOR, PLACE_STACK } CallPlace;
enum { CALL_STACK_ARGUMENTS = 2048, CALL_INDIRECT_RESULT = 8 /* x8 */ };

/* Between the region of the arguments or the result, and a register or the stack. */
typedef struct {
  uint32_t region, offset, size;
  uint32_t place, index;
  uint32_t by_address, is_signed;
} CallMove;

/* An object of the file. It lies far from all others, so that reading past its end shows. */
typedef struct {
  uint64_t address, size;
  uint64_t contents; /* their address; 0 for zeros */
  uint64_t import;   /* 1 + its index, if another file defines it */
} CallTable;

enum { CALL_LONGEST_IMPORT = 56 };
typedef struct {
  uint64_t slot; /* receives the function's address; 0 for data */
  char name[CALL_LONGEST_IMPORT];
} CallImport;

typedef struct {
  uint64_t tables, imports, orders;
} CallProgram;

typedef enum {
  TASK_CHOOSE,   /* finds inputs, and prints their outcomes and the flags that they miss */
  TASK_REPEAT,   /* the same for the given inputs, with wider limits, and their parity */
  TASK_RECOVER,  /* prints the old values that a difference of parities tells */
  TASK_DESCRIBE, /* prints one input, all that it changes, its results and the flags that it sets */
  TASK_DESCRIBE_IN_PLACE, /* the same, with its two equal arrays as one */
  TASK_PEEK,              /* prints the value that an input has in one place */
} CallTask;

/* Of a parity. Snapshots hold these, so CALL_GENERATOR stands for their making too. */
typedef struct {
  uint64_t bits, seal;
} CallCell;
enum { CALL_PARITY_ROUNDS = 8, CALL_PARITY_CELLS = 32 * CALL_PARITY_ROUNDS };

typedef struct {
  uint32_t first, count;
} CallFlags;

typedef struct {
  uint64_t entry;
  uint32_t task;
  uint32_t is_finite;    /* no NaNs and infinities */
  uint32_t is_plain;     /* only what any caller might pass: for twins */
  uint32_t vector_bytes; /* of the widest register that takes an argument or result */
  uint32_t reals, integers /* 8 bytes each */, regions, fields, moves, flag_ranges, inputs, cells;
  uint32_t peeked_region;
  int32_t peeked_offset;
} CallOrder;

/* From the first number on, three inputs in eight are odd in one way. From the second on, they are
 * small and mostly of special values, which change a result only in rare combinations. From the
 * third on, they are so long that a sum of bytes outgrows a float's mantissa. */
enum { CALL_ORDINARY_INPUTS = 192, CALL_BULK_INPUTS = 10000, CALL_LONG_INPUTS = 20000 };
typedef enum { ODD_NOT, ODD_INTEGER, ODD_OVERLAP, ODD_SHAPE, ODD_KINDS } CallOddity;

static inline CallOddity call_oddity(uint32_t input) {
  bool may_be_odd = input >= CALL_ORDINARY_INPUTS && input < CALL_BULK_INPUTS;
  return may_be_odd && input % 8 < ODD_KINDS ? input % 8 : ODD_NOT;
}
