/* The values file: what one observed process leaves in BMOA_OUTPUT_DIR.
 *
 * A header is followed by records. A site says where values came from; its values follow in chunks,
 * so that comparing one output of two runs is a memcmp. The writer maps the file and raises `used`
 * and `count` only after the data, so the file is whole however the process ends. Numbers are
 * little-endian, and records are aligned to 8 bytes. */
#pragma once

#include "abi/abi.h"

#include <stddef.h>

#define BMOA_VALUES_PREFIX "values-"
#define BMOA_VALUES_MAGIC "BMOAVAL"

enum {
  BMOA_VALUES_VERSION = 1,
  BMOA_MAX_VALUES = 100000000, /* for each process */
  BMOA_MAX_SITES = 1 << 17,
  BMOA_MAX_COLUMN = 255
};

/* A process that cannot even create its file sets the sticky bit of the folder, which needs no
 * space on the disk. */
typedef struct {
  char magic[8];
  uint32_t version;
  uint32_t failure;          /* the errno that ended recording; EOVERFLOW past a limit */
  _Alignas(8) uint64_t used; /* bytes, this header included */
  uint64_t started;          /* nanoseconds since 1970; in a stored run, only their order is kept */
  int32_t rank;              /* -1 outside MPI */
  uint8_t shadowed;          /* chunks hold references */
  uint8_t threaded;          /* it started a thread */
  char lineage[56];          /* "2.1" for the first fork of the second fork; empty if not forked */
  uint8_t reads_clock;
  uint8_t never_rounded; /* it exited, and no floating-point operation of it was inexact */
  char command[416];
} BmoaValuesHeader;

typedef enum { BMOA_RECORD_SITE = 1, BMOA_RECORD_CHUNK, BMOA_RECORD_WRITTEN } BmoaRecordKind;

typedef struct {
  uint32_t kind; /* BmoaRecordKind */
  uint32_t size; /* bytes, this header included */
} BmoaRecord;

typedef enum { BMOA_FLANG, BMOA_GFORTRAN } BmoaFortranRuntime;

/* Sites are numbered from 1 in the order of their records. Two NUL-terminated strings follow: the
 * label, and the format (printf's, or else a word for the kind of call). */
typedef struct {
  BmoaRecord record;
  uint32_t key_site;   /* of the first integer on the line when the site was new, or 0 */
  uint32_t line;       /* in Fortran, of the statement; its file is the format */
  uint16_t argument;   /* counts from 0 after the format; in Fortran, a BmoaFortranRuntime */
  uint16_t position;   /* values between the label and this one */
  uint8_t type;        /* BmoaType */
  uint8_t bit_pattern; /* an integer printed in hex or octal */
  uint8_t shared;      /* several threads wrote here, so the order is arbitrary */
  uint8_t into_string; /* the program may never put that out */
} BmoaSiteRecord;

/* Where in the process's output a value stood. */
typedef struct {
  uint32_t order;
  uint32_t key : 24;   /* low bits of the first integer before it on its line */
  uint32_t column : 8; /* values before it on its line, up to BMOA_MAX_COLUMN */
} BmoaPlace;

/* Three arrays of `capacity` follow: value slots, BmoaPlace, and BmoaReference if shadowed. */
typedef struct {
  BmoaRecord record;
  uint32_t site;
  uint32_t capacity;
  uint32_t count;
  uint32_t unused;
} BmoaChunkRecord;

/* A value that a shadowed process wrote in binary. Other builds record none: their files suffice.
 */
typedef struct {
  uint64_t offset : 56; /* in the file if `placed`, or else in the block */
  uint64_t type : 6;    /* BmoaType */
  uint64_t placed : 1;
  uint64_t is_first : 1; /* of a block, which is what one call wrote */
  uint64_t bits;         /* the first 8 bytes of its slot */
  BmoaReference reference;
} BmoaWritten;

/* An array of BmoaWritten follows. */
typedef struct {
  BmoaRecord record;
  _Alignas(8) uint64_t count;
} BmoaWrittenRecord;

/* A marked build (see the driver's compare/learning.h) puts a tag of two bytes after this mark. It
 * is no part of a label or a format. Returns its size if `text` starts with both, or else 0. */
static inline size_t bmoa_tag_size(const char *text, size_t length) {
  return length > 2 && text[0] == '\177' && (text[1] & 0xe0) == 0xc0 ? 2 : 0;
}

/* The bytes that carry a value. Integers are widened to 8. */
static inline size_t bmoa_type_size(BmoaType type) {
  static const uint8_t sizes[] = {
      [BMOA_TYPE_HALF] = 2,  [BMOA_TYPE_FLOAT] = 4,  [BMOA_TYPE_DOUBLE] = 8,  [BMOA_TYPE_X87] = 10,
      [BMOA_TYPE_QUAD] = 16, [BMOA_TYPE_SIGNED] = 8, [BMOA_TYPE_UNSIGNED] = 8};
  return sizes[type];
}

/* A slot holds those bytes, then zeros. */
static inline size_t bmoa_slot_size(BmoaType type) {
  return bmoa_type_size(type) > 8 ? 16 : 8;
}

static inline bool bmoa_is_integer(BmoaType type) {
  return type >= BMOA_TYPE_SIGNED;
}
