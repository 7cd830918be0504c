/* The deviating outputs that have lost the most digits. Pure functions. */
#pragma once

#include "compare/summary.h"

/* Two runs, and what judges them. */
typedef struct {
  const Comparator *comparator;
  const Observation *base, *changed;
  const Reference *references;
  size_t reference_count;
} JudgedPair;

/* Of two losses of equally many digits, the later kind says more. */
typedef enum {
  LOSS_MISSING, /* only one side puts it out */
  LOSS_DIGITS,
  LOSS_DISCRETE,   /* an integer, or a line of text */
  LOSS_NOT_FINITE, /* a NaN or an infinity on one side */
  LOSS_STATUS
} LossKind;

typedef struct {
  LossKind kind;
  char *id;
  const char *output; /* interned: the id without its index */
  gint64 index;
  double digits;
  /* For LOSS_DIGITS. Without a reference, `error` is the distance between the sides. */
  bool has_reference;
  long double base, error;
  /* From the blame run. */
  bool explained; /* the errors of its arithmetic are of that size */
  bool chaotic;   /* it changes with any rounding, whatever the decisions */
} Loss;

typedef struct {
  GPtrArray *list;     /* of Loss, the worst few of each output */
  GHashTable *by_name; /* output name -> GPtrArray of the same */
} Losses;

Losses *losses_find(const JudgedPair *pair);
void losses_free(Losses *losses);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Losses, losses_free)

/* The loss of the element that changed, or NULL. All missing elements of an output are alike. */
Loss *losses_of_change(const Losses *losses, const Change *change);
