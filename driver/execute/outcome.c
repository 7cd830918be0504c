#include "execute/outcome.h"

#define PARITY "parity "
#define LEFT_OUT ".."
#define NOT_IN_PLACE "--"

enum { SAMPLED_INPUTS = 40, BRIEFS_PER_LINE = 48, LONGEST_GAP = 4, CELLS_PER_LINE = 6 };

guint64 take_number(const char **text, unsigned base) {
  char *end = NULL;
  guint64 number = g_ascii_strtoull(*text, &end, base);
  *text = end + (*end != '\0');
  return number;
}

Value take_value(const char **text) {
  Value value = {.region = (unsigned)take_number(text, 10)};
  value.offset = (gint64)take_number(text, 10);
  value.bits = take_number(text, 16);
  return value;
}

void outcome_read_results(const char *text, Outcome *outcome) {
  outcome->digest = (guint32)take_number(&text, 16);
  outcome->values = take_number(&text, 10);
  while (*text && outcome->sample_count < G_N_ELEMENTS(outcome->samples))
    outcome->samples[outcome->sample_count++] = take_value(&text);
}

static char *format_whole(const Outcome *outcome) {
  GString *text = g_string_new(NULL);
  g_string_printf(text, "%u %08x %" G_GUINT64_FORMAT, outcome->number, outcome->digest,
                  outcome->values);
  for (const Value *value = outcome->samples; value < outcome->samples + outcome->sample_count;
       value++)
    g_string_append_printf(text, " %u:%" G_GINT64_FORMAT "=%" G_GINT64_MODIFIER "x", value->region,
                           value->offset, value->bits);
  return g_string_free(text, FALSE);
}

typedef struct {
  guint turn; /* how many of its size came before it */
  const Outcome *outcome;
} Candidate;

static int compare_candidates(gconstpointer left, gconstpointer right) {
  const Candidate *a = left;
  const Candidate *b = right;
  return a->turn != b->turn
             ? (a->turn > b->turn) - (a->turn < b->turn)
             : (a->outcome->size > b->outcome->size) - (a->outcome->size < b->outcome->size);
}

/* Small inputs of as many sizes as there are, since those make the best witnesses. */
static GHashTable *choose_sampled(const GArray *outcomes) {
  g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
  FOR_EACH (const Outcome, outcome, outcomes) {
    if (outcome->end || !outcome->values || call_oddity(outcome->number) == ODD_OVERLAP ||
        outcome->number >= CALL_BULK_INPUTS)
      continue;
    Candidate candidate = {0, outcome};
    FOR_EACH (const Candidate, earlier, candidates)
      candidate.turn += earlier->outcome->size == outcome->size;
    g_array_append_val(candidates, candidate);
  }
  g_array_sort(candidates, compare_candidates);
  GHashTable *sampled = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < candidates->len && i < SAMPLED_INPUTS; i++)
    g_hash_table_add(sampled, (Outcome *)g_array_index(candidates, Candidate, i).outcome);
  return sampled;
}

static void append_briefs(GString *text, const GArray *outcomes, GHashTable *sampled) {
  guint32 next = 0;
  guint32 line_end = 0;
  FOR_EACH (const Outcome, outcome, outcomes) {
    if (g_hash_table_contains(sampled, outcome) ||
        (outcome->end && outcome->end != END_NOT_IN_PLACE))
      continue;
    if (outcome->number >= line_end || outcome->number > next + LONGEST_GAP) {
      g_string_append_printf(text, "\n%u+ ", next = outcome->number);
      line_end = next + BRIEFS_PER_LINE;
    }
    while (next++ < outcome->number)
      g_string_append(text, LEFT_OUT);
    if (outcome->end)
      g_string_append(text, NOT_IN_PLACE);
    else
      g_string_append_printf(text, "%02x", (guint8)outcome->digest);
  }
}

/* Most of the later cells are empty. */
static void append_parity(GString *text, const CallCell *parity) {
  for (guint first = 0; first < CALL_PARITY_CELLS; first++) {
    guint count = MIN(CELLS_PER_LINE, CALL_PARITY_CELLS - first);
    while (count && !parity[first + count - 1].seal)
      count--;
    if (!parity[first].seal)
      continue;
    g_autofree char *cells =
        g_base64_encode((const guchar *)(parity + first), count * sizeof *parity);
    g_string_append_printf(text, "\n" PARITY "%u %s", first, cells);
    first += count - 1;
  }
}

GStrv behaviour_format(const GArray *outcomes, const CallCell *parity) {
  g_autoptr(GString) text = g_string_new(NULL);
  g_autoptr(GHashTable) sampled = choose_sampled(outcomes);
  FOR_EACH (const Outcome, outcome, outcomes) {
    g_autofree char *line = g_hash_table_contains(sampled, outcome) ? format_whole(outcome) : NULL;
    g_string_append_printf(text, "%s%s", line ? "\n" : "", line ? line : "");
  }
  append_briefs(text, outcomes, sampled);
  append_parity(text, parity);
  return g_strsplit(text->str + (text->len > 0), "\n", 0);
}

static bool parse_briefs(const char *text, guint32 number, GArray *outcomes) {
  for (; *text; text += 2, number++) {
    Outcome outcome = {number, .is_brief = true};
    if (g_str_has_prefix(text, LEFT_OUT))
      continue;
    if (g_str_has_prefix(text, NOT_IN_PLACE))
      outcome.end = END_NOT_IN_PLACE;
    else if (g_ascii_isxdigit(text[0]) && g_ascii_isxdigit(text[1]))
      outcome.digest =
          (guint32)(g_ascii_xdigit_value(text[0]) * 16 + g_ascii_xdigit_value(text[1]));
    else
      return false;
    g_array_append_val(outcomes, outcome);
  }
  return true;
}

static bool parse_parity(const char *text, CallCell *parity) {
  guint64 first = take_number(&text, 10);
  gsize size = 0;
  g_autofree guchar *cells = g_base64_decode(text, &size);
  g_autofree char *again = g_base64_encode(cells, size);
  if (!size || size % sizeof *parity || !g_str_equal(again, text) || first >= CALL_PARITY_CELLS ||
      size / sizeof *parity > CALL_PARITY_CELLS - first)
    return false;
  memcpy(parity + first, cells, size);
  return true;
}

bool behaviour_parse(const char *line, Behaviour *behaviour) {
  if (g_str_has_prefix(line, PARITY))
    return parse_parity(line + strlen(PARITY), behaviour->parity);
  const char *rest = line;
  Outcome outcome = {.number = (guint32)take_number(&rest, 10)};
  if (rest > line && g_str_has_prefix(rest - 1, "+ "))
    return parse_briefs(rest + 1, outcome.number, behaviour->outcomes);
  outcome_read_results(rest, &outcome);
  g_array_append_val(behaviour->outcomes, outcome);
  g_autofree char *again = format_whole(&outcome);
  return g_str_equal(again, line);
}

bool behaviour_has_parity(const Behaviour *behaviour, const GArray *parity) {
  return memcmp(behaviour->parity, parity->data, sizeof behaviour->parity) == 0;
}

bool outcome_is_obstacle(const Outcome *outcome) {
  return outcome->end == END_PROCESSOR || outcome->end == END_IMPORT ||
         outcome->end == END_SYSTEM_CALL || outcome->end == END_FOREIGN_CODE;
}
