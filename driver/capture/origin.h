/* Tells which step made each file that a link uses. */
#pragma once

#include "capture/doubts.h"

typedef struct {
  History *history;
  const char *root;
  const char *settings;
  gint64 start;         /* when the build began, as path_change_time tells it */
  GHashTable *archives; /* a regular archive's digest and path -> its Step */
  bool is_one_of_two;   /* another command builds in the same tree */
  Doubts *doubts;
} Recording;

/* Appends to the `arguments` of a link step what stands for `file`, which the link that made
 * `product` in `directory` has found by the word `text`. */
bool origin_add_argument(Recording *recording, GStrvBuilder *arguments, const char *text,
                         const char *file, const char *product, const char *directory,
                         GError **error);

/* Whether the build has made this assembly or IR of a compiler's output, with some other tool. */
bool origin_is_altered_source(const Recording *recording, const char *path);

void arguments_add(GStrvBuilder *arguments, char tag, const char *text);
