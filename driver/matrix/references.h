/* The three references of a case: a stable algorithm, a wider type, and MPFR. */
#pragma once

#include "matrix/bench.h"
#include "records/ledger.h"

typedef struct {
  Trial *stable;     /* NULL if the kernel has none */
  GPtrArray *ladder; /* of Trial: `wide`, then MPFR at rising precision; empty without a plugin */
} References;

bool references_start(References *references, const Bench *bench, const Case *which,
                      GError **error);
void references_clear(References *references);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(References, references_clear)

bool references_can_climb(const References *references);
/* Adds the next higher precision. */
bool references_climb(References *references, const Bench *bench, const Case *which,
                      GError **error);

bool references_have(const References *references, ReferenceKind kind);
/* Makes the ledger judge by `kind`. For MPFR that is the whole ladder, whose steps check each
 * other. */
void references_use(const References *references, ReferenceKind kind, Ledger *ledger);
