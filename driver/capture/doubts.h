/* Accounts for the code that the build compiles, so that none keeps the candidate's flags unseen.
 *
 * An *unknown* is an object, library or program that the build makes with some other tool than a
 * compiler that we know. It is in doubt if it holds a sample of a unit's code. A unit that has no
 * samples could be in any unknown, so all are in doubt unless a watched link took that unit. */
#pragma once

#include "capture/history.h"

typedef struct Doubts Doubts;

/* Borrows the history. */
Doubts *doubts_new(History *history);
void doubts_free(Doubts *doubts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Doubts, doubts_free)

/* Call it while the unit's object is still as the compiler left it. */
void doubts_add_unit(Doubts *doubts, const Step *unit);
/* The unit of whose code `content` holds a sample, or NULL. */
const Step *doubts_find_unit(Doubts *doubts, GBytes *content);

typedef enum { UNKNOWN_OBJECT, UNKNOWN_PROGRAM, UNKNOWN_GENERATOR } UnknownKind;
/* The file may be gone when the build ends. */
bool doubts_add_unknown(Doubts *doubts, UnknownKind kind, const char *path, GBytes *content,
                        GError **error);

/* After the build. Takes the set of the steps behind the watched links, and adds to it the doubts
 * that still hold. */
bool doubts_settle(Doubts *doubts, GHashTable *current, GError **error);

/* After that, these tell why, or give NULL. */
const char *doubt_of_file(const Doubts *doubts, const char *digest);
const char *doubt_of_generators(const Doubts *doubts);
