/* Finds which of many switches must stay thrown to keep a deviation away. Does no I/O: it asks
 * questions, as many at a time as it can, and goes on when it has the answers. */
#pragma once

#include "support/base.h"

typedef enum {
  /* A set that keeps the deviation away, and from which no switch can be dropped. Among switches
   * that can stand in for each other, later ones are kept. */
  SEARCH_MINIMAL,
  /* The same, but a switch that lets a deviation through when released alone is not tried again. */
  SEARCH_QUICK,
  /* Only the switches that let a deviation through when released alone. */
  SEARCH_SINGLES
} SearchMethod;

typedef enum {
  SWITCH_DROPPED,
  SWITCH_UNDECIDED, /* for lack of answers; it stays thrown */
  SWITCH_NEEDED
} SwitchState;

typedef struct Search Search;

/* `likely` is a guess at a set that suffices, which is checked first; or NULL. */
Search *search_new(unsigned count, const bool *likely, SearchMethod method);
void search_free(Search *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Search, search_free)

/* Takes the answers so far into account. Returns the choices, each an array of `count` bools, for
 * which it needs to know how large the deviation is with only them thrown. The most urgent come
 * first, and there are none when it has finished. They last until the next call. */
const GPtrArray *search_questions(Search *search);
/* `effect` is 0 if there is no deviation. A negative one is no answer. */
void search_answer(Search *search, const bool *chosen, double effect);

/* As of the last search_questions. */
SwitchState search_state(const Search *search, unsigned index);
/* Whether the deviation is known to stay away with the switches that are not dropped. */
bool search_restores(const Search *search);

/* How large the deviation is with only `chosen` thrown. Called from several threads. */
typedef bool (*SearchProbe)(const bool *chosen, double *effect, void *data, GError **error);
/* Answers questions until there are none, or until `deadline`. */
bool search_run(Search *search, SearchProbe probe, void *data, gint64 deadline, GError **error);

/* Whether two choices give other results. */
typedef bool (*SearchComparison)(const bool *first, const bool *second, bool *differ, void *data,
                                 GError **error);
/* A guess for search_new, from runs that nearly all deviate: the switches that change the result
 * when they are thrown, one at a time, beside those found before. */
bool *search_guess(unsigned count, SearchProbe probe, SearchComparison compare, void *data,
                   gint64 deadline, GError **error);

/* `deadline` is in g_get_monotonic_time's units, or 0 for none. */
bool deadline_has_passed(gint64 deadline);
