#include "compare/text_numbers.h"

#include "compare/checks.h"
#include "compare/decimals.h"
#include "compare/number_cursor.h"
#include "compare/passed_on.h"
#include "compare/reference.h"

#include <math.h>

/* As for the output calls, a table's columns are separate outputs, but a long row is one. */
enum { LAST_POSITION = 8, MAX_WAITING = 1 << 15 };
enum { SIDES = 2, MAX_RUNS = SIDES + MAX_REFERENCES };

typedef struct {
  JudgedChange judged;
  guint output; /* counts the outputs of the file in the order of their first changes */
} Waiting;

struct TextNumbers {
  Summary *summary;
  /* The file in hand. */
  char *path, *name;
  NumberCursor base, references[MAX_REFERENCES];
  GHashTable *outputs; /* a hash of its words -> its number */
  GArray *waiting;
  GHashTable *exact; /* the labels under which doubles have all their digits */
};

TextNumbers *text_numbers_new(Summary *summary) {
  TextNumbers numbers = {summary, .outputs = g_hash_table_new(NULL, NULL),
                         g_array_new(FALSE, FALSE, sizeof(Waiting)), g_hash_table_new(NULL, NULL)};
  return g_memdup2(&numbers, sizeof numbers);
}

static void close_file(TextNumbers *numbers) {
  number_cursor_clear(&numbers->base);
  for (size_t i = 0; i < MAX_REFERENCES; i++)
    number_cursor_clear(&numbers->references[i]);
  g_hash_table_remove_all(numbers->exact);
  g_clear_pointer(&numbers->path, g_free);
  g_clear_pointer(&numbers->name, g_free);
}

void text_numbers_free(TextNumbers *numbers) {
  close_file(numbers);
  g_hash_table_unref(numbers->outputs);
  g_array_unref(numbers->waiting);
  g_hash_table_unref(numbers->exact);
  g_free(numbers);
}

static int by_output(gconstpointer a, gconstpointer b) {
  return (int)((const Waiting *)a)->output - (int)((const Waiting *)b)->output;
}

void text_numbers_flush(TextNumbers *numbers) {
  g_array_sort(numbers->waiting, by_output);
  size_t elements = 0;
  FOR_EACH (const Waiting, own, numbers->waiting) {
    summary_add(numbers->summary, &own->judged);
    summary_add_errors(numbers->summary, own->judged.change.values, &own->judged.verdict.reading);
    elements++;
    if (own + 1 == own_end || own[1].output != own->output) {
      summary_end_output(numbers->summary, numbers->name, elements);
      elements = 0;
    }
  }
  g_array_set_size(numbers->waiting, 0);
  g_hash_table_remove_all(numbers->outputs);
}

static void open_file(TextNumbers *numbers, const FilePair *pair) {
  const Judge *judge = numbers->summary->judge;
  const TextMasks *masks = variation_text_masks(&judge->comparator->variation, pair->key);
  numbers->path = g_strdup(pair->path);
  numbers->name = g_strdup(pair->name);
  numbers->base = number_cursor_new(g_bytes_ref(pair->contents[0]), masks);
  for (size_t i = 0; i < judge->count && !pair->unordered; i++)
    numbers->references[i] =
        number_cursor_new(observation_file(judge->references[i].run, pair->path), masks);
}

/* A double's last places are too small to show in as few digits as a float has. */
static bool last_place_moved(const Judge *judge, const Span *found) {
  size_t nearest = checks_find(judge->references, judge->count, CHECK_NEAREST_UP);
  size_t magnified = checks_find(judge->references, judge->count, CHECK_MAGNIFIED_UP);
  return nearest < judge->count && magnified < judge->count &&
         span_compare(found[nearest], found[magnified]) != 0;
}

static JudgedChange judge_number(TextNumbers *numbers, const Change *change, bool is_placed) {
  const Judge *judge = numbers->summary->judge;
  Span found[MAX_RUNS] = {change->text->numbers[0], change->text->numbers[1]};
  for (size_t i = 0; is_placed && i < judge->count; i++)
    if (!judge->problems[i] && number_cursor_follow(&numbers->references[i], &numbers->base))
      found[SIDES + i] = numbers->references[i].number;
  Value values[MAX_RUNS];
  gpointer label = GSIZE_TO_POINTER(numbers->base.label);
  Printer printer = {last_place_moved(judge, found + SIDES),
                     is_placed && g_hash_table_contains(numbers->exact, label)};
  long double blur = decimals_read(found, SIDES + judge->count, &printer, values);
  if (is_placed && printer.is_exact)
    g_hash_table_add(numbers->exact, label);
  Reading readings[MAX_REFERENCES];
  for (size_t i = 0; i < judge->count; i++) {
    Value own = values[SIDES + i];
    BmoaReference exact = own.type ? reference_from_value(own) : (BmoaReference){0};
    readings[i] = reading_of(&exact);
    readings[i].native = own;
    if (!own.type)
      readings[i].problem = judge->problems[i] ? judge->problems[i] : REASON_REFERENCE_UNALIGNED;
  }
  Change typed = {.kind = CHANGE_VALUE,
                  .tolerated = change->tolerated,
                  .name = numbers->name,
                  .index = change->index,
                  .difference = difference_between(values[0], values[1]),
                  .values = {values[0], values[1]},
                  .column = change->text->column + 1};
  typed.difference.differs = true;
  typed.difference.ulps = blur > 0 ? -1 : typed.difference.ulps;
  return (JudgedChange){typed, passed_on_verdict(values[0], values[1], blur, judge->references,
                                                 readings, judge->count)};
}

static bool is_decimal(Span number) {
  return decimal_is_real(number) || decimal_is_integer(number);
}

bool text_numbers_add(TextNumbers *numbers, const Change *change) {
  if (numbers->path && (!change->files || !g_str_equal(numbers->path, change->files->path))) {
    text_numbers_flush(numbers);
    close_file(numbers);
  }
  const Span *found =
      change->text && change->text->kind == TEXT_NUMBER ? change->text->numbers : NULL;
  if (!change->files || !found || !is_decimal(found[0]) || !is_decimal(found[1]))
    return false;
  /* A round value may look like an integer. It is none among others that are not round. */
  bool is_real = decimal_is_real(found[0]) || decimal_is_real(found[1]);
  if (!is_real && !numbers->waiting->len)
    return false;
  if (!numbers->path)
    open_file(numbers, change->files);
  const TextLine *line = &change->text->lines[0];
  NumberCursor *base = &numbers->base;
  bool is_placed = !change->files->unordered && number_cursor_to_line(base, line->number) &&
                   number_cursor_to_offset(base, (size_t)(found[0].data - line->compared.data));
  gpointer key = GSIZE_TO_POINTER(
      is_placed ? hash_number(base->label, MIN(base->position, LAST_POSITION)) : line->wording);
  if (!is_real && !(is_placed && g_hash_table_contains(numbers->outputs, key)))
    return false;
  if (!g_hash_table_contains(numbers->outputs, key))
    g_hash_table_insert(numbers->outputs, key,
                        GUINT_TO_POINTER(g_hash_table_size(numbers->outputs)));
  Waiting waiting = {judge_number(numbers, change, is_placed),
                     GPOINTER_TO_UINT(g_hash_table_lookup(numbers->outputs, key))};
  g_array_append_val(numbers->waiting, waiting);
  if (numbers->waiting->len == MAX_WAITING)
    text_numbers_flush(numbers);
  return true;
}
