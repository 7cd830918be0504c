/* `control` has a count of bytes that `data` holds as they are. Unless the block ends there, a
 * count of values to pass over follows, and the next one's style. And so on. */
#include "packs/printed.h"

#include "compare/values_file.h"
#include "packs/counts.h"

#include <math.h>
#include <stdio.h>

/* A style is a number of decimals, plus this for "%e" in place of "%f". The sign and the exponent
 * stay text, as programs write them in many ways. */
enum { WITH_EXPONENT = 128 };
/* A shorter word costs less as text, and may fit a value by chance. */
enum { FEWEST_DIGITS = 5, LONGEST_WORD = 63 };
/* So many values may go to other files between two of this one. */
enum { MOST_PASSED = 4096, MOST_TRIED = 4 };

typedef struct {
  size_t length; /* of its digits and its point */
  guint8 style;
  double value, slack;
} Word;

GBytes *printed_base(GBytes *bytes) {
  g_autoptr(Process) process = process_parse(bytes, true, NULL);
  if (!process)
    return NULL;
  size_t count = 0;
  for (guint i = 0; i < process->series->len; i++)
    count += ((const Series *)process->series->pdata[i])->count;
  double *values = g_new0(double, count);
  for (guint i = 0; i < process->series->len; i++) {
    const Series *series = process->series->pdata[i];
    for (size_t index = 0; index < series->count; index++) {
      Element element = series_element(series, index);
      if (element.place.order < count)
        values[element.place.order] = fabs((double)value_approximate(element.value));
    }
  }
  return g_bytes_new_take(values, count * sizeof *values);
}

static double value_at(const Delta *delta, size_t index) {
  return ((const double *)delta->base)[index];
}

static size_t values_left(const Delta *delta) {
  return (delta->base_size / sizeof(double)) - delta->position;
}

/* Returns the length, or 0 if it is too long. */
static size_t print(double value, guint8 style, char text[LONGEST_WORD + 1]) {
  int decimals = style % WITH_EXPONENT;
  int length = style >= WITH_EXPONENT ? snprintf(text, LONGEST_WORD + 1, "%.*e", decimals, value)
                                      : snprintf(text, LONGEST_WORD + 1, "%.*f", decimals, value);
  return length <= LONGEST_WORD ? strcspn(text, "e") : 0;
}

/* `at` is a digit. The slack is 0 for a word that is not worth a search. */
static Word read_word(const guint8 *at, size_t size) {
  char text[LONGEST_WORD + 1] = {0};
  memcpy(text, at, MIN(size, LONGEST_WORD));
  size_t whole = strspn(text, G_CSET_DIGITS);
  size_t decimals = text[whole] == '.' ? strspn(text + whole + 1, G_CSET_DIGITS) : 0;
  Word word = {.length = whole + (decimals ? decimals + 1 : 0), .style = (guint8)decimals};
  size_t zeros = MIN(strspn(text, "0."), word.length);
  size_t digits = word.length - zeros - (decimals && zeros <= whole);
  if (digits < FEWEST_DIGITS)
    return word;
  char *end = NULL;
  word.value = strtod(text, &end);
  word.style += end > text + word.length + 1 ? WITH_EXPONENT : 0;
  word.slack = word.value * exp10(1 - (double)MIN(digits, DBL_DIG));
  return word;
}

/* Whether one of the next values prints as the word at `at`, and how many come before it. */
static bool find_value(const Delta *delta, const guint8 *at, Word word, size_t *passed) {
  size_t most = word.slack > 0 ? MIN(values_left(delta), MOST_PASSED) : 0;
  char text[LONGEST_WORD + 1];
  for (size_t i = 0, tried = 0; i < most && tried < MOST_TRIED; i++) {
    double value = value_at(delta, delta->position + i);
    if (!(fabs(value - word.value) <= word.slack))
      continue;
    tried++;
    *passed = i;
    if (print(value, word.style, text) == word.length && memcmp(text, at, word.length) == 0)
      return true;
  }
  return false;
}

void printed_encode(Delta *delta, const guint8 *block, size_t size, const DeltaParts *parts) {
  guint8 *control = parts->control->data;
  guint8 *data = parts->data->data;
  size_t written = 0;
  for (size_t at = 0; at < size;) {
    Word word = g_ascii_isdigit(block[at]) ? read_word(block + at, size - at) : (Word){.length = 1};
    size_t passed = 0;
    if (find_value(delta, block + at, word, &passed)) {
      control = count_write(count_write(control, at - written), passed);
      *control++ = word.style;
      data = mempcpy(data, block + written, at - written);
      delta->position += passed + 1;
      written = at + word.length;
    }
    at += word.length;
  }
  control = count_write(control, size - written);
  data = mempcpy(data, block + written, size - written);
  g_byte_array_set_size(parts->control, (guint)(control - parts->control->data));
  g_byte_array_set_size(parts->data, (guint)(data - parts->data->data));
}

bool printed_decode(Delta *delta, const DeltaParts *parts, guint8 *block, size_t size) {
  guint next_count = 0;
  size_t next_byte = 0;
  for (const guint8 *end = block + size;;) {
    size_t length = 0;
    if (!count_read(parts->control, &next_count, &length) ||
        length > MIN((size_t)(end - block), parts->data->len - next_byte))
      return false;
    if (length)
      block = mempcpy(block, parts->data->data + next_byte, length);
    next_byte += length;
    if (block == end)
      return true;
    size_t passed = 0;
    if (!count_read(parts->control, &next_count, &passed) || passed >= values_left(delta) ||
        next_count == parts->control->len)
      return false;
    char text[LONGEST_WORD + 1];
    length =
        print(value_at(delta, delta->position + passed), parts->control->data[next_count++], text);
    if (length > (size_t)(end - block))
      return false;
    block = mempcpy(block, text, length);
    delta->position += passed + 1;
  }
}
