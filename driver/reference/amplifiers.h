/* The lines that amplify error on its way to the worst outputs, as the runs with blame shadows show
 * them. Pure functions, which the audit repeats. */
#pragma once

#include "compare/blame_report.h"
#include "reference/losses.h"

typedef struct {
  const BlamedPlace *place;
  BmoaAmplifierKind kind;
  double digits;
  const Loss *loss; /* the output that it costs those digits */
} Amplifier;

typedef struct {
  JudgedPair pair;
  const Observation *run; /* with blame shadows */
  Losses *losses;
  BlameReport *report;
  GArray *list; /* of Amplifier: the largest few, in order */
} Amplifiers;

/* Finds the cancellations. Takes `losses`, and borrows the rest. */
Amplifiers *amplifiers_new(const JudgedPair *pair, Losses *losses, const Observation *run);
void amplifiers_free(Amplifiers *amplifiers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Amplifiers, amplifiers_free)

/* Whether a decision of that kind could explain a loss that arithmetic does not. */
bool amplifiers_may_include(const Amplifiers *amplifiers, BmoaAmplifierKind kind);

/* A turn that makes the program crash or hang shows nothing, unless one of the sides does so. */
bool amplifiers_ended_like_a_side(const Amplifiers *amplifiers, const Observation *run);

typedef struct {
  bool matters;         /* it may have an effect on those losses */
  const Loss *repeated; /* the worst that it repeats, if only one decision was turned; or NULL */
} TurnEffect;

/* Compares a run in which fragile decisions were turned with the run in which none was. */
TurnEffect amplifiers_effect_of(const Amplifiers *amplifiers, const Observation *turned);
/* Takes two runs that differ in their rounding, with the decisions in question held. No turn is
 * then blamed for an output in which they differ. */
void amplifiers_add_control(Amplifiers *amplifiers, const Observation *a, const Observation *b);
/* Adds the one decision in which two runs differ, if turning it repeats a loss. */
bool amplifiers_add_turn(Amplifiers *amplifiers, const Observation *unturned,
                         const Observation *turned);

/* The context of its record. The file's path is made relative to `root`. */
json_t *amplifier_to_json(const Amplifier *amplifier, const char *root);
