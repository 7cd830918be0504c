/* Values are partners if they have the same key (label, format and argument) and occurrence. There
 * are three exceptions:
 * - A label may hold a word that differs between runs, such as "pass" or "fail". So where the
 *   labels of one format have different counts but the same total, their values are taken in order.
 *   After that, so are the values of formats that only one run has.
 * - Flang and gfortran name a statement differently, and pass an implied loop in other pieces. So
 *   between them, the values of one file and label are taken in order.
 * - Threads print in any order, so their values are sorted: by the first integer on their line,
 *   usually an index, and then by size. */
#include "compare/alignment.h"

#include "compare/span.h"

#include <math.h>

enum { NO_SERIES = G_MAXUINT32 };

typedef struct {
  double value;
  guint32 key;
  Slot slot;
} Ranked;

/* The ways to group series that have no twin of their size, in the order in which they are tried.
 */
typedef enum { BY_FORMAT, BY_ARGUMENT, ACROSS_RUNTIMES, GROUPINGS } Grouping;

/* The series of one format and argument whose counts differ between the runs. */
typedef struct {
  GPtrArray *series[2];
  size_t totals[2];
  bool shared;
  guint64 stem;
} Group;

static void group_free(gpointer data) {
  Group *group = data;
  g_ptr_array_unref(group->series[0]);
  g_ptr_array_unref(group->series[1]);
  g_free(group);
}

static void match_free(gpointer data) {
  g_free(((Match *)data)->partners);
  g_free(data);
}

void alignment_free(Alignment *alignment) {
  g_ptr_array_unref(alignment->matches);
  g_hash_table_unref(alignment->by_base);
  g_free(alignment);
}

static size_t count_of(const Series *series) {
  return series ? series->count : 0;
}

static int by_rank(const void *a, const void *b) {
  const Ranked *x = a;
  const Ranked *y = b;
  if (x->key != y->key)
    return x->key < y->key ? -1 : 1;
  return (x->value > y->value) - (x->value < y->value);
}

/* Sorts the `total` elements of `members` by size if `shared`, and otherwise in program order. */
static Ranked *rank(const Series *const *members, size_t count, size_t total, bool shared) {
  Ranked *ranked = g_new(Ranked, total);
  Ranked *next = ranked;
  for (size_t m = 0; m < count; m++) {
    for (guint32 i = 0; i < members[m]->count; i++) {
      Element element = series_element(members[m], i);
      double value = (double)value_approximate(element.value);
      *next++ = (Ranked){isnan(value) ? INFINITY : value,
                         shared ? element.place.key : element.place.order,
                         {members[m]->number, i}};
      if ((size_t)(next - ranked) % RELEASE_INTERVAL == 0)
        release_pages(members[m]->process->bytes);
    }
  }
  if (total)
    qsort(ranked, total, sizeof *ranked, by_rank);
  return ranked;
}

/* Whether the partner of base[i] could as well be that of its neighbour base[j]. */
static bool could_swap(const Ranked *base, const Ranked *other, size_t i, size_t j) {
  return base[i].key == base[j].key && base[i].value != other[i].value &&
         fabs(other[i].value - base[i].value) >= fabs(other[i].value - base[j].value);
}

static void pair_by_rank(const Alignment *alignment, const Process *process, const Ranked *base,
                         const Ranked *other, size_t count) {
  Match *match = NULL;
  for (size_t i = 0; i < count; i++) {
    if (!match || match->base->number != base[i].slot.series)
      match = g_hash_table_lookup(alignment->by_base, process->series->pdata[base[i].slot.series]);
    match->partners[base[i].slot.index] = other[i].slot;
    match->doubtful |= (i > 0 && could_swap(base, other, i, i - 1)) ||
                       (i + 1 < count && could_swap(base, other, i, i + 1));
  }
}

static void make_partners(Match *match, size_t count) {
  match->count = count;
  match->partners = g_new(Slot, count + 1);
  for (size_t i = 0; i < count; i++)
    match->partners[i] = (Slot){NO_SERIES, 0};
}

/* Sorted ranks with equal keys are partners; what is left of the other run goes at the end. */
static void pair_shared(const Alignment *alignment, Match *match) {
  size_t counts[] = {match->base->count, match->other->count};
  g_autofree Ranked *base = rank(&match->base, 1, counts[0], true);
  g_autofree Ranked *other = rank(&match->other, 1, counts[1], true);
  make_partners(match, match->count);
  if (counts[0] == counts[1]) {
    pair_by_rank(alignment, match->base->process, base, other, counts[0]);
    return;
  }
  size_t extra = counts[0];
  for (size_t i = 0, j = 0; j < counts[1];) {
    size_t left[] = {counts[0] - i, counts[1] - j};
    if (left[1] > left[0] && (!left[0] || other[j].key < base[i].key))
      match->partners[extra++] = other[j++].slot;
    else if (left[0] > left[1] && base[i].key < other[j].key)
      i++;
    else
      match->partners[base[i++].slot.index] = other[j++].slot;
  }
}

/* A printf format or a Fortran line marks one statement. Any two values may follow a `<<`. */
static bool is_one_statement(const Series *series) {
  return series->site.line || strchr(series->format, '%');
}

static void pair_group(const Alignment *alignment, const Group *group, Grouping grouping,
                       GHashTable *absorbed) {
  Ranked *ranked[2];
  for (int side = 0; side < 2; side++)
    ranked[side] = rank((const Series *const *)group->series[side]->pdata, group->series[side]->len,
                        group->totals[side], group->shared);
  const Series *series = NULL;
  for (guint i = 0; i < group->series[0]->len; i++) {
    series = group->series[0]->pdata[i];
    Match *match = g_hash_table_lookup(alignment->by_base, series);
    make_partners(match, series->count);
    match->lines_up = true;
    match->alias = group->stem;
    match->doubtful =
        grouping != ACROSS_RUNTIMES && group->series[0]->len > 2 &&
        !(is_one_statement(series) &&
          g_str_equal(series->format, ((const Series *)group->series[1]->pdata[0])->format));
  }
  for (int side = 0; side < 2; side++)
    for (guint i = 0; i < group->series[side]->len; i++)
      g_hash_table_add(absorbed, group->series[side]->pdata[i]);
  if (series)
    pair_by_rank(alignment, series->process, ranked[0], ranked[1], group->totals[0]);
  g_free(ranked[0]);
  g_free(ranked[1]);
}

static const Series *twin_in(const Process *process, const Series *series) {
  return process ? g_hash_table_lookup(process->by_key, series->key) : NULL;
}

/* What the series of one group share. False if this one joins none. */
static bool find_stem(const Series *series, int side, bool has_twin, Grouping grouping,
                      guint64 *stem) {
  if (grouping == ACROSS_RUNTIMES) {
    const char *slash = strrchr(series->format, '/');
    *stem = hash_text(hash_text(*stem, slash ? slash + 1 : series->format), series->label);
    *stem = hash_number(hash_number(*stem, series->site.type), series->site.argument ^ side);
    return series->site.line && !has_twin;
  }
  *stem = hash_number(*stem, bmoa_is_integer(series->site.type));
  *stem = hash_number(hash_number(*stem, series->site.line), series->site.argument);
  *stem = hash_text(*stem, grouping == BY_FORMAT ? series->format : "");
  return grouping == BY_FORMAT || (!has_twin && strchr(series->format, '%'));
}

/* `absorbed` has the series of both runs that a group has paired. */
static void group_uneven(GHashTable *groups, int side, const Process *const processes[2],
                         Grouping grouping, GHashTable *absorbed) {
  for (guint i = 0; i < processes[side]->series->len; i++) {
    Series *series = processes[side]->series->pdata[i];
    const Series *twin = twin_in(processes[!side], series);
    guint64 stem = hash_text(HASH_START, processes[0]->prefix);
    if (series->count == count_of(twin) || g_hash_table_contains(absorbed, series) ||
        !find_stem(series, side, twin != NULL, grouping, &stem))
      continue;
    Group *group = g_hash_table_lookup(groups, &stem);
    if (!group) {
      group = g_new(Group, 1);
      *group = (Group){.series = {g_ptr_array_new(), g_ptr_array_new()}, .stem = stem};
      g_hash_table_insert(groups, &group->stem, group);
    }
    g_ptr_array_add(group->series[side], series);
    group->totals[side] += series->count;
    group->shared |= series->site.shared;
  }
}

static void pair_groups(const Alignment *alignment, const Process *const processes[2],
                        Grouping grouping, GHashTable *absorbed) {
  g_autoptr(GHashTable) groups =
      g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, group_free);
  group_uneven(groups, 0, processes, grouping, absorbed);
  group_uneven(groups, 1, processes, grouping, absorbed);
  GHashTableIter iterator;
  g_hash_table_iter_init(&iterator, groups);
  for (Group *group; g_hash_table_iter_next(&iterator, NULL, (gpointer *)&group);)
    if (group->totals[0] == group->totals[1])
      pair_group(alignment, group, grouping, absorbed);
}

static void add_match(Alignment *alignment, const Series *base, const Series *other,
                      const Process *process) {
  Match *match = g_new(Match, 1);
  *match = (Match){.base = base,
                   .other = other,
                   .count = MAX(count_of(base), count_of(other)),
                   .process = process,
                   .key = (base ? base : other)->hash,
                   .lines_up = count_of(base) == count_of(other)};
  if (base && process && !g_str_equal(base->process->prefix, process->prefix)) {
    match->alias = match->key;
    match->key = hash_text(process_program_hash(base->process), base->key);
  }
  g_ptr_array_add(alignment->matches, match);
  if (base)
    g_hash_table_insert(alignment->by_base, (gpointer)base, match);
}

/* Adds the series of `other` that now have a match to `absorbed`. */
static void align_process(Alignment *alignment, const Process *base, const Process *other,
                          GHashTable *absorbed) {
  guint first = alignment->matches->len;
  for (guint i = 0; i < base->series->len; i++)
    add_match(alignment, base->series->pdata[i], twin_in(other, base->series->pdata[i]), other);
  for (Grouping grouping = 0; other && grouping < GROUPINGS; grouping++)
    pair_groups(alignment, (const Process *[]){base, other}, grouping, absorbed);
  for (guint i = first; i < alignment->matches->len; i++) {
    Match *match = alignment->matches->pdata[i];
    if (!match->other)
      continue;
    g_hash_table_add(absorbed, (gpointer)match->other);
    if (!match->partners && (match->base->site.shared || match->other->site.shared))
      pair_shared(alignment, match);
  }
}

Alignment *alignment_new(const Observation *base, const Observation *other) {
  Alignment *alignment = g_new(Alignment, 1);
  *alignment = (Alignment){base, other, g_ptr_array_new_with_free_func(match_free),
                           g_hash_table_new(NULL, NULL)};
  g_autoptr(GHashTable) absorbed = g_hash_table_new(NULL, NULL);
  g_autofree const Process **counterparts = observation_counterparts(base, other);
  for (guint i = 0; i < base->processes->len; i++)
    align_process(alignment, base->processes->pdata[i], counterparts[i], absorbed);
  for (guint i = 0; i < other->processes->len; i++) {
    const Process *process = other->processes->pdata[i];
    for (guint s = 0; s < process->series->len; s++)
      if (!g_hash_table_contains(absorbed, process->series->pdata[s]))
        add_match(alignment, NULL, process->series->pdata[s], process);
  }
  return alignment;
}

Element match_base(const Match *match, size_t index) {
  return index < count_of(match->base) ? series_element(match->base, index) : (Element){0};
}

Element match_partner(const Match *match, size_t index) {
  if (!match->partners)
    return index < count_of(match->other) ? series_element(match->other, index) : (Element){0};
  Slot slot = match->partners[index];
  if (slot.series == NO_SERIES)
    return (Element){0};
  return series_element(match->process->series->pdata[slot.series], slot.index);
}

const Series *match_partner_series(const Match *match, size_t index) {
  return match->partners ? match->process->series->pdata[match->partners[index].series]
                         : match->other;
}

size_t match_skip_equal(const Match *match, size_t index) {
  if (match->partners)
    return index;
  size_t end = MIN(count_of(match->base), count_of(match->other));
  end = MIN(end, (index / RELEASE_INTERVAL + 1) * RELEASE_INTERVAL);
  while (index < end) {
    size_t size = bmoa_slot_size(match->base->site.type);
    const Chunk *a = series_chunk_at(match->base, index);
    const Chunk *b = series_chunk_at(match->other, index);
    size_t stop = MIN(end, MIN(a->first + a->count, b->first + b->count));
    const char *x = a->slots + (index - a->first) * size;
    const char *y = b->slots + (index - b->first) * size;
    size_t equal = common_prefix(x, y, (stop - index) * size) / size;
    index += equal;
    if (index < stop)
      break;
  }
  return index;
}
