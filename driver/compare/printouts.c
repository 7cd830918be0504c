#include "compare/printouts.h"

#include "compare/text_scan.h"

#include <math.h>

/* Values that print alike lie together. No more of them than this are tried for one position. */
enum { MAX_TRIED = 4096 };
enum { FAR_BELOW_A_DIGIT = 16 };
/* It sorts, which a NaN does not. */
static const double nan_magnitude = -1;

/* A value that differs. */
typedef struct {
  double magnitudes[2];  /* twice the same if one run lacks it */
  guint32 file, wording; /* where it was printed, or 0 */
  guint32 passed[2];   /* of those that print like this first one, how many are used at each end */
  bool flips;          /* its sign differs */
  bool fits_by_chance; /* what it was last found for might be something else's printout */
  bool is_spent;       /* it was used for such a one */
} Changed;

enum { ONLY_IN_BASE, ONLY_IN_OTHER, IN_BOTH, KINDS };

struct Printouts {
  const Alignment *alignment;
  bool explains_lines;
  GArray *values[KINDS]; /* of Changed, sorted */
};

Printouts *printouts_new(const Alignment *alignment, bool explains_lines) {
  Printouts *printouts = g_new0(Printouts, 1);
  printouts->alignment = alignment;
  printouts->explains_lines = explains_lines;
  return printouts;
}

void printouts_free(Printouts *printouts) {
  for (int kind = 0; kind < KINDS && printouts->values[kind]; kind++)
    g_array_unref(printouts->values[kind]);
  g_free(printouts);
}

static double sortable(double magnitude) {
  return isnan(magnitude) ? nan_magnitude : fabs(magnitude);
}

static void gather(Printouts *printouts, const Match *match) {
  for (size_t i = 0; (i = match_skip_equal(match, i)) < match->count; i++) {
    if (i % RELEASE_INTERVAL == RELEASE_INTERVAL - 1 || (i && i % RELEASE_INTERVAL == 0)) {
      observation_release_pages(printouts->alignment->base);
      observation_release_pages(printouts->alignment->other);
    }
    Value a = match_base(match, i).value;
    Value b = match_partner(match, i).value;
    if (a.type == b.type && a.low == b.low && a.high == b.high)
      continue;
    double sides[] = {(double)value_approximate(a.type ? a : b),
                      (double)value_approximate(b.type ? b : a)};
    Changed changed = {.magnitudes = {sortable(sides[0]), sortable(sides[1])},
                       .flips = !signbit(sides[0]) != !signbit(sides[1])};
    g_array_append_val(printouts->values[!b.type   ? ONLY_IN_BASE
                                         : !a.type ? ONLY_IN_OTHER
                                                   : IN_BOTH],
                       changed);
  }
}

static int by_magnitude(gconstpointer a, gconstpointer b) {
  double x = ((const Changed *)a)->magnitudes[0];
  double y = ((const Changed *)b)->magnitudes[0];
  return (x > y) - (x < y);
}

static GArray *values_of(Printouts *printouts, int kind) {
  if (printouts->values[kind])
    return printouts->values[kind];
  for (int each = 0; each < KINDS; each++)
    printouts->values[each] = g_array_new(FALSE, FALSE, sizeof(Changed));
  for (guint i = 0; i < printouts->alignment->matches->len; i++) {
    const Match *match = printouts->alignment->matches->pdata[i];
    if (!series_is_named(match_series(match)))
      gather(printouts, match);
  }
  for (int each = 0; each < KINDS; each++)
    g_array_sort(printouts->values[each], by_magnitude);
  return printouts->values[kind];
}

/* How many of `count` values lie below `limit`. */
static size_t count_below(const Changed *values, size_t count, double limit) {
  size_t low = 0;
  while (count) {
    size_t half = count / 2;
    low += values[low + half].magnitudes[0] < limit ? count - half : 0;
    count = half;
  }
  return low;
}

/* The same for a limit that few are likely to reach, and which counts too. */
static size_t count_up_to(const Changed *values, size_t count, double limit) {
  size_t reach = 1;
  while (reach < count && values[reach].magnitudes[0] <= limit)
    reach *= 2;
  count = MIN(reach, count);
  return isinf(limit) ? count : count_below(values, count, nextafter(limit, INFINITY));
}

static double lowest(const Printed *printed) {
  return isnan(printed->magnitude) ? nan_magnitude : fmax(printed->magnitude - printed->slack, 0);
}

static double highest(const Printed *printed) {
  return isnan(printed->magnitude) ? nan_magnitude : printed->magnitude + printed->slack;
}

/* A short number may stand anywhere by chance, unless it took a last bit to change its digits.
 * Other numbers are copies wherever they recur. */
static bool may_be_chance(const Changed *value, const Printed printed[2]) {
  return printed[0].is_short && printed[1].is_short &&
         !(fabs(value->magnitudes[0] - value->magnitudes[1]) <
               printed[0].slack / FAR_BELOW_A_DIGIT &&
           value->magnitudes[0] != value->magnitudes[1]);
}

static bool is_free(const Changed *value, const Printed printed[2], PrintedIn where) {
  return !value->file || !(value->is_spent || may_be_chance(value, printed)) ||
         (value->file != (guint32)(where.file | 1) && value->wording == (guint32)where.wording);
}

static bool signs_differ(const Printed printed[2]) {
  return (*printed[0].text.data == '-') != (*printed[1].text.data == '-');
}

/* A program may print a sign of its own before a magnitude. Zeros and NaNs lose theirs at times. */
static bool explains_signs(const Changed *value, const Printed printed[2]) {
  return value->flips || !signs_differ(printed) ||
         !(printed[0].magnitude > 0 && printed[1].magnitude > 0);
}

static Changed *find(GArray *values, const Printed printed[2], PrintedIn where) {
  size_t first = count_below(array_start(values), values->len, lowest(&printed[0]));
  Changed *alike = &g_array_index(values, Changed, first);
  size_t count = count_up_to(alike, values->len - first, highest(&printed[0]));
  if (!count)
    return NULL;
  /* A value whose digits change lies near the edge of those that print alike. */
  bool from_top = printed[1].magnitude > printed[0].magnitude;
  guint32 *passed = &alike->passed[from_top];
  while (*passed < count && alike[from_top ? count - 1 - *passed : *passed].file)
    ++*passed;
  Changed *found = NULL;
  for (size_t tried = 0; tried < MIN(count, MAX_TRIED); tried++) {
    size_t step = (*passed + tried) % count;
    Changed *value = &alike[from_top ? count - 1 - step : step];
    if (value->magnitudes[1] < lowest(&printed[1]) || value->magnitudes[1] > highest(&printed[1]) ||
        !is_free(value, printed, where) || !explains_signs(value, printed))
      continue;
    /* One with other signs may be all that a later printout has. */
    bool has_its_signs = value->flips == signs_differ(printed);
    found = has_its_signs || !found ? value : found;
    if (has_its_signs || !may_be_chance(value, printed))
      break;
  }
  if (found)
    found->fits_by_chance = may_be_chance(found, printed);
  return found;
}

static void use(Changed *value, PrintedIn where) {
  value->file = (guint32)(where.file | 1);
  value->wording = (guint32)where.wording;
  value->is_spent |= value->fits_by_chance;
}

static Changed *skip_if_found(GArray *values, const Printed printed[2], Span rests[2],
                              PrintedIn where) {
  Changed *value = printed[0].text.size && printed[1].text.size &&
                           span_compare(printed[0].text, printed[1].text) != 0
                       ? find(values, printed, where)
                       : NULL;
  for (int side = 0; value && side < 2; side++)
    rests[side] = span_between(span_end(printed[side].text), span_end(rests[side]));
  return value;
}

/* Where fields are full, as in 1.502.25, a number's digits run on to the next one's point. */
static bool runs_on(const Printed *printed, Span rest) {
  const char *end = span_end(printed->text);
  return span_end(rest) - end > 1 && *end == '.' && g_ascii_isdigit(end[1]);
}

static Printed read_field(Span rest, size_t decimals) {
  Printed whole = read_number(rest, NOTATION_PLAIN);
  const char *point = runs_on(&whole, rest) ? memchr(rest.data, '.', whole.text.size) : NULL;
  return point && decimals < (size_t)(span_end(whole.text) - point)
             ? read_number(span_between(rest.data, point + 1 + decimals), NOTATION_PLAIN)
             : whole;
}

static Changed *skip_full_fields(GArray *values, Span rests[2], size_t decimals, PrintedIn where) {
  for (Span next[] = {rests[0], rests[1]};;) {
    Printed printed[] = {read_field(next[0], decimals), read_field(next[1], decimals)};
    if (!printed[0].text.size || span_compare(printed[0].text, printed[1].text) != 0)
      return skip_if_found(values, printed, rests, where);
    for (int side = 0; side < 2; side++)
      next[side] = span_between(span_end(printed[side].text), span_end(next[side]));
  }
}

static Changed *skip_printout(Printouts *printouts, Span rests[2], PrintedIn where) {
  enum { MAX_DECIMALS = 17 };
  GArray *values = values_of(printouts, IN_BOTH);
  Changed *value = NULL;
  bool has_full_fields = false;
  for (Notation notation = 0; notation < NOTATION_COUNT && values->len && !value; notation++) {
    Printed printed[] = {read_number(rests[0], notation), read_number(rests[1], notation)};
    bool is_cut = runs_on(&printed[0], rests[0]) || runs_on(&printed[1], rests[1]);
    has_full_fields |= is_cut && notation == NOTATION_PLAIN;
    /* "7,2.5" starts with no 7,2. */
    if (!is_cut || notation == NOTATION_PLAIN)
      value = skip_if_found(values, printed, rests, where);
  }
  for (size_t decimals = MAX_DECIMALS; has_full_fields && decimals && !value; decimals--)
    value = skip_full_fields(values, rests, decimals, where);
  return value;
}

bool printouts_skip(Printouts *printouts, Span rests[2], PrintedIn where) {
  Changed *value = skip_printout(printouts, rests, where);
  if (value)
    use(value, where);
  return value != NULL;
}

/* Stops after a line feed, and returns whether it met one. */
static bool skip_padding(Span *rest) {
  while (rest->size && g_ascii_isspace(*rest->data)) {
    *rest = (Span){rest->data + 1, rest->size - 1};
    if (rest->data[-1] == '\n')
      return true;
  }
  return false;
}

static bool skip_equal_token(Span rests[2]) {
  Span tokens[2];
  for (int side = 0; side < 2; side++) {
    const char *end = skip_number(rests[side].data, span_end(rests[side]), true);
    tokens[side] = span_between(rests[side].data, MAX(end, rests[side].data + 1));
    rests[side] = span_between(span_end(tokens[side]), span_end(rests[side]));
  }
  return span_compare(tokens[0], tokens[1]) == 0;
}

static bool skip_wrapped(Printouts *printouts, Span rests[2], PrintedIn where, bool uses) {
  /* The first break that moves is next to a printout. */
  enum { BREAKS_BEFORE_PRINTOUT = 1 };
  bool found = false;
  for (int breaks = 0; found || breaks <= BREAKS_BEFORE_PRINTOUT;) {
    bool ends[] = {skip_padding(&rests[0]), skip_padding(&rests[1])};
    if ((ends[0] || !rests[0].size) && (ends[1] || !rests[1].size))
      return found;
    breaks += ends[0] || ends[1];
    if (ends[0] || ends[1])
      continue;
    Changed *value = skip_printout(printouts, rests, where);
    found |= value != NULL;
    if (value && uses)
      use(value, where);
    if (!value && (!rests[0].size || !rests[1].size || !skip_equal_token(rests)))
      return false;
  }
  return false;
}

bool printouts_skip_wrapped_lines(Printouts *printouts, Span rests[2], PrintedIn where) {
  Span after[] = {rests[0], rests[1]};
  if (!values_of(printouts, IN_BOTH)->len ||
      !skip_wrapped(printouts, (Span[]){rests[0], rests[1]}, where, false) ||
      !skip_wrapped(printouts, after, where, true))
    return false;
  memcpy(rests, after, sizeof after);
  return true;
}

bool printouts_explain_line(Printouts *printouts, int side, Span line, PrintedIn where) {
  if (!printouts->explains_lines)
    return false;
  GArray *values = values_of(printouts, side);
  bool found = false;
  for (Span number; values->len && next_number(&line, &number);) {
    Changed *value = NULL;
    for (Notation notation = 0; notation < NOTATION_COUNT && !value; notation++) {
      Printed printed = read_number(span_between(number.data, span_end(line)), notation);
      value = printed.text.size ? find(values, (Printed[]){printed, printed}, where) : NULL;
    }
    if (value)
      use(value, where);
    found |= value != NULL;
  }
  return found;
}
