#include "compare/changes.h"

#include "compare/agreeing_files.h"
#include "compare/learning.h"
#include "compare/samples.h"

#include <math.h>

enum { LONGEST_QUOTE = 200, QUOTED_BYTES = 8 };

char *change_id(const Change *change) {
  if (change->index < 0 || (change->match && change->match->count == 1))
    return g_strdup(change->name);
  if (change->column > 1)
    return g_strdup_printf("%s:%" G_GINT64_FORMAT "#%u", change->name, change->index,
                           change->column);
  const char *opening = change->match                                   ? "["
                        : change->kind == CHANGE_TEXT || change->column ? ":"
                                                                        : "@";
  return g_strdup_printf("%s%s%" G_GINT64_FORMAT "%s", change->name, opening, change->index,
                         change->match ? "]" : "");
}

long double change_relative_size(const Change *change) {
  bool measured = change->kind == CHANGE_VALUE && isfinite(change->difference.relative);
  return measured ? change->difference.relative : 1;
}

static char *quote_line(const TextChange *text, int side) {
  Span line = text->lines[side].text;
  if (!line.data)
    return NULL;
  size_t equal = common_prefix(line.data, text->lines[!side].text.data,
                               MIN(line.size, text->lines[!side].text.size));
  size_t start = equal > LONGEST_QUOTE / 2 ? equal - LONGEST_QUOTE / 2 : 0;
  g_autofree char *quote =
      g_utf8_make_valid(line.data + start, (gssize)MIN(line.size - start, LONGEST_QUOTE));
  return g_strconcat(start ? "..." : "", quote, line.size - start > LONGEST_QUOTE ? "..." : "",
                     NULL);
}

static char *quote_bytes(Span content, gint64 offset) {
  if (offset < 0 || (size_t)offset >= content.size)
    return g_strdup_printf("%zu bytes", content.size);
  GString *quote = g_string_new(NULL);
  for (size_t i = (size_t)offset; i < content.size && i < (size_t)offset + QUOTED_BYTES; i++)
    g_string_append_printf(quote, "%s%02x", quote->len ? " " : "", (guchar)content.data[i]);
  return g_string_free(quote, FALSE);
}

char *change_text(const Change *change, const Alignment *alignment, int side) {
  if (change->kind == CHANGE_STATUS)
    return run_status_text(&(side ? alignment->other : alignment->base)->status);
  if (change->kind == CHANGE_VALUE)
    return change->values[side].type ? value_decimal_text(change->values[side]) : NULL;
  if (change->text)
    return quote_line(change->text, side);
  GBytes *content = change->files->contents[side];
  return content ? quote_bytes(span_of(content), change->index) : NULL;
}

bool walk_allows(const Walk *walk, Sample sample) {
  return !walk->allows_nothing && variation_allows(&walk->comparator->variation, &sample);
}

void walk_count(Walk *walk, size_t count) {
  walk->compared += count;
  walk->unspent = count;
}

bool walk_visit(Walk *walk, const Change *change) {
  if (comparator_selects_parts(walk->comparator)) {
    Change placed = *change;
    placed.column =
        change->text && change->text->kind == TEXT_NUMBER ? change->text->column + 1 : 0;
    g_autofree char *id = change_id(&placed);
    if (!comparator_selects(walk->comparator, change->name, id))
      return true;
  }
  walk->visits++;
  walk->compared += !walk->unspent;
  walk->unspent -= walk->unspent > 0;
  return walk->visit(change, walk->context);
}

/* Whether a double has the look of a promoted float: digits down to a float's last few, then none.
 */
static bool looks_promoted(Value value) {
  enum { DROPPED_BITS = 29, LAST_BITS = 0xFF };
  return value.type == BMOA_TYPE_DOUBLE && value.low >> DROPPED_BITS & LAST_BITS &&
         value_as(value, BMOA_TYPE_FLOAT).type == BMOA_TYPE_FLOAT &&
         truncl(value_approximate(value)) != value_approximate(value);
}

/* Undoes the promotion on the way to the output call, so that ULPs are those of the source. */
static void restore_source_type(Value values[2], BmoaType declared) {
  BmoaType type = declared;
  if (!type && values[0].type != values[1].type)
    type = MIN(values[0].type, values[1].type);
  else if (!type && (looks_promoted(values[0]) || looks_promoted(values[1])))
    type = BMOA_TYPE_FLOAT;
  if (!type || type > MAX(values[0].type, values[1].type))
    return;
  Value narrow[] = {value_as(values[0], type), value_as(values[1], type)};
  if ((narrow[0].type == type || !narrow[0].type) && (narrow[1].type == type || !narrow[1].type))
    memcpy(values, narrow, sizeof narrow);
}

static BmoaType declared_type(const Comparator *comparator, const Series *series) {
  /* Named values and Fortran's are never promoted. */
  if (series_is_named(series) || series->site.line)
    return series->site.type;
  const Site *site = comparator_site(comparator, series);
  return site ? site->type : BMOA_TYPE_NONE;
}

static bool is_allowed(const Walk *walk, const Change *change) {
  return g_hash_table_size(walk->comparator->variation.spots) && change->difference.differs &&
         (walk_allows(walk, sample_of_values(change)) ||
          (change->difference.mismatch == MISMATCH_MISSING &&
           walk_allows(walk, sample_of_count(change->match))));
}

static bool visit_element(Walk *walk, const Match *match, size_t index, BmoaType declared) {
  Element a = match_base(match, index);
  Element b = match_partner(match, index);
  Change change = {.kind = CHANGE_VALUE,
                   .name = match_series(match)->id,
                   .index = (gint64)index,
                   .match = match,
                   .values = {a.value, b.value},
                   .places = {a.place, b.place}};
  restore_source_type(change.values, declared);
  change.difference = difference_between(change.values[0], change.values[1]);
  change.tolerated = is_tolerated(&change.difference, walk->tolerance);
  return !(change.difference.differs || walk->visits_equal) || is_allowed(walk, &change) ||
         walk_visit(walk, &change);
}

static bool walk_match(Walk *walk, const Match *match, size_t *unreleased) {
  const Series *series = match_series(match);
  bool selected = comparator_selects(walk->comparator, series->id, series->id);
  if (!selected && !comparator_selects_parts(walk->comparator))
    return true;
  walk_count(walk, selected ? match->count - count_unjudged(walk->comparator, match) : 0);
  BmoaType declared = declared_type(walk->comparator, series);
  for (size_t i = 0, next; i < match->count; i = next + 1) {
    next = walk->visits_equal ? i : match_skip_equal(match, i);
    if (next < match->count && !visit_element(walk, match, next, declared))
      return false;
    *unreleased += next + 1 - i;
    if (*unreleased >= RELEASE_INTERVAL) {
      *unreleased = 0;
      observation_release_pages(walk->alignment->base);
      observation_release_pages(walk->alignment->other);
    }
  }
  return true;
}

static bool status_counts(const Walk *walk) {
  return comparator_selects(walk->comparator, STATUS_NAME, STATUS_NAME) &&
         !walk_allows(walk, sample_of_status());
}

bool comparator_ends_differ(const Comparator *comparator, const Observation *a,
                            const Observation *b) {
  return status_counts(&(Walk){.comparator = comparator}) &&
         !run_status_equal(&a->status, &b->status);
}

GoalKind comparator_goal_for(const Comparator *comparator, const Observation *base,
                             const Observation *changed) {
  if (comparator->goal != GOAL_AUTO)
    return comparator->goal;
  return comparator_ends_differ(comparator, base, changed) &&
                 run_status_passes(&base->status) != run_status_passes(&changed->status)
             ? GOAL_PASS
             : GOAL_BITS;
}

static bool walk_status(Walk *walk) {
  Change change = {.kind = CHANGE_STATUS, .name = STATUS_NAME, .index = -1};
  if (!status_counts(walk))
    return true;
  walk_count(walk, 1);
  return run_status_equal(&walk->alignment->base->status, &walk->alignment->other->status) ||
         walk_visit(walk, &change);
}

static bool walk_files_unless_they_agree(Walk *walk) {
  g_autofree char *key = agreeing_files_key(walk);
  size_t compared = 0;
  if (agreeing_files_find(key, &compared)) {
    walk->compared += compared;
    return true;
  }
  Walk before = *walk;
  bool goes_on = walk_files(walk);
  if (walk->visits == before.visits)
    agreeing_files_add(key, walk->compared - before.compared);
  return goes_on;
}

bool walk_changes(Walk *walk) {
  size_t unreleased = 0;
  for (guint i = 0; i < walk->alignment->matches->len; i++)
    if (!walk_match(walk, walk->alignment->matches->pdata[i], &unreleased))
      return false;
  return walk_files_unless_they_agree(walk) && walk_status(walk);
}

static bool continue_if_tolerated(const Change *change, void *context G_GNUC_UNUSED) {
  return change->tolerated;
}

bool comparator_same(const Comparator *comparator, const Observation *a, const Observation *b) {
  g_autoptr(Alignment) alignment = alignment_new(a, b);
  bool same = walk_changes(
      &(Walk){comparator, alignment, comparator->tolerance, .visit = continue_if_tolerated});
  observation_release_pages(a);
  observation_release_pages(b);
  return same;
}

bool change_is_unseen_value(const Change *change) {
  return change->difference.mismatch == MISMATCH_MISSING &&
         (!change->match->base || change->match->base->site.line);
}

/* Each Fortran runtime prints a number with other digits, but those numbers are observed. */
static bool continue_if_layout(const Change *change, void *has_fortran) {
  if (change->match)
    return change->tolerated || (*(bool *)has_fortran && change_is_unseen_value(change));
  return change->tolerated ||
         (change->kind == CHANGE_TEXT &&
          (*(bool *)has_fortran || !change->text || change->text->kind != TEXT_NUMBER));
}

bool comparator_same_but_for_layout(const Comparator *comparator, const Observation *a,
                                    const Observation *b) {
  g_autoptr(Alignment) alignment = alignment_new(a, b);
  bool has_fortran = false;
  for (guint i = 0; i < alignment->matches->len; i++)
    has_fortran |= match_series(alignment->matches->pdata[i])->site.line > 0;
  return walk_changes(&(Walk){comparator, alignment, comparator->tolerance, continue_if_layout,
                              .context = &has_fortran});
}

static bool widen_distance(const Change *change, void *context) {
  Distance *distance = context;
  if (!change->tolerated) {
    double size = (double)CLAMP(change_relative_size(change), DBL_MIN, DBL_MAX);
    *distance = (Distance){true, MAX(distance->largest_relative, size), distance->count + 1};
  }
  return true;
}

Distance comparator_distance(const Comparator *comparator, const Observation *base,
                             const Observation *changed) {
  g_autoptr(Alignment) alignment = alignment_new(base, changed);
  Distance distance = {0};
  walk_changes(
      &(Walk){comparator, alignment, comparator->tolerance, widen_distance, .context = &distance});
  observation_release_pages(base);
  observation_release_pages(changed);
  return distance;
}

static bool continue_unless_failure(const Change *change, void *context G_GNUC_UNUSED) {
  return change->kind != CHANGE_STATUS && change->difference.mismatch != MISMATCH_NAN &&
         change->difference.mismatch != MISMATCH_INFINITY;
}

bool comparator_finds_failure(const Comparator *comparator, const Observation *base,
                              const Observation *changed) {
  g_autoptr(Alignment) alignment = alignment_new(base, changed);
  return !walk_changes(
      &(Walk){comparator, alignment, comparator->tolerance, .visit = continue_unless_failure});
}
