/* One call of a compiler, taken apart. */
#pragma once

#include "capture/build.h"

typedef enum {
  CALL_NO_CODE,
  CALL_COMPILE,
  CALL_LINK_EXECUTABLE,
  CALL_LINK_SHARED,
  CALL_LINK_RELOCATABLE,
} CallKind;

typedef enum {
  WORD_FLAG,         /* for compiling and linking */
  WORD_LINK_FLAG,    /* for the linker */
  WORD_LIBRARY_PATH, /* -LFOLDER */
  WORD_LIBRARY,      /* -lNAME */
  WORD_FILE,         /* an object, a library or a linker script */
  WORD_SOURCE,       /* C, C++ or Fortran */
  WORD_OTHER_SOURCE, /* such as assembly */
} WordRole;

typedef struct {
  WordRole role;
  char *text;
  Language language;     /* of a source */
  char *forced_language; /* the -x that a source is under, or NULL */
  bool is_header;
} Word;

typedef struct {
  const Compiler *compiler;
  char *directory;
  CallKind kind;
  bool emits_assembly;
  char *output;  /* the value of -o, or NULL */
  GArray *words; /* of Word: what a replay needs, in order */
  GStrv environment;
} Call;

/* `argv` may start with a launcher such as ccache. */
Call *call_parse(char *const *argv, const char *directory, char *const *environment,
                 GError **error);
void call_free(Call *call);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Call, call_free)

// NOLINTBEGIN(bugprone-macro-parentheses): `word` is being declared
#define FOR_EACH_WORD(word, call)                                                                  \
  for (const Word *word = (const Word *)(call)->words->data;                                       \
       (word) < (const Word *)(call)->words->data + (call)->words->len; (word)++)
// NOLINTEND(bugprone-macro-parentheses)

bool word_is_source(const Word *word);
/* The absolute path that compiling `source` writes, or with NULL, that the link writes. */
char *call_output(const Call *call, const Word *source);
/* The flags of a Unit. */
GStrv call_unit_flags(const Call *call, const Word *source);
/* The arguments that hand `word` to a link as it is. */
GStrv word_link_arguments(const Word *word);
