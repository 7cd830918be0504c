/* The part of the walk that compares stdout, stderr and the files that the runs wrote. */
#include "compare/file_pairs.h"
#include "compare/known_types.h"
#include "compare/samples.h"
#include "compare/text_scan.h"

enum { RELEASED_BYTES = 16 << 20 };

typedef struct {
  Walk *walk;
  const FilePair *pair;
} TextWalk;

static bool may_be_missing(const TextLine *line, void *context) {
  const TextWalk *state = context;
  return walk_allows(state->walk, sample_of_line(state->pair, line));
}

static bool visit_text(const TextChange *text, void *context) {
  const TextWalk *state = context;
  Walk *walk = state->walk;
  Change change = {.kind = CHANGE_TEXT,
                   .name = state->pair->name,
                   .index = (gint64)text->lines[text->lines[0].number ? 0 : 1].number,
                   .text = text,
                   .files = state->pair};
  if (text->kind == TEXT_NUMBER) {
    if (walk_allows(walk, sample_of_numbers(state->pair, text)))
      return true;
    Difference difference =
        difference_between(value_of_text(text->numbers[0]), value_of_text(text->numbers[1]));
    difference.ulps = -1;
    if (difference.mismatch == MISMATCH_NAN || difference.mismatch == MISMATCH_INFINITY)
      change.difference.mismatch = difference.mismatch;
    change.tolerated = difference.absolute > 0 && is_tolerated(&difference, walk->tolerance);
  } else if (!text->lines[0].number || !text->lines[1].number) {
    change.difference.mismatch = MISMATCH_MISSING;
  } else if (text->lines[0].wording == text->lines[1].wording &&
             may_be_missing(&text->lines[0], context)) {
    return true;
  }
  return walk_visit(walk, &change);
}

size_t next_changed_byte(const Walk *walk, const FilePair *pair, size_t offset) {
  Span a = span_of(pair->contents[0]);
  Span b = span_of(pair->contents[1]);
  size_t common = MIN(a.size, b.size);
  while (offset < common) {
    size_t size = MIN(common - offset, RELEASED_BYTES);
    size_t equal = common_prefix(a.data + offset, b.data + offset, size);
    offset += equal;
    if (equal == size) {
      release_pages(pair->contents[0]);
      release_pages(pair->contents[1]);
    } else if (walk && walk_allows(walk, sample_of_word(pair, offset))) {
      offset = MIN(common, offset + WORD_SIZE - offset % WORD_SIZE);
    } else {
      return offset;
    }
  }
  return offset == common && a.size != b.size && !(walk && walk_allows(walk, sample_of_size(pair)))
             ? common
             : NO_CHANGED_BYTE;
}

static bool walk_pair(Walk *walk, const FilePair *pair, Printouts *printouts) {
  bool binary = is_binary(span_of(pair->contents[0])) || is_binary(span_of(pair->contents[1]));
  Change change = {
      .kind = binary ? CHANGE_BYTES : CHANGE_TEXT, .name = pair->name, .index = -1, .files = pair};
  if (!pair->contents[0] || !pair->contents[1]) {
    change.difference.mismatch = MISMATCH_MISSING;
    if (walk_allows(walk, sample_of_file(pair)))
      return true;
    walk_count(walk, 1);
    return walk_visit(walk, &change);
  }
  walk_count(walk, 1);
  size_t first = next_changed_byte(binary ? walk : NULL, pair, 0);
  if (first == NO_CHANGED_BYTE)
    return true;
  change.index = (gint64)first;
  if (binary) {
    change.tolerated = next_untolerated_byte(walk, pair, first) == NO_CHANGED_BYTE;
    return walk_visit(walk, &change);
  }
  const Alignment *runs = walk->alignment;
  return text_diff(
      &(TextDiff){pair->key,
                  {pair->contents[0], pair->contents[1]},
                  {observation_was_stopped(runs->base), observation_was_stopped(runs->other)},
                  pair->unordered,
                  variation_text_masks(&walk->comparator->variation, pair->key),
                  printouts,
                  may_be_missing,
                  visit_text,
                  &(TextWalk){walk, pair}});
}

static bool walk_paths(Walk *walk, const PathPair *paths, Printouts *printouts) {
  const Variation *variation = &walk->comparator->variation;
  const char *path = paths->paths[paths->paths[0] ? 0 : 1];
  g_autofree char *name = g_utf8_make_valid(file_name(path), -1);
  if (!comparator_selects(walk->comparator, name, name) &&
      !comparator_selects_parts(walk->comparator))
    return true;
  const Observation *const runs[] = {walk->alignment->base, walk->alignment->other};
  g_autoptr(GBytes) a = paths->paths[0] ? observation_file(runs[0], paths->paths[0]) : NULL;
  g_autoptr(GBytes) b = paths->paths[1] ? observation_file(runs[1], paths->paths[1]) : NULL;
  if (a && b && variation_spot(variation, hash_number(paths->key, SPOT_WHOLE))) {
    walk_count(walk, 1);
    return true;
  }
  bool unordered = variation_spot(variation, hash_number(paths->key, SPOT_ORDER));
  FilePair pair = {name, path, paths->key, paths->alias, paths->family, unordered, {a, b}};
  return walk_pair(walk, &pair, printouts);
}

bool walk_files(Walk *walk) {
  const Alignment *runs = walk->alignment;
  g_autoptr(Printouts) printouts = printouts_new(runs, !*walk->comparator->only);
  g_autoptr(GArray) pairs = pair_files(runs->base, runs->other, walk->comparator->variation.names,
                                       walk->comparator->run_words);
  for (guint i = 0; i < pairs->len; i++)
    if (!walk_paths(walk, &g_array_index(pairs, PathPair, i), printouts))
      return false;
  return true;
}
