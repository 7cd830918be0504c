#include "reference/amplifiers.h"

#include "compare/reference.h"
#include "support/files.h"

#include <math.h>

enum { MAX_AMPLIFIERS = 5, CHAOTIC_ONE_IN = 3 };
static const double least_digits = 1.5;
/* Errors that are this far apart have different causes. */
static const long double far_more = 1024;
/* A turn is coarser than what another build does, so it can hardly change an output less. */
static const long double least_share_of_turn = 1.0L / 16;

static const char *const kind_names[] = {[BMOA_CANCELLATION] = "cancellation",
                                         [BMOA_BRANCH] = "branch",
                                         [BMOA_CONVERSION] = "conversion",
                                         [BMOA_NAN_EDGE] = "nan"};

static int largest_first(gconstpointer a, gconstpointer b) {
  const Amplifier *x = a;
  const Amplifier *y = b;
  if (x->digits != y->digits)
    return x->digits < y->digits ? 1 : -1;
  if (x->kind != y->kind)
    return x->kind < y->kind ? 1 : -1;
  int by_file = strcmp(x->place->file, y->place->file);
  return by_file ? by_file : x->place->line - y->place->line;
}

/* A line is listed once, with the most that it does. */
static void add(Amplifiers *amplifiers, guint32 number, BmoaAmplifierKind kind, double digits,
                const Loss *loss) {
  Amplifier found = {g_hash_table_lookup(amplifiers->report->places, GUINT_TO_POINTER(number)),
                     kind, round(10 * digits) / 10, loss};
  if (!found.place || found.digits < least_digits)
    return;
  GArray *list = amplifiers->list;
  for (guint i = 0; i < list->len; i++) {
    const Amplifier *known = &g_array_index(list, Amplifier, i);
    if (known->place->line != found.place->line ||
        !g_str_equal(known->place->file, found.place->file))
      continue;
    if (largest_first(known, &found) <= 0)
      return;
    g_array_remove_index(list, i--);
  }
  g_array_append_val(list, found);
  g_array_sort(list, largest_first);
  g_array_set_size(list, MIN(list->len, MAX_AMPLIFIERS));
}

static void add_cancellations(Amplifiers *amplifiers, BmoaBlame blame, const Loss *loss) {
  for (int i = 0; i < 2; i++)
    add(amplifiers, blame.shares.places[i], BMOA_CANCELLATION,
        fmin(bmoa_bits_lost(blame, i) * G_LOG_2_BASE_10, loss->digits), loss);
}

/* The blame counts if the run has computed what the base did, with no far larger error than the
 * loss's. Without a reference, both sides may share a larger one. */
static void read_blame(const JudgedChange *judged, void *data) {
  Amplifiers *amplifiers = data;
  const Reading *reading = &judged->verdict.reading;
  Loss *loss = losses_of_change(amplifiers->losses, &judged->change);
  if (!loss || loss->kind != LOSS_DIGITS || !reading_has_number(reading) || !reading->native.type ||
      !value_is_finite(reading->native))
    return;
  BmoaReference real = reading->value;
  real.limbs[0] = 0;
  long double error = reference_error(&real, reading->native);
  long double apart = fabsl(value_approximate(reading->native) - loss->base);
  if (apart > far_more * fmaxl(error, loss->error) ||
      (loss->has_reference && error > far_more * loss->error))
    return;
  loss->explained = far_more * error >= loss->error;
  add_cancellations(amplifiers, (BmoaBlame){reading->value.limbs[0]}, loss);
}

static Reference as_reference(const Observation *run) {
  return (Reference){.kind = REFERENCE_WIDE, .run = run};
}

Amplifiers *amplifiers_new(const JudgedPair *pair, Losses *losses, const Observation *run) {
  Amplifiers *amplifiers = g_new(Amplifiers, 1);
  *amplifiers = (Amplifiers){*pair, run, losses, blame_report_read(run),
                             g_array_new(FALSE, FALSE, sizeof(Amplifier))};
  Reference blamed = as_reference(run);
  comparator_visit(pair->comparator, pair->base, pair->changed, &blamed, 1, read_blame, amplifiers);
  return amplifiers;
}

void amplifiers_free(Amplifiers *amplifiers) {
  losses_free(amplifiers->losses);
  blame_report_free(amplifiers->report);
  g_array_unref(amplifiers->list);
  g_free(amplifiers);
}

static bool can_cause(BmoaAmplifierKind kind, const Loss *loss) {
  return !loss->explained && !loss->chaotic && (kind != BMOA_NAN_EDGE || loss->kind != LOSS_DIGITS);
}

bool amplifiers_may_include(const Amplifiers *amplifiers, BmoaAmplifierKind kind) {
  for (guint i = 0; i < amplifiers->losses->list->len; i++)
    if (can_cause(kind, amplifiers->losses->list->pdata[i]))
      return true;
  return false;
}

typedef struct {
  const Losses *losses;
  guint32 key;       /* of a decision that was turned */
  bool touches;      /* some loss */
  const Loss *worst; /* of those that the turn repeats, if it is of one decision */
} Turn;

static BmoaAmplifierKind kind_of(const Turn *turn) {
  return turn->key % BMOA_AMPLIFIER_KINDS;
}

static bool says_more(const Loss *a, const Loss *b) {
  return a->digits != b->digits ? a->digits > b->digits : a->kind > b->kind;
}

/* The unexplained loss in whose output the change is, if it is at least about as large; or NULL. */
static Loss *loss_touched_by(const Losses *losses, const Change *change) {
  const Difference *difference = &change->difference;
  Loss *loss = losses_of_change(losses, change);
  bool is_finite =
      difference->mismatch != MISMATCH_NAN && difference->mismatch != MISMATCH_INFINITY;
  if (!loss || loss->explained || (loss->kind == LOSS_NOT_FINITE && is_finite) ||
      (loss->kind == LOSS_DIGITS && difference->absolute < least_share_of_turn * loss->error))
    return NULL;
  return loss;
}

static void compare_with_loss(const JudgedChange *judged, void *data) {
  Turn *turn = data;
  const Difference *difference = &judged->change.difference;
  const Loss *loss = loss_touched_by(turn->losses, &judged->change);
  turn->touches |= loss || difference->mismatch == MISMATCH_MISSING;
  if (!loss)
    return;
  bool repeats = can_cause(kind_of(turn), loss) && judged->verdict.reason != REASON_UNALIGNED &&
                 (loss->kind != LOSS_DIGITS || difference->absolute <= far_more * loss->error);
  if (repeats && (!turn->worst || says_more(loss, turn->worst)))
    turn->worst = loss;
}

bool amplifiers_ended_like_a_side(const Amplifiers *amplifiers, const Observation *run) {
  return run_status_equal(observation_status(run), observation_status(amplifiers->pair.base)) ||
         run_status_equal(observation_status(run), observation_status(amplifiers->pair.changed));
}

static Turn turn_between(const Amplifiers *amplifiers, const Observation *unturned,
                         const Observation *turned) {
  Turn turn = {.losses = amplifiers->losses};
  if (!amplifiers_ended_like_a_side(amplifiers, unturned) ||
      !amplifiers_ended_like_a_side(amplifiers, turned))
    return (Turn){.touches = true};
  g_autoptr(BlameReport) report = blame_report_read(turned);
  unsigned count = 0;
  FOR_EACH (const FragileDecision, decision, report->fragile) {
    turn.key = decision->turned ? decision->key : turn.key;
    count += decision->turned;
  }
  Reference blamed = as_reference(unturned);
  comparator_visit(amplifiers->pair.comparator, unturned, turned, &blamed, 1, compare_with_loss,
                   &turn);
  turn.worst = count == 1 ? turn.worst : NULL;
  return turn;
}

TurnEffect amplifiers_effect_of(const Amplifiers *amplifiers, const Observation *turned) {
  Turn turn = turn_between(amplifiers, amplifiers->run, turned);
  return (TurnEffect){turn.touches, turn.worst};
}

static void mark_as_chaotic(const JudgedChange *judged, void *losses) {
  Loss *loss = loss_touched_by(losses, &judged->change);
  if (loss)
    loss->chaotic = true;
}

void amplifiers_add_control(Amplifiers *amplifiers, const Observation *a, const Observation *b) {
  Reference blamed = as_reference(a);
  comparator_visit(amplifiers->pair.comparator, a, b, &blamed, 1, mark_as_chaotic,
                   amplifiers->losses);
  const GPtrArray *list = amplifiers->losses->list;
  size_t unexplained = 0;
  size_t chaotic = 0;
  for (guint i = 0; i < list->len; i++) {
    unexplained += !((const Loss *)list->pdata[i])->explained;
    chaotic += ((const Loss *)list->pdata[i])->chaotic;
  }
  /* Where many outputs change, the rest agree by chance. */
  for (guint i = 0; CHAOTIC_ONE_IN * chaotic >= unexplained && i < list->len; i++)
    ((Loss *)list->pdata[i])->chaotic = true;
}

bool amplifiers_add_turn(Amplifiers *amplifiers, const Observation *unturned,
                         const Observation *turned) {
  Turn turn = turn_between(amplifiers, unturned, turned);
  if (!turn.worst)
    return false;
  add(amplifiers, turn.key / BMOA_AMPLIFIER_KINDS, kind_of(&turn), turn.worst->digits, turn.worst);
  FOR_EACH (const FragileDecision, decision, amplifiers->report->fragile)
    if (decision->key == turn.key)
      add_cancellations(amplifiers, decision->blame, turn.worst);
  return true;
}

json_t *amplifier_to_json(const Amplifier *amplifier, const char *root) {
  const BlamedPlace *place = amplifier->place;
  const char *file = path_is_near(place->file, root) ? place->file + strlen(root) + 1 : place->file;
  return json_pack("{so so si ss sf so so}", "function", json_text(place->function), "file",
                   json_text(file), "line", place->line, "kind", kind_names[amplifier->kind],
                   "digits_lost", amplifier->digits, "inside",
                   json_text(*place->inside ? place->inside : NULL), "output",
                   json_text(amplifier->loss->id));
}
