/* The Nth line with a given wording is compared with the Nth such line of the other text, so an
 * extra line disturbs only its like. Lines that are left over get a second pass without their
 * noise, which is too slow to remove from all. */
#include "compare/text_diff.h"

#include "compare/text_scan.h"

enum {
  MAX_WAITING = 200000,
  /* A column that has been a printout this often is one. */
  TRUSTED = 32,
  TRUSTED_COLUMNS = 64,
  MAX_TRUSTED_WORDINGS = 4096,
  RELEASED_BYTES = 16 << 20
};

typedef struct {
  Span text, quiet; /* as printed, and as compared */
  size_t number;
  int side;
} Line;

/* Lines of one wording and side that have no partner yet. */
typedef struct {
  guint64 wording;
  GQueue lines;
} Waiting;

typedef struct {
  guint64 wording;
  guint8 printouts[TRUSTED_COLUMNS];
} Trust;

typedef struct {
  const TextDiff *diff;
  GHashTable *waiting, *trust; /* by wording */
  size_t waiting_count;
  bool reordered, had_leftovers;
  bool in_step; /* the texts have equally many lines, so neighbours are partners if they can be */
  TextChange first_reordered;
} Pass;

static void waiting_free(gpointer data) {
  g_queue_clear_full(&((Waiting *)data)->lines, g_free);
  g_free(data);
}

static bool is_printout(Pass *pass, const TextChange *change) {
  Trust *trust = g_hash_table_lookup(pass->trust, &change->wording);
  if (!trust && g_hash_table_size(pass->trust) < MAX_TRUSTED_WORDINGS) {
    trust = g_new0(Trust, 1);
    trust->wording = change->wording;
    g_hash_table_add(pass->trust, trust);
  }
  guint8 *count = trust ? &trust->printouts[MIN(change->column, TRUSTED_COLUMNS - 1)] : NULL;
  if (count && *count == TRUSTED)
    return true;
  bool explained = echoes_explain_change(pass->diff->echoes, change->numbers);
  if (count)
    *count = explained ? *count + 1 : 0;
  return explained;
}

static bool numbers_differ(const Span numbers[2]) {
  if (numbers[0].size == numbers[1].size &&
      memcmp(numbers[0].data, numbers[1].data, numbers[0].size) == 0)
    return false;
  /* "nan" and "-nan" */
  return (numbers[0].data[numbers[0].size - 1] | 0x20) != 'n' ||
         (numbers[1].data[numbers[1].size - 1] | 0x20) != 'n';
}

/* Moves `change` on to the next pair of numbers that nothing explains. */
static bool next_unexplained(Pass *pass, Span rests[2], TextChange *change) {
  while (next_number(&rests[0], &change->numbers[0]) &&
         next_number(&rests[1], &change->numbers[1])) {
    change->column++;
    if (numbers_differ(change->numbers) && !is_printout(pass, change))
      return true;
  }
  return false;
}

static Span span_of_text(const char *text) {
  return (Span){text, strlen(text)};
}

static bool compare_lines(Pass *pass, const Line *a, const Line *b, guint64 wording) {
  TextChange change = {TEXT_NUMBER, {a->text, b->text}, a->number, .wording = wording};
  if (!next_unexplained(pass, (Span[]){a->quiet, b->quiet}, &change))
    return true;
  g_autofree char *first = without_noise(a->text);
  g_autofree char *second = without_noise(b->text);
  Span rests[] = {span_of_text(first), span_of_text(second)};
  change.wording = wording_hash(rests[0]);
  change.column = 0;
  if (change.wording != wording_hash(rests[1])) {
    change.kind = TEXT_WORDING;
    return pass->diff->visit(&change, pass->diff->context);
  }
  while (next_unexplained(pass, rests, &change))
    if (!pass->diff->visit(&change, pass->diff->context))
      return false;
  return true;
}

/* Compares `line` with its partner, or lets it wait for one. */
static bool offer(Pass *pass, const Line *line, guint64 wording) {
  Waiting *waiting = g_hash_table_lookup(pass->waiting, &wording);
  if (!waiting) {
    waiting = g_new0(Waiting, 1);
    waiting->wording = wording;
    g_hash_table_add(pass->waiting, waiting);
  }
  const Line *oldest = g_queue_peek_head(&waiting->lines);
  if (!oldest || oldest->side == line->side) {
    g_queue_push_tail(&waiting->lines, g_memdup2(line, sizeof *line));
    pass->waiting_count++;
    return true;
  }
  g_autofree Line *partner = g_queue_pop_head(&waiting->lines);
  pass->waiting_count--;
  if (g_queue_is_empty(&waiting->lines))
    g_hash_table_remove(pass->waiting, &wording);
  pass->reordered |= partner->number != line->number;
  return compare_lines(pass, line->side ? partner : line, line->side ? line : partner, wording);
}

static int by_position(gconstpointer a, gconstpointer b) {
  const Line *x = a;
  const Line *y = b;
  return x->number != y->number ? (x->number < y->number ? -1 : 1) : x->side - y->side;
}

static GArray *take_waiting(Pass *pass) {
  GArray *lines = g_array_new(FALSE, FALSE, sizeof(Line));
  GHashTableIter iterator;
  g_hash_table_iter_init(&iterator, pass->waiting);
  for (Waiting *waiting; g_hash_table_iter_next(&iterator, (gpointer *)&waiting, NULL);)
    for (const GList *link = waiting->lines.head; link; link = link->next)
      g_array_append_vals(lines, link->data, 1);
  g_hash_table_remove_all(pass->waiting);
  pass->waiting_count = 0;
  g_array_sort(lines, by_position);
  return lines;
}

static const Line *next_leftover(const TextDiff *diff, const GArray *lines, int side, guint *next) {
  while (*next < lines->len) {
    const Line *line = &g_array_index(lines, Line, (*next)++);
    if (line->side == side && !diff->is_unstable(line->text, diff->context) &&
        !echoes_explain_line(diff->echoes, side, line->text))
      return line;
  }
  return NULL;
}

/* Leftovers of the two texts are shown in pairs, in order. */
static bool report_leftovers(const TextDiff *diff, const GArray *lines) {
  for (guint next[] = {0, 0};;) {
    const Line *a = next_leftover(diff, lines, 0, &next[0]);
    const Line *b = next_leftover(diff, lines, 1, &next[1]);
    if ((!a && (!b || diff->cut_short[0])) || (!b && diff->cut_short[1]))
      return true;
    TextChange change = {.kind = TEXT_WORDING,
                         .lines = {a ? a->text : (Span){0}, b ? b->text : (Span){0}},
                         .line_number = a ? a->number : b->number};
    if (!diff->visit(&change, diff->context))
      return false;
  }
}

static bool settle_leftovers(Pass *pass) {
  g_autoptr(GArray) noisy = take_waiting(pass);
  g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
  pass->had_leftovers |= noisy->len > 0;
  for (guint i = 0; i < noisy->len; i++) {
    Line line = g_array_index(noisy, Line, i);
    char *quiet = without_noise(line.text);
    g_ptr_array_add(texts, quiet);
    line.quiet = span_of_text(quiet);
    bool is_all_noise = line.text.size && !line.quiet.size;
    if (!is_all_noise && !offer(pass, &line, wording_hash(line.quiet)))
      return false;
  }
  g_autoptr(GArray) leftovers = take_waiting(pass);
  return report_leftovers(pass->diff, leftovers);
}

static bool take_line(Span *rest, Line *line) {
  if (!rest->size)
    return false;
  const char *newline = memchr(rest->data, '\n', rest->size);
  size_t size = newline ? (size_t)(newline - rest->data) : rest->size;
  line->text = line->quiet = (Span){rest->data, size};
  line->number++;
  size += newline != NULL;
  *rest = (Span){rest->data + size, rest->size - size};
  return true;
}

static void skip_equal_lines(Span rests[2], Line lines[2]) {
  size_t size = MIN(MIN(rests[0].size, rests[1].size), RELEASED_BYTES);
  size_t equal = common_prefix(rests[0].data, rests[1].data, size);
  const char *last = equal ? memrchr(rests[0].data, '\n', equal) : NULL;
  if (!last)
    return;
  equal = (size_t)(last - rests[0].data) + 1;
  size_t count = count_newlines((Span){rests[0].data, equal});
  for (int side = 0; side < 2; side++) {
    rests[side] = (Span){rests[side].data + equal, rests[side].size - equal};
    lines[side].number += count;
  }
}

static size_t count_lines(GBytes *text) {
  Span rest = span_of(text);
  size_t count = 0;
  while (rest.size) {
    size_t size = MIN(rest.size, RELEASED_BYTES);
    count += count_newlines((Span){rest.data, size});
    rest = (Span){rest.data + size, rest.size - size};
    release_pages(text);
  }
  return count;
}

static bool compare_next_lines(Pass *pass, Span rests[2], Line lines[2]) {
  bool present[] = {take_line(&rests[0], &lines[0]), take_line(&rests[1], &lines[1])};
  guint64 wordings[] = {wording_hash(lines[0].text), wording_hash(lines[1].text)};
  if (present[0] && present[1] && wordings[0] == wordings[1] &&
      (pass->in_step || !g_hash_table_contains(pass->waiting, &wordings[0])))
    return compare_lines(pass, &lines[0], &lines[1], wordings[0]);
  if (!pass->first_reordered.line_number) {
    const TextDiff *diff = pass->diff;
    pass->in_step = !diff->unordered && count_lines(diff->texts[0]) == count_lines(diff->texts[1]);
    pass->first_reordered = (TextChange){.kind = TEXT_ORDER,
                                         .lines = {lines[0].text, lines[1].text},
                                         .line_number = lines[0].number};
  }
  return (!present[0] || offer(pass, &lines[0], wordings[0])) &&
         (!present[1] || offer(pass, &lines[1], wordings[1])) &&
         (pass->waiting_count < MAX_WAITING || settle_leftovers(pass));
}

/* A run that was stopped may end in half a line. */
static Span whole_lines(const TextDiff *diff, int side) {
  Span text = span_of(diff->texts[side]);
  if (!text.data)
    return (Span){"", 0};
  while (diff->cut_short[side] && text.size && text.data[text.size - 1] != '\n')
    text.size--;
  return text;
}

bool text_diff(const TextDiff *diff) {
  g_autoptr(GHashTable) waiting =
      g_hash_table_new_full(g_int64_hash, g_int64_equal, waiting_free, NULL);
  g_autoptr(GHashTable) trust = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
  Pass pass = {.diff = diff, .waiting = waiting, .trust = trust};
  Span rests[] = {whole_lines(diff, 0), whole_lines(diff, 1)};
  Line lines[] = {{.text = {"", 0}, .side = 0}, {.text = {"", 0}, .side = 1}};
  size_t released_at = rests[0].size + rests[1].size;
  while (rests[0].size || rests[1].size) {
    if (!pass.waiting_count || pass.in_step)
      skip_equal_lines(rests, lines);
    if (!compare_next_lines(&pass, rests, lines))
      return false;
    if (released_at - rests[0].size - rests[1].size > RELEASED_BYTES) {
      released_at = rests[0].size + rests[1].size;
      release_pages(diff->texts[0]);
      release_pages(diff->texts[1]);
    }
  }
  return settle_leftovers(&pass) && (!pass.reordered || pass.had_leftovers || diff->unordered ||
                                     diff->visit(&pass.first_reordered, diff->context));
}
