/* The files that the runs of one command have read, and the state that each was in.
 *
 * Their token stays the same for as long as every one of them does, so a run that was
 * stored under the token may stand for a new one. */
#pragma once

#include "runs/run.h"

typedef struct Reads Reads;

/* Checks what `setup->scratch` remembers, and starts anew if anything has changed. */
Reads *reads_open(const RunSetup *setup, GError **error);
void reads_free(Reads *reads);
const char *reads_token(const Reads *reads);
/* Those whose contents were read, sorted. */
GStrv reads_files(const Reads *reads);

/* Adds a task's TASK_INPUTS file. Fails if an input differs from what earlier runs saw, or has
 * changed since `start`. */
bool reads_add(Reads *reads, const char *inputs, struct timespec start, GError **error);
