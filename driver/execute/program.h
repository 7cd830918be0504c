/* The functions of one compiled file, ready to be called. */
#pragma once

#include "execute/code.h"
#include "execute/image.h"
#include "execute/signature.h"
#include "variants/compile.h"
#include "variants/machine.h"

typedef struct Program Program;

/* What is "reached" belongs to the function, or to one that it calls in its file. In a joined
 * program, `flags` and `variables` reach into other files too. */
typedef struct {
  const Program *program;
  const char *symbol, *name; /* interned */
  Place place;
  bool is_exposed;  /* it may be called from elsewhere than its file's direct calls */
  bool is_floating; /* it has floating-point instructions of its own */
  bool is_reshaped; /* the compiler changed its parameters, so only its callers can call it */
  MachineCounts counts;
  unsigned reached_fmas;
  unsigned precisions; /* the sizes that reached operations round to, as a set of bits */
  Code code;
  GPtrArray *callees; /* the symbols that it reaches */
  GArray *places;     /* of Place: the lines of all reached instructions */
  GArray *fused;      /* of Place: those of its own FMAs */
  GArray *flags;      /* of CallFlags: reached, its own first */
  GArray *variables;  /* of Variable: reached */
  GPtrArray *imports; /* the symbols outside its file that it reaches */
  guint block;        /* its index in the assembly */
  guint64 entry;
  const Described *described; /* or NULL */
} Routine;

struct Program {
  Store *store;
  const char *processor;
  GArray *routines; /* of Routine */
  Image *image;     /* NULL if nothing can be run */
  char *refusal;    /* then the reason */
  /* Of one file's program: */
  Instrumented *piece;
  GArray *data;        /* of Routine: what its global data and aliases reach */
  GHashTable *exports; /* a global symbol -> its Routine */
  /* Of a joined one: */
  GArray *links;
};

void program_free(gpointer data);

/* Whether the unit is compiled for a processor whose assembly can be read. */
bool program_can_read(const Unit *unit);
/* Compiles the unit to assembly that a Program can be made of, with `flags` after its own. */
const Object *program_compile(Store *store, const Unit *unit, char *const *flags, GError **error);

/* With `traces`, a described call lists its intermediate results. The store owns the program. */
const Program *program_of(Store *store, const Unit *unit, const Object *assembly, bool traces,
                          GError **error);
/* NULL if there is none. */
const Routine *program_find(const Program *program, const char *symbol);
/* The function or datum that other files can use under an interned name, or NULL. */
const Routine *program_export(const Program *program, const char *symbol);

json_t *routine_imports(const Routine *routine);
void variables_sort(GArray *variables);

/* Fails with the reason why the function cannot be called. Without `with_variables`, the file's
 * variables are neither inputs nor results. */
Signature *routine_signature(const Routine *routine, bool with_variables, GError **error);
