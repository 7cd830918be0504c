/* Decides which file of another run stands for each file of a base run: the one with its name, or
 * one whose name differs only in words that vary between runs, or between their commands. */
#pragma once

#include "compare/alignment.h"
#include "compare/mask.h"

typedef struct {
  const char *paths[2]; /* entries of the runs' `files`; NULL where a run has no such file */
  guint64 key, alias;   /* hashes that name its spots, as in a Position */
  guint64 family;       /* the hash of the mask that its name fits, or else `key` */
} PathPair;

/* Of PathPair: those of the base run first. `run_words` may be NULL. */
GArray *pair_files(const Observation *base, const Observation *other, const GPtrArray *masks,
                   char *const *run_words);

/* The output that an entry of an observation's `files` is. */
const char *file_name(const char *path);
