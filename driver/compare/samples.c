#include "compare/samples.h"

#include "compare/text_scan.h"

#include <math.h>

static Position position_in(guint64 key, guint64 alias, guint64 spot, guint64 part) {
  return (Position){hash_number(key, spot), alias ? hash_number(alias, spot) : 0, {part, part}};
}

static Sample measured(Position position, const Value values[2], const Difference *difference) {
  if (difference->mismatch == MISMATCH_MISSING)
    return (Sample){position, INFINITY, 0, MISMATCH_MISSING};
  if (isnan(difference->absolute))
    return (Sample){position, 0, 0, difference->mismatch};
  double gap = (double)CLAMP(difference->absolute, DBL_TRUE_MIN, DBL_MAX);
  long double magnitude =
      fmaxl(fabsl(value_approximate(values[0])), fabsl(value_approximate(values[1])));
  /* Integers do not vary by rounding. */
  return (Sample){position, gap,
                  bmoa_is_integer(values[0].type) ? 0 : (double)MIN(magnitude, DBL_MAX),
                  MISMATCH_NONE};
}

static Sample unmeasured(Position position) {
  return (Sample){.position = position, .gap = 1};
}

Sample sample_of_values(const Change *change) {
  const Match *match = change->match;
  unsigned column = change->places[change->values[0].type ? 0 : 1].column;
  return measured(position_in(match->key, match->alias, column, (guint64)change->index),
                  change->values, &change->difference);
}

Sample sample_of_count(const Match *match) {
  double counts[] = {match->base ? (double)match->base->count : 0,
                     match->other ? (double)match->other->count : 0};
  return (Sample){.position = position_in(match->key, match->alias, SPOT_COUNT, 0),
                  .gap = fabs(counts[0] - counts[1])};
}

static Position position_in_line(const FilePair *pair, const TextLine *line, guint64 spot) {
  return position_in(hash_number(pair->key, line->wording),
                     pair->alias ? hash_number(pair->alias, line->wording) : 0, spot, 0);
}

Value value_of_text(Span number) {
  double value = read_number(number, NOTATION_PLAIN).magnitude * (*number.data == '-' ? -1 : 1);
  return value_from_bytes(BMOA_TYPE_DOUBLE, &value);
}

static bool is_read_whole(Span number) {
  return read_number(number, NOTATION_PLAIN).text.size == number.size;
}

Sample sample_of_numbers(const FilePair *pair, const TextChange *text) {
  Position position = position_in_line(pair, &text->lines[0], text->column);
  for (int side = 0; side < 2 && !pair->unordered; side++)
    position.parts[side] = text->lines[side].number;
  if (!text->numbers[1].data)
    return (Sample){position, INFINITY, 0, MISMATCH_MISSING};
  Value values[] = {value_of_text(text->numbers[0]), value_of_text(text->numbers[1])};
  Difference difference = difference_between(values[0], values[1]);
  if (!difference.differs || !is_read_whole(text->numbers[0]) || !is_read_whole(text->numbers[1]))
    return unmeasured(position);
  Sample sample = measured(position, values, &difference);
  if (!memchr(text->numbers[0].data, '.', text->numbers[0].size))
    sample.magnitude = 0;
  return sample;
}

Sample sample_of_line(const FilePair *pair, const TextLine *line) {
  return unmeasured(position_in_line(pair, line, SPOT_COUNT));
}

static guint32 word_at(Span content, size_t start, size_t end) {
  guint32 word = 0;
  // NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): a file that holds a word is not empty
  memcpy(&word, content.data + start, MIN(end - start, sizeof word));
  return word;
}

/* Floating-point numbers are ordered as their bits are, so these differ by ULPs. */
Sample sample_of_word(const FilePair *pair, size_t offset) {
  enum { STEPS_IN_A_FLOAT = 1 << 23 };
  Span contents[] = {span_of(pair->contents[0]), span_of(pair->contents[1])};
  size_t start = offset - offset % WORD_SIZE;
  size_t end = MIN(contents[0].size, contents[1].size);
  guint32 steps = word_at(contents[0], start, end) - word_at(contents[1], start, end);
  return (Sample){position_in(pair->key, pair->alias, SPOT_WORDS, offset / WORD_SIZE),
                  MIN(steps, -steps), STEPS_IN_A_FLOAT, MISMATCH_NONE};
}

Sample sample_of_size(const FilePair *pair) {
  double gap = (double)span_of(pair->contents[0]).size - (double)span_of(pair->contents[1]).size;
  return (Sample){.position = position_in(pair->key, pair->alias, SPOT_SIZE, 0), .gap = fabs(gap)};
}

Sample sample_of_file(const FilePair *pair) {
  return unmeasured(position_in(pair->family, 0, SPOT_COUNT, 0));
}

Sample sample_of_status(void) {
  return unmeasured(position_in(HASH_START, 0, SPOT_WHOLE, 0));
}

static const Spot *first_spot(const Comparator *comparator, const Series *series, guint64 key) {
  if (!series->count || !g_hash_table_size(comparator->variation.spots))
    return NULL;
  return variation_spot(&comparator->variation,
                        hash_number(key, series_element(series, 0).place.column));
}

bool series_varies(const Comparator *comparator, const Series *series) {
  return first_spot(comparator, series, series->hash) != NULL;
}

size_t count_unjudged(const Comparator *comparator, const Match *match) {
  if (!first_spot(comparator, match_series(match), match->key))
    return 0;
  size_t count = 0;
  for (unsigned column = 0; column <= BMOA_MAX_COLUMN; column++) {
    const Spot *spot = variation_spot(&comparator->variation, hash_number(match->key, column));
    count += spot ? spot->unjudged : 0;
  }
  return MIN(count, match->count);
}

bool element_is_set_aside(const Comparator *comparator, const Match *match, size_t index) {
  if (!g_hash_table_size(comparator->variation.spots))
    return false;
  unsigned column = match_base(match, index).place.column;
  return variation_allows(
      &comparator->variation,
      &(Sample){.position = position_in(match->key, match->alias, column, index), .gap = INFINITY});
}
