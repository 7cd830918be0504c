/* What a function's machine code is, apart from where it lies and what its labels are called. */
#pragma once

#include "execute/assembly.h"

/* Of the function with all that it calls and reads in its file. */
typedef struct {
  guint64 digest;
  guint64 routines; /* a digest of the names that it imports */
  Roundings roundings;
  GArray *reals;     /* of double: worth trying as inputs */
  GArray *integers;  /* of gint64: the same */
  GArray *constants; /* of guint32, sorted: a digest of each constant and table */
} Code;

typedef struct CodeReader CodeReader;
CodeReader *code_reader_new(const Assembly *assembly);
void code_reader_free(CodeReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CodeReader, code_reader_free)

/* `closure` is of references_closure. */
Code code_of(CodeReader *reader, const GPtrArray *closure);
void code_clear(Code *code);

/* Whether it changes no result if the routine is called, inlined or narrowed to float. */
bool routine_is_exactly_defined(const char *routine);

/* The instructions of all functions, as machine_functions_of_listing reads them. */
char *code_listing(const Assembly *assembly);

/* FNV-1a: the same on every machine, for snapshots. */
guint64 hash_bytes(guint64 hash, const void *bytes, size_t size);
/* Sorts an array of guint32, and keeps each once. */
void hashes_sort(GArray *hashes);
bool hashes_contain(const GArray *sorted, guint32 hash);
/* Among a Code's constants, a real that is no power of two also has a digest with the second. */
enum { SHORT_HASH_MASK = 0xffffff, UNEVEN_REAL = 0x1000000 };
