/* Whether a library has made a value that differs, and has made it of the same arguments. */
#pragma once

#include "divergence/diagnosis.h"

/* One number on each side, which an operation has read or the program has put out. */
typedef struct {
  Shape shape; /* of one lane; without lanes if there is no such number */
  guint8 bytes[SIDE_COUNT][16];
  BmoaAddress origins[SIDE_COUNT]; /* whence it was loaded, if that is known */
} Clue;

/* Whether the run commands differ only in the programs that the sides have built, and unless
 * `with_settings`, in the environment. */
bool have_same_words(const TracedPair *pair, bool with_settings);

/* Makes the runs of `order` note the call that wrote to the clue's origins. */
void library_watch(Order *order, const Clue *clue);
/* Each sets the sign and the blame if it finds such a call. This one takes the runs of that order.
 */
void library_blame_writer(const TracedPair *pair, const Traces *traces, BmoaStream stream,
                          const Clue *clue, Diagnosis *diagnosis);
/* This one is for a number that was copied since. It runs `order`, and looks for the first call
 * after which the number stands among its arguments. */
bool library_find_maker(Order *order, const Clue *clue, Diagnosis *diagnosis, GError **error);
/* And this one for a call that has returned other results for the same operands. */
void library_blame_callee(const TracedPair *pair, const TraceMismatch *call, Diagnosis *diagnosis);

/* For a math call that is self-evident: whether it is the library or the compiler that differs. */
Sign library_sign_of_math(const TracedPair *pair, const TraceMismatch *call);
