/* How mechanisms are switched off in one unit. The search does not know which way it has. */
#pragma once

#include "switches/catalog.h"
#include "variants/edit.h"

/* A function that may stand in for an entry of a screening build. */
typedef struct {
  unsigned id;
  const Function *entry;
  Plan *plan;
} Copy;

/* What a unit of a screening build holds. */
typedef struct {
  BmoaMechanisms off;                 /* everywhere but in the copies */
  const GPtrArray *entries, *helpers; /* of Function */
  const GArray *copies;               /* of Copy, to add to the build; NULL for its base */
} ScreenOrder;

/* A unit of a side, in an analysis. */
typedef struct {
  const Workpiece *piece;
  const Catalog *catalog;
  unsigned index;
} Workplace;

/* What the user can write into a function's definition. One of the texts is NULL. */
typedef struct {
  const FunctionFacts *function;
  GStrv pragmas;   /* start its body */
  char *attribute; /* goes before its name */
} SourceEdit;

/* An array of SourceEdit, which owns their texts. */
GArray *source_edits_new(void);

/* Those that take `object` leave it as it is if they have nothing to change. */
typedef struct {
  /* The unit with every mechanism off. */
  const Object *(*strict)(const Workpiece *piece, GError **error);
  /* Sets `facts`, or leaves it NULL, for any unit. */
  bool (*describe)(const Workpiece *piece, const Facts **facts, GError **error);
  /* For a suspect, with the front end's mechanisms in `off` switched off. Of those that strict
   * keeps, it need only tell of `also`. */
  bool (*survey)(const Workpiece *piece, BmoaMechanisms off, BmoaMechanisms also, Survey *survey,
                 GError **error);
  /* Carries out a plan, in the quickest way. */
  bool (*probe)(const Workplace *place, const Plan *plan, const Object **object, GError **error);
  /* The mechanisms that it cannot switch off in `function` without changing more, such as what is
   * inlined. NULL if there are never any. */
  BmoaMechanisms (*with_side_effects)(const Workplace *place, const Function *function);
  /* NULL if only real builds can tell. */
  bool (*screen)(const Workplace *place, const ScreenOrder *order, const Object **object,
                 GError **error);
  /* As `probe`, but it lists the compile's steps or stops at one. NULL if no pass can be seen. */
  const Object *(*follow)(const Workplace *place, const Plan *plan, const Stop *stop,
                          GError **error);
  /* Carries out a plan as the user would: from source, with `flags` added. */
  bool (*apply)(const Workplace *place, const Plan *plan, char *const *flags, const Object **object,
                GError **error);
  /* The flags with which the user does so, given a file that holds the plan's policy. */
  void (*add_flags)(const Workplace *place, const Plan *plan, const char *policy_path,
                    GStrvBuilder *flags);
  /* Fills in the text that switches `off` off in the function of `edit`. False if there is none. */
  bool (*advise)(const Workpiece *piece, BmoaMechanisms off, SourceEdit *edit);
  /* Compiles as the user would after making `edits`, an array of SourceEdit. */
  bool (*apply_edits)(const Workpiece *piece, const GArray *edits, char *const *flags,
                      const Object **object, GError **error);
  /* Whether `apply` goes by a policy. If not, it switches off in whole files. */
  bool takes_policy;
} Switches;

const Switches *switches_for(const Compiler *compiler);

extern const Switches plugin_switches, flag_switches;
