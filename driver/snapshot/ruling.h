/* What follows from a function's code and behaviour together. No I/O. */
#pragma once

#include "snapshot/gate.h"

typedef enum {
  RULING_UNCHANGED,
  RULING_HARMLESS, /* the code differs, and the results cannot */
  RULING_UNCONFIRMED,
  RULING_CONFIRMED
} RulingKind;

typedef struct {
  RulingKind kind;
  char *reason;      /* why it is harmless or unconfirmed */
  const json_t *run; /* the answer of behaviour_compare that it rests on, which may be a caller's */
  const char *caller; /* then its name */
} Ruling;

/* Both of the pair's snapshots exist. */
Ruling ruling_of(const Gate *gate, const Pair *pair);
void ruling_clear(Ruling *ruling);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ruling, ruling_clear)
