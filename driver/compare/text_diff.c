/* The Nth line with a given wording is compared with the Nth such line of the other text, so an
 * extra line disturbs only its like. Where the order varies, equal lines are partners first, and
 * the rest are sorted. */
#include "compare/text_diff.h"

#include "compare/text_scan.h"

enum { MAX_WAITING = 200000, RELEASED_BYTES = 16 << 20 };

typedef struct {
  TextLine line;
  int side;
} SideLine;

/* Lines of one key and side that have no partner yet. */
typedef struct {
  guint64 key;
  GQueue lines;
} Waiting;

typedef struct {
  const TextDiff *diff;
  Span rests[2];
  size_t numbers[2]; /* of the last lines taken */
  GStringChunk *masked;
  GHashTable *waiting;
  size_t waiting_count;
  bool reordered, had_leftovers;
  bool in_step; /* the texts have equally many lines, so neighbours are partners if they can be */
  TextChange first_reordered;
} Pass;

static void waiting_free(gpointer data) {
  g_queue_clear_full(&((Waiting *)data)->lines, g_free);
  g_free(data);
}

static bool numbers_differ(const Span numbers[2]) {
  /* "nan" and "-nan" do not. */
  return span_compare(numbers[0], numbers[1]) != 0 &&
         ((span_end(numbers[0])[-1] | 0x20) != 'n' || (span_end(numbers[1])[-1] | 0x20) != 'n');
}

/* Finds the next number of each line. False if the words before them differ. */
static bool skip_equal_words(Span rests[2], Span numbers[2]) {
  Span words[2];
  for (int side = 0; side < 2; side++) {
    words[side] = rests[side];
    if (next_number(&rests[side], &numbers[side]))
      words[side] = span_between(words[side].data, numbers[side].data);
    else
      numbers[side] = (Span){0};
  }
  return !numbers[0].data == !numbers[1].data &&
         span_compare(without_padding(words[0]), without_padding(words[1])) == 0;
}

static bool compare_lines(const TextDiff *diff, const TextLine *a, const TextLine *b) {
  TextChange change = {.kind = TEXT_NUMBER, .lines = {*a, *b}};
  for (Span rests[] = {a->compared, b->compared};; change.column++) {
    if (!skip_equal_words(rests, change.numbers)) {
      change.kind = TEXT_WORDING;
      return diff->visit(&change, diff->context);
    }
    if (!change.numbers[0].data)
      return true;
    bool differ = numbers_differ(change.numbers);
    Span onwards[] = {span_between(change.numbers[0].data, span_end(rests[0])),
                      span_between(change.numbers[1].data, span_end(rests[1]))};
    if ((differ || may_continue_number(rests[0]) || may_continue_number(rests[1])) &&
        printouts_skip(diff->printouts, onwards, (PrintedIn){diff->file, a->wording}))
      memcpy(rests, onwards, sizeof onwards);
    else if (differ && !diff->visit(&change, diff->context))
      return false;
  }
}

/* Compares `own` with its partner, or lets it wait for one. */
static bool offer(Pass *pass, const SideLine *own, guint64 key) {
  Waiting *waiting = g_hash_table_lookup(pass->waiting, &key);
  if (!waiting) {
    waiting = g_new0(Waiting, 1);
    waiting->key = key;
    g_hash_table_add(pass->waiting, waiting);
  }
  const SideLine *oldest = g_queue_peek_head(&waiting->lines);
  if (!oldest || oldest->side == own->side) {
    g_queue_push_tail(&waiting->lines, g_memdup2(own, sizeof *own));
    pass->waiting_count++;
    return true;
  }
  g_autofree SideLine *partner = g_queue_pop_head(&waiting->lines);
  pass->waiting_count--;
  if (g_queue_is_empty(&waiting->lines))
    g_hash_table_remove(pass->waiting, &key);
  pass->reordered |= partner->line.number != own->line.number;
  return own->side ? compare_lines(pass->diff, &partner->line, &own->line)
                   : compare_lines(pass->diff, &own->line, &partner->line);
}

static int by_position(gconstpointer a, gconstpointer b) {
  const SideLine *x = a;
  const SideLine *y = b;
  return x->line.number != y->line.number ? (x->line.number < y->line.number ? -1 : 1)
                                          : x->side - y->side;
}

static int by_text(gconstpointer a, gconstpointer b) {
  int order =
      span_compare(((const SideLine *)a)->line.compared, ((const SideLine *)b)->line.compared);
  return order ? order : by_position(a, b);
}

static GArray *take_waiting(Pass *pass, GCompareFunc order) {
  GArray *lines = g_array_new(FALSE, FALSE, sizeof(SideLine));
  GHashTableIter iterator;
  g_hash_table_iter_init(&iterator, pass->waiting);
  for (Waiting *waiting; g_hash_table_iter_next(&iterator, (gpointer *)&waiting, NULL);)
    for (const GList *link = waiting->lines.head; link; link = link->next)
      g_array_append_vals(lines, link->data, 1);
  g_hash_table_remove_all(pass->waiting);
  pass->waiting_count = 0;
  g_array_sort(lines, order);
  return lines;
}

static TextLine next_leftover(const TextDiff *diff, const GArray *lines, int side, guint *next) {
  while (*next < lines->len) {
    const SideLine *own = &g_array_index(lines, SideLine, (*next)++);
    if (own->side == side && !diff->may_be_missing(&own->line, diff->context) &&
        !printouts_explain_line(diff->printouts, side, own->line.text,
                                (PrintedIn){diff->file, own->line.wording}))
      return own->line;
  }
  return (TextLine){0};
}

/* Leftovers of the two texts are shown in pairs, in order. */
static bool report_leftovers(Pass *pass) {
  const TextDiff *diff = pass->diff;
  g_autoptr(GArray) lines = take_waiting(pass, by_position);
  pass->had_leftovers |= lines->len > 0;
  for (guint next[] = {0, 0};;) {
    TextLine a = next_leftover(diff, lines, 0, &next[0]);
    TextLine b = next_leftover(diff, lines, 1, &next[1]);
    if ((!a.number && (!b.number || diff->cut_short[0])) || (!b.number && diff->cut_short[1]))
      return true;
    if (!diff->visit(&(TextChange){.kind = TEXT_WORDING, .lines = {a, b}}, diff->context))
      return false;
  }
}

/* Passes over lines of which their mask leaves nothing. */
static bool take_line(Pass *pass, int side, SideLine *own) {
  const TextDiff *diff = pass->diff;
  for (Span text; span_take_line(&pass->rests[side], &text);) {
    size_t number = ++pass->numbers[side];
    g_autofree char *masked =
        diff->masks ? text_masks_apply(diff->masks, text, diff->unordered ? 0 : number) : NULL;
    pass->had_leftovers |= masked && !*masked;
    if (masked && !*masked)
      continue;
    Span compared = masked ? span_of_text(g_string_chunk_insert(pass->masked, masked)) : text;
    *own = (SideLine){{text, compared, wording_hash(compared), number}, side};
    return true;
  }
  return false;
}

static void skip_equal_lines(Pass *pass) {
  Span *rests = pass->rests;
  size_t size = MIN(MIN(rests[0].size, rests[1].size), RELEASED_BYTES);
  size_t equal = common_prefix(rests[0].data, rests[1].data, size);
  const char *last = equal ? memrchr(rests[0].data, '\n', equal) : NULL;
  if (!last)
    return;
  equal = (size_t)(last - rests[0].data) + 1;
  size_t count = count_newlines((Span){rests[0].data, equal});
  for (int side = 0; side < 2; side++) {
    rests[side] = (Span){rests[side].data + equal, rests[side].size - equal};
    pass->numbers[side] += count;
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

static bool skip_wrapped_lines(Pass *pass, const SideLine own[2]) {
  Span rests[2];
  for (int side = 0; side < 2; side++)
    rests[side] = span_between(own[side].line.text.data, span_end(pass->rests[side]));
  if (!printouts_skip_wrapped_lines(pass->diff->printouts, rests,
                                    (PrintedIn){pass->diff->file, own[0].line.wording}))
    return false;
  for (int side = 0; side < 2; side++) {
    if (rests[side].data <= pass->rests[side].data)
      continue;
    pass->numbers[side] += count_newlines(span_between(pass->rests[side].data, rests[side].data));
    pass->rests[side] = rests[side];
  }
  return true;
}

static bool compare_next_lines(Pass *pass) {
  const TextDiff *diff = pass->diff;
  SideLine own[2] = {0};
  bool present[] = {take_line(pass, 0, &own[0]), take_line(pass, 1, &own[1])};
  guint64 keys[2];
  for (int side = 0; side < 2; side++)
    keys[side] =
        diff->unordered ? hash_span(HASH_START, own[side].line.compared) : own[side].line.wording;
  if (present[0] && present[1] && keys[0] == keys[1] &&
      (pass->in_step || !g_hash_table_contains(pass->waiting, &keys[0])))
    return compare_lines(diff, &own[0].line, &own[1].line);
  if (present[0] && present[1] && keys[0] != keys[1] && skip_wrapped_lines(pass, own))
    return true;
  if (pass->first_reordered.kind != TEXT_ORDER) {
    pass->in_step = count_lines(diff->texts[0]) == count_lines(diff->texts[1]);
    pass->first_reordered = (TextChange){.kind = TEXT_ORDER, .lines = {own[0].line, own[1].line}};
  }
  return (!present[0] || offer(pass, &own[0], keys[0])) &&
         (!present[1] || offer(pass, &own[1], keys[1])) &&
         (pass->waiting_count < MAX_WAITING || diff->unordered || report_leftovers(pass));
}

static bool pair_sorted_lines(Pass *pass) {
  g_autoptr(GArray) lines = take_waiting(pass, by_text);
  for (guint i = 0; i < lines->len; i++) {
    const SideLine *own = &g_array_index(lines, SideLine, i);
    if (!offer(pass, own, own->line.wording))
      return false;
  }
  return true;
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
  g_autoptr(GStringChunk) masked = g_string_chunk_new(1 << 12);
  Pass pass = {diff, {whole_lines(diff, 0), whole_lines(diff, 1)}, .masked = masked, waiting};
  const Span *rests = pass.rests;
  size_t released_at = rests[0].size + rests[1].size;
  while (rests[0].size || rests[1].size) {
    if (!pass.waiting_count || pass.in_step)
      skip_equal_lines(&pass);
    if ((rests[0].size || rests[1].size) && !compare_next_lines(&pass))
      return false;
    if (released_at - rests[0].size - rests[1].size > RELEASED_BYTES) {
      released_at = rests[0].size + rests[1].size;
      release_pages(diff->texts[0]);
      release_pages(diff->texts[1]);
    }
  }
  if (diff->unordered)
    return pair_sorted_lines(&pass) && report_leftovers(&pass);
  return report_leftovers(&pass) && (!pass.reordered || pass.had_leftovers ||
                                     diff->visit(&pass.first_reordered, diff->context));
}
