/* Masks stand for lines or paths in which some words vary and the rest must still agree. */
#pragma once

#include "compare/span.h"

/* A field is a word or a sign of punctuation. A mask holds its hash, or one of these. */
enum {
  FIELD_ANY,        /* one word */
  FIELD_ANY_RUN,    /* any number of fields */
  FIELD_BUILD_TEXT, /* the same, of those that the build puts into this file */
  FIELD_FIRST_HASH
};

typedef struct {
  GArray *fields; /* of guint64 */
  GArray *lines;  /* of guint64, sorted: the line numbers that it holds for. Empty for all. */
  size_t files;   /* for paths: how many of a run's may have such a name */
} Mask;

Mask *mask_new(void);
void mask_free(Mask *mask);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mask, mask_free)

typedef struct {
  Span text;
  guint64 hash;
} Field;

/* Arrays of Field. In a line, all numbers have one hash, as they are compared later. */
GArray *fields_of_line(Span line);
GArray *fields_of_path(const char *path);

/* Whether the mask, which has no runs, fits these fields. */
bool mask_fits(const Mask *mask, const GArray *fields);
guint64 mask_hash(const Mask *mask);
/* Takes `mask`, and returns it or the equal one that `masks` already had. */
Mask *masks_add(GPtrArray *masks, Mask *mask);

/* The masks of one text file. */
typedef struct {
  guint64 file;
  GPtrArray *masks;
  GArray *build_words; /* of guint64, sorted */
} TextMasks;

TextMasks *text_masks_new(guint64 file);
void text_masks_free(TextMasks *text);
/* Keeps an array of guint64 sorted, and each number once. */
void sorted_add(GArray *sorted, guint64 number);

/* Line `number` without what its best mask hides, or NULL if none fits. With 0, any line's does. */
char *text_masks_apply(const TextMasks *text, Span line, size_t number);
/* Lets FIELD_BUILD_TEXT hide what it would have to in `line`, if the mask fits otherwise. */
void text_masks_learn_words(TextMasks *text, const Mask *mask, Span line);
