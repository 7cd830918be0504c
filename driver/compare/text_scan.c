#include "compare/text_scan.h"

#include <math.h>

enum { SNIFFED_BYTES = 1 << 16, SHORTEST_HEX_WORD = 4, LONGEST_NUMBER = 512, SHORT_DIGITS = 4 };
enum { LEAST_LONG_NUMBER = 10000 };

bool is_binary(Span content) {
  size_t size = MIN(content.size, SNIFFED_BYTES);
  size_t high = 0;
  for (size_t i = 0; i < size; i++) {
    guchar c = (guchar)content.data[i];
    if (c < '\a' || (c > '\r' && c < ' ' && c != '\033'))
      return true;
    high += c >= 0x80;
  }
  /* Some Latin-1 is still text. The sample may end within a character. */
  const char *valid_end = content.data;
  return high > size / 8 && !g_utf8_validate_len(content.data, size, &valid_end) &&
         (size == content.size || content.data + size - valid_end >= 4);
}

static const char *skip_digits(const char *p, const char *end, bool hex) {
  while (p < end && (hex ? g_ascii_isxdigit(*p) : g_ascii_isdigit(*p)))
    p++;
  return p;
}

static const char *skip_sign(const char *p, const char *end) {
  return p + (p < end && (*p == '-' || *p == '+'));
}

static const char *skip_mantissa(const char *start, const char *end, bool hex) {
  const char *p = skip_digits(start, end, hex);
  if (p == end || *p != '.')
    return p;
  const char *after = skip_digits(p + 1, end, hex);
  return after - start > 1 ? after : start;
}

static const char *skip_exponent(const char *p, const char *end, const char *letters) {
  if (p == end || !*p || !strchr(letters, *p))
    return p;
  const char *digits = skip_sign(p + 1, end);
  const char *after = skip_digits(digits, end, false);
  return after > digits ? after : p;
}

static bool ends_word(const char *p, const char *end) {
  return p == end || !g_ascii_isalnum(*p);
}

/* NaN, infinity, and the stars of a Fortran field that is too narrow. */
static const char *skip_special(const char *p, const char *end) {
  static const char *const words[] = {"nan", "inf", "infinity"};
  for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
    size_t length = strlen(words[i]);
    if ((size_t)(end - p) >= length && (*p | 0x20) == *words[i] &&
        g_ascii_strncasecmp(p, words[i], length) == 0 && ends_word(p + length, end))
      return p + length;
  }
  const char *stars = p;
  while (stars < end && *stars == '*')
    stars++;
  return stars - p > 2 ? stars : p;
}

const char *skip_number(const char *start, const char *end, bool starts_word) {
  const char *p = starts_word ? skip_sign(start, end) : start;
  if (end - p > 2 && p[0] == '0' && (p[1] | 0x20) == 'x' && g_ascii_isxdigit(p[2]))
    return skip_exponent(skip_mantissa(p + 2, end, true), end, "pP");
  const char *after = skip_mantissa(p, end, false);
  if (after > p)
    after = skip_exponent(after, end, "eEdD");
  else if (starts_word)
    after = skip_special(p, end);
  if (starts_word && !ends_word(after, end)) {
    const char *hex = skip_digits(p, end, true);
    if (hex > after && hex - p >= SHORTEST_HEX_WORD && ends_word(hex, end))
      after = hex;
  }
  return after > p ? after : start;
}

bool next_number(Span *rest, Span *number) {
  const char *end = rest->data + rest->size;
  for (const char *p = rest->data; p < end; p++) {
    if (*p == ' ')
      continue;
    const char *after = skip_number(p, end, p == rest->data || !g_ascii_isalnum(p[-1]));
    if (after > p) {
      *number = (Span){p, (size_t)(after - p)};
      *rest = (Span){after, (size_t)(end - after)};
      return true;
    }
  }
  return false;
}

/* A point, a comma, an apostrophe, or one of two spaces that do not break. */
static const char *skip_separator(const char *p, const char *end) {
  static const char *const wide[] = {"\u00a0", "\u202f", "\u2019"};
  for (size_t i = 0; p < end && (guchar)*p >= 0x80 && i < G_N_ELEMENTS(wide); i++)
    if ((size_t)(end - p) >= strlen(wide[i]) && memcmp(p, wide[i], strlen(wide[i])) == 0)
      return p + strlen(wide[i]);
  return p + (p < end && (*p == '.' || *p == ',' || *p == '\''));
}

bool may_continue_number(Span rest) {
  const char *end = span_end(rest);
  const char *p = MAX(skip_separator(rest.data, end), skip_sign(rest.data, end));
  return p > rest.data && p < end && g_ascii_isdigit(*p);
}

Span without_padding(Span text) {
  while (text.size && g_ascii_isspace(*text.data))
    text = (Span){text.data + 1, text.size - 1};
  while (text.size && g_ascii_isspace(span_end(text)[-1]))
    text.size--;
  return text;
}

guint64 wording_hash(Span line) {
  guint64 hash = HASH_START;
  Span rest = line;
  bool continues = false;
  for (Span number, words = rest; next_number(&rest, &number); words = rest) {
    /* The comma of "1,-2" counts as little as that of "1,2". */
    if (!continues &&
        !(words.data > line.data && *words.data == ',' && number.data == words.data + 1))
      hash = hash_span(hash, without_padding(span_between(words.data, number.data)));
    continues = may_continue_number(rest);
  }
  return hash_span(hash, rest.data == line.data ? line : without_padding(rest));
}

static long double power_of_ten(int exponent) {
  long double power = 1;
  long double square = 10;
  for (int rest = abs(exponent); rest; rest /= 2) {
    power *= rest % 2 ? square : 1;
    square *= square;
  }
  return exponent < 0 ? 1 / power : power;
}

/* A group has three digits, or two before the last, as in India. */
static const char *skip_group_separator(const char *p, const char *end, char point) {
  const char *group = p < end && *p != point ? skip_separator(p, end) : p;
  const char *after = skip_digits(group, end, false);
  return after - group == 3 || (after - group == 2 && after < end && *after == *p) ? group : p;
}

static int read_exponent(const char **cursor, const char *end, bool may_lack_letter) {
  enum { LARGEST = 9999, DIGITS_WITHOUT_LETTER = 3 };
  const char *p = *cursor;
  const char *after = skip_exponent(p, end, "eEdD");
  if (after > p)
    p++;
  else if (may_lack_letter && skip_sign(p, end) > p &&
           skip_digits(p + 1, end, false) == p + 1 + DIGITS_WITHOUT_LETTER)
    after = p + 1 + DIGITS_WITHOUT_LETTER;
  int exponent = 0;
  for (const char *digit = skip_sign(p, after); digit < after; digit++)
    exponent = MIN(exponent * 10 + *digit - '0', LARGEST);
  *cursor = after;
  return exponent && *p == '-' ? -exponent : exponent;
}

/* strtod is several times slower, and knows one locale. */
static Printed read_decimal(const char *start, const char *end, Notation notation) {
  char point = notation == NOTATION_DECIMAL_COMMA ? ',' : '.';
  guint64 significand = 0;
  int dropped = 0; /* digits that no double has */
  int digits = 0;
  int decimals = 0;
  bool has_point = false;
  const char *p = start;
  for (; p < end && digits < LONGEST_NUMBER; p++) {
    if (digits && !has_point && notation != NOTATION_PLAIN)
      p = skip_group_separator(p, end, point);
    if (g_ascii_isdigit(*p)) {
      if (significand < G_MAXINT64 / 10)
        significand = significand * 10 + (guint64)(*p - '0');
      else
        dropped++;
      digits++;
      decimals += has_point;
    } else if (*p == point && !has_point) {
      has_point = true;
    } else {
      break;
    }
  }
  if (!digits)
    return (Printed){.text = {start, 0}};
  p -= p[-1] == ',';
  long double unit = power_of_ten(read_exponent(&p, end, notation == NOTATION_GROUPED) - decimals);
  return (Printed){span_between(start, p), (double)(significand * power_of_ten(dropped) * unit),
                   (double)(unit / 2), significand < LEAST_LONG_NUMBER};
}

/* Integers in hex or octal, hex floats, NaNs and infinities. */
static Printed read_by_library(const char *start, const char *end, Notation notation) {
  char text[LONGEST_NUMBER];
  size_t size = MIN((size_t)(end - start), sizeof text - 1);
  memcpy(text, start, size);
  text[size] = '\0';
  char *after;
  if (notation != NOTATION_PLAIN) {
    guint64 integer = g_ascii_strtoull(text, &after, notation == NOTATION_HEX ? 16 : 8);
    return (Printed){
        {start, (size_t)(after - text)}, (double)integer, 0, after - text <= SHORT_DIGITS};
  }
  double value = g_ascii_strtod(text, &after);
  *after = '\0';
  const char *point = strchr(text, '.');
  const char *exponent = strpbrk(text, "pP");
  double decimals = point && exponent ? (double)(exponent - point - 1) : 0;
  double slack = exponent ? exp2(g_ascii_strtod(exponent + 1, NULL) - 4 * decimals - 1) : 0;
  return (Printed){.text = {start, (size_t)(after - text)}, value, slack, !isfinite(value)};
}

Printed read_number(Span text, Notation notation) {
  const char *end = span_end(text);
  const char *p = skip_sign(text.data, end);
  const char *special = skip_special(p, end);
  bool is_hex = end - p > 2 && p[0] == '0' && (p[1] | 0x20) == 'x';
  Printed printed = {.text = {p, 0}};
  if (special > p && *p == '*')
    printed = (Printed){.text = span_between(p, special), .slack = INFINITY, .is_short = true};
  else if (notation >= NOTATION_HEX && p < end && g_ascii_isxdigit(*p))
    printed = read_by_library(p, end, notation);
  else if (notation < NOTATION_HEX)
    printed = special > p || is_hex ? read_by_library(p, end, NOTATION_PLAIN)
                                    : read_decimal(p, end, notation);
  if (printed.text.size)
    printed.text = span_between(text.data, span_end(printed.text));
  printed.slack += isfinite(printed.magnitude) ? printed.magnitude * 0x1p-50 : 0;
  return printed;
}
