#include "compare/text_scan.h"

#include <math.h>

enum { SNIFFED_BYTES = 1 << 16, SHORTEST_HEX_WORD = 4, LONGEST_NUMBER = 512 };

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

/* The end of the number that starts at `start`, or `start`. */
static const char *skip_number(const char *start, const char *end, bool starts_word) {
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

static guint64 hash_byte(guint64 hash, char byte) {
  return (hash ^ (guchar)byte) * G_GUINT64_CONSTANT(0x100000001b3);
}

static guint64 hash_words(guint64 hash, const char *start, const char *end, bool after_number) {
  while (after_number && start < end && g_ascii_isspace(*start))
    start++;
  while (end > start && g_ascii_isspace(end[-1]))
    end--;
  for (; start < end; start++)
    hash = hash_byte(hash, *start);
  return hash_byte(hash, '\n');
}

guint64 wording_hash(Span line) {
  guint64 hash = G_GUINT64_CONSTANT(0xcbf29ce484222325);
  const char *words = line.data;
  Span rest = line;
  for (Span number; next_number(&rest, &number); words = rest.data)
    hash = hash_words(hash, words, number.data, true);
  return hash_words(hash, words, line.data + line.size, words != line.data);
}

bool is_lone_number(Span line) {
  return wording_hash(line) == wording_hash((Span){"0", 1});
}

static void copy_number(char text[LONGEST_NUMBER], Span number) {
  size_t size = MIN(number.size, LONGEST_NUMBER - 1);
  memcpy(text, number.data, size);
  text[size] = '\0';
}

Printed read_number(Span number) {
  char text[LONGEST_NUMBER];
  copy_number(text, number);
  if (*skip_sign(text, text + 1) == '*')
    return (Printed){0, INFINITY};
  bool hex = strpbrk(text, "xX") != NULL;
  char *exponent = strpbrk(text, hex ? "pP" : "eEdD");
  if (exponent && !hex)
    *exponent = 'e';
  const char *point = strchr(text, '.');
  const char *last = exponent ? exponent : text + strlen(text);
  double decimals = point && point < last ? (double)(last - point - 1) : 0;
  double power = exponent ? g_ascii_strtod(exponent + 1, NULL) : 0;
  double unit = hex ? exp2(power - 4 * decimals) : pow(10, power - decimals);
  double value = g_ascii_strtod(text, NULL);
  return (Printed){value, isfinite(value) ? unit / 2 + fabs(value) * 0x1p-50 : 0};
}

Printed read_hex_number(Span number) {
  char text[LONGEST_NUMBER];
  copy_number(text, number);
  char *end;
  guint64 value = g_ascii_strtoull(text, &end, 16);
  return (Printed){*end ? NAN : (double)value, 0};
}

/* No part may be tried afresh at each place in a long run of digits or spaces. */
#define NUMBER "[-+]?(?<!\\d)(?:\\d++\\.?+\\d*+|\\.\\d++)(?:[eEdD][-+]?\\d++)?"
#define DAY "\\b(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?\\b,?"
#define MONTH "\\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}"

// clang-format off
static const char noise_pattern[] =
    /* Dates and times of day. */
    "(?:" DAY " +)?(?:" MONTH " +\\d{1,2}\\b,?(?: +\\d{4})?|\\b\\d{1,2}[ -]" MONTH "[ -]\\d{4})"
    "|\\b\\d{4}[-/:_.]\\d\\d[-/:_.]\\d\\d(?:[-T_]+\\d\\d[-:_]\\d\\d[-:_]\\d\\d(?:\\.\\d+)?)?"
    "|\\b\\d\\d?[/.]\\d\\d?[/.](?:\\d{4}|\\d\\d)\\b"
    "|\\b\\d\\d?:\\d\\d(?::\\d\\d)?(?:\\.\\d+)?(?: [AP]M)?(?: [A-Z]{3,4})?(?: \\d{4}\\b)?"
    /* Durations, as time and ctest print them. */
    "|\\b(?:(?:real|user|sys)\\s+)?\\d+m\\d+[.,]\\d+s\\b|^(?:real|user|sys) \\d+\\.\\d\\d$"
    "|" NUMBER " ?(?:[mun]?sec(?:ond)?s?|[mun]?s|user|system|%CPU)\\b"
    "|(?i:\\b(?:elapsed|wall|cpu|runtime|took)\\b[a-z ()]{0,16}[=:\\s]+)" NUMBER
    /* Addresses. */
    "|\\b0x[57af][0-9a-f]{11}\\b"
    /* Versions. */
    "|(?:(?:\\b[A-Z]\\w+ )?(?i:[cf]lang|gcc)(?: version)? )?\\b\\d+\\.\\d+\\.\\d+\\w*(?: \\([^)]{0,120}\\))?"
    /* Flags, and words that say whether fast-math is on. */
    "|(?<![\\w-])--?(?:O[0-3sgz]?\\b|Ofast|g\\b|(?:[fmDUW]|std=|target=)[A-Za-z_][\\w=.+-]*)"
    "|(?i:\\b(?:no[- ])?_*(?:fast|finite)[-_ ]?math(?:[-_]only)?_*(?:\\W+(?:is )?"
    "(?:on|off|yes|no|true|false|(?:en|dis)abled|(?:un|not )?defined|[01])\\b(?!\\.\\d))?)";
// clang-format on

bool is_build_label(const char *label, guint64 largest) {
  static GRegex *compiler;
  static GRegex *flag;
  if (g_once_init_enter(&compiler)) {
    GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_CASELESS;
    flag = g_regex_new("(^|[ /])_*(fast|finite)[_ ]?math([_ ]only)?_*$", flags, 0, NULL);
    g_once_init_leave(
        &compiler,
        g_regex_new("(^|[ /])_*([cf]lang|gcc|gnuc)([_ ](version|major|minor|patchlevel))?_*$",
                    flags, 0, NULL));
  }
  return g_regex_match(compiler, label, 0, NULL) ||
         (largest <= 1 && g_regex_match(flag, label, 0, NULL));
}

char *without_noise(Span line) {
  static GRegex *noise;
  if (g_once_init_enter(&noise))
    g_once_init_leave(&noise, g_regex_new(noise_pattern, G_REGEX_RAW, 0, NULL));
  g_autofree char *text = g_strndup(line.data, line.size);
  char *quiet = g_regex_replace_literal(noise, text, -1, 0, " ", 0, NULL);
  if (!quiet || g_str_equal(quiet, text)) {
    g_free(quiet);
    return g_steal_pointer(&text);
  }
  /* Padding and the number of flags vary with the noise. */
  char *end = quiet;
  for (const char *p = g_strstrip(quiet); *p; p++)
    if (*p != ' ' || p[1] != ' ')
      *end++ = *p;
  *end = '\0';
  return quiet;
}
