/* What can be switched in the suspect units, and how a policy names each place without doubt. */
#pragma once

#include "switches/plan.h"
#include "variants/graft.h"

/* What one side's switches see in a unit. */
typedef struct {
  const Facts *facts;     /* or NULL */
  const GArray *rewrites; /* of Rewrite, or NULL */
  BmoaMechanisms by_flag; /* of the front and back end: those that have something to act on */
  bool of_baseline;
  /* Its symbols are made up, so a function that another survey has at the same place is the same.
   * Such surveys are added last. */
  bool by_place;
} Survey;

typedef struct {
  bool suspect;
  Scope *scope;
  BmoaMechanisms present; /* in a suspect: those that could change its code */
} CatalogUnit;

typedef struct {
  unsigned unit_count;
  CatalogUnit *units;
  /* Of Function. Callers come first: where switching off either of two functions will do, the
   * search blames the later one. */
  GPtrArray *functions;
  GPtrArray *holders;              /* of Function, from catalog_with_inlined */
  BmoaMechanisms present, rewrote; /* over all suspects */
  BmoaMechanisms front_end_off;    /* in the bodies that the functions' facts describe */
  BmoaMechanisms also;             /* of BMOA_KEPT_BY_STRICT: those that may be switched */
  Grafts grafts;         /* if and how switches without the plugin use them for functions */
  unsigned instructions; /* of all suspects, as a measure of what compiling them costs */
  GHashTable *meanings;  /* a name, symbol or "/basename" -> what it stands for */
  GHashTable *by_key, *by_place;
} Catalog;

Catalog *catalog_new(unsigned unit_count);
void catalog_free(Catalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalog, catalog_free)

/* Learns which names a unit has. `facts` may be NULL. All units come before the first suspect. */
void catalog_add_names(Catalog *catalog, unsigned unit, const Facts *facts);
/* `reduced` is the unit without some of the front end's mechanisms, or NULL. What they point to
 * must outlive the catalog. */
void catalog_add_suspect(Catalog *catalog, unsigned unit, const Survey *relaxed,
                         const Survey *reduced);

/* `function` together with all that is inlined into it. The catalog owns the result. */
const Function *catalog_with_inlined(Catalog *catalog, const Function *function);

/* Whether a function's name or symbol, or a slash and a file's name, stands for only one thing. */
bool catalog_is_unique(const Catalog *catalog, const char *word);
