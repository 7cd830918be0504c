/* Learns from runs what a comparator must set aside.
 *
 * First it decides whether the sides deviate. There an output is excused only by its own variation
 * in repeats, or by being the build's description of itself. Then it prepares for other variants:
 * where the sides agree, it sets aside all that any experiment has moved. That second step never
 * changes the decision. */
#pragma once

#include "compare/comparison.h"
#include "compare/run_groups.h"

/* A marked build puts BUILD_MARK around the text that the two sides' sources do not share, and adds
 * BUILD_MARK_NUMBER to such integers. BUILD_MARK_ANY stands for text that it cannot foresee. */
#define BUILD_MARK "\177"
#define BUILD_MARK_ANY BUILD_MARK "*" BUILD_MARK
enum { BUILD_MARK_NUMBER = 30011 };
/* A marked string starts with its tag, which tells it from others, as the character with this code
 * plus FIRST_TAG_CODE in UTF-8. An odd tag is also that of its counterpart on the other side. */
enum { FIRST_TAG_CODE = 0x80, TAG_COUNT = 0x800 - FIRST_TAG_CODE, TAG_SIZE = 2 };

/* The tags (guint16) that a marked run has put out, in order. */
GArray *marks_put_out(const Observation *marked);
/* Whether `twin`, another build of the marked source, has each integer that marks have changed. */
bool marked_integers_agree(const Observation *plain, const Observation *marked,
                           const Observation *twin);

typedef struct {
  bool deviates;
  bool may_be_chance;      /* more repeats could show that a deviation varies */
  bool is_marginal;        /* a few among many that vary deviate, or a varying candidate */
  bool may_describe_build; /* text or an integer deviates */
} Lesson;

/* Forgets what it learned before. Without RUNS_OF_CANDIDATE, nothing deviates. */
Lesson comparator_learn(Comparator *comparator, GArray *groups);

/* Whether `changed` ends otherwise than `base`, or has a NaN or an infinity that counts. */
bool comparator_finds_failure(const Comparator *comparator, const Observation *base,
                              const Observation *changed);

/* For sides that agree: fails, with the reason, if that is only because no result was compared. */
bool comparator_check_compared(const Comparator *comparator, const Observation *run,
                               const Observation *repeat, GError **error);
