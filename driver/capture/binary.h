/* As much of the formats of objects and archives as it takes to tell where they come from. */
#pragma once

#include "capture/compiler.h"

typedef enum { BINARY_NONE, BINARY_OBJECT, BINARY_ARCHIVE, BINARY_PROGRAM } BinaryKind;

/* LLVM bitcode is an object, and a shared library a program. */
BinaryKind binary_kind(const char *path);
GBytes *binary_read(const char *path, GError **error);
/* Whether clang, flang or gcc has signed it. Assemblers and objcopy do not. */
bool binary_is_compiled(GBytes *content);
/* Whether it has the signature of `compiler`, or is bitcode, in which that cannot be read. */
bool binary_may_be_from(GBytes *content, const Compiler *compiler);

/* Whether `text` stands alone between two NULs, as symbols and the names of sources do. */
bool binary_has_string(GBytes *content, const char *text);
/* A digest of the code and data of a 64-bit program or library, without its symbols and run path.
 * NULL for any other file. */
char *binary_code_digest(const char *path);

typedef struct {
  char *path;      /* as if it lay beside the archive */
  bool is_outside; /* it does lie there, as the archive is thin */
  GBytes *content;
} Member;

/* Of Member, in order. */
GArray *archive_members(const char *path, GError **error);
