/* Makes witnesses of real calls. Each works in the `folder` of calls_record. */
#pragma once

#include "reduce/calls.h"
#include "reduce/judge.h"

/* With the compilers' whole pipelines. `*witness` stays NULL if the call shows nothing alone. */
bool witness_of_call(const Subject *subject, const Setting *setting, const RealCall *call,
                     const char *folder, Witness **witness, GError **error);

/* A witness of the same call whose ways differ in one pass, or NULL. The records tell which passes
 * to try, and each try takes one from `*tries`. `tools` are those of each side, or NULL. */
Witness *witness_of_one_pass(const Subject *subject, const Witness *whole,
                             const Tools *const *tools, const char *folder, unsigned *tries);

/* Reduces its function with llvm-reduce. A small one keeps its arguments and its results. */
bool witness_shrink(Witness *witness, const RealCall *call, const char *folder, GError **error);

/* Settles the control and the results of a witness that has ways and a module. `tries` may be NULL.
 */
bool witness_establish(Witness *witness, const char *folder, unsigned *tries);

/* Its module without the flags of other mechanisms. */
char *witness_keeping_only(const Witness *witness, BmoaMechanisms kept, const char *folder,
                           GError **error);
