/* Finds the flags of one compiler that another cannot use, by asking that other one. */
#pragma once

#include "capture/compiler.h"
#include "variants/store.h"

typedef struct {
  Store *store;
  const Compiler *author; /* the flags were written for it */
  const Compiler *asked;
  const char *directory;
  char *const *task; /* what follows the flags: something that succeeds and writes nothing */
} FlagQuestion;

/* For each word of `flags`, whether it has to go. To g_free. Safe to call from several threads. */
bool *flags_refused(const FlagQuestion *question, char *const *flags);
