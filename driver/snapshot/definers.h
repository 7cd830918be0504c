/* Which file of the project defines a symbol. Not for several threads. */
#pragma once

#include "snapshot/format.h"
#include "snapshot/sources.h"

typedef struct {
  Entry *entry;
  const Object *assembly; /* NULL if it does not compile, or has not been */
  json_t *exports;        /* a symbol -> {"code": a digest, "imports": [symbol]} */
  bool is_read;
} Definer;

typedef struct Definers Definers;
/* `fresh` holds the snapshots of the watched files, whose assembly is thus known. */
Definers *definers_new(Store *store, Sources *sources, const GPtrArray *fresh);
void definers_free(Definers *definers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Definers, definers_free)

typedef struct {
  const char *symbol;
  const Unit *caller;
  const char *const *hints; /* the labels of the files to try first */
  bool tries_all;           /* and not only those, and the watched ones */
} Wanted;

/* Leaves `*found` NULL if there is none. */
bool definers_find(Definers *definers, Wanted wanted, const Definer **found, GError **error);

/* Whether the C library or a language's runtime has it, so that no search is worth its time. */
bool is_of_runtime(const char *symbol);
