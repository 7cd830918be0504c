#include "reference/losses.h"

#include "compare/reference.h"

#include <math.h>

enum { WORST_OF_AN_OUTPUT = 16 };
/* Rounding errors pile up to about this many digits in any long computation. */
static const double least_of_double = 3, least_of_float = 2;
/* Integers that are further apart are hashes, which any last bit changes. */
static const long double farthest_integers = 1 << 24;

static bool measure_digits(const JudgedChange *judged, Loss *loss) {
  const Value *values = judged->change.values;
  const Reading *reading = &judged->verdict.reading;
  loss->kind = LOSS_DIGITS;
  loss->has_reference = !reading->problem;
  loss->base = value_approximate(values[0]);
  loss->error = judged->change.difference.absolute;
  long double size = fmaxl(fabsl(loss->base), fabsl(value_approximate(values[1])));
  if (loss->has_reference) {
    loss->error = fmaxl(reference_error(&reading->value, values[0]),
                        reference_error(&reading->value, values[1]));
    size = reference_distance(&reading->value, &(BmoaReference){0});
  }
  if (!(loss->error > 0))
    return false;
  loss->digits = (double)type_digits(values[0].type) + fmin(0, log10((double)(loss->error / size)));
  return loss->digits >= (values[0].type < BMOA_TYPE_DOUBLE ? least_of_float : least_of_double);
}

static bool measure(const JudgedChange *judged, Loss *loss) {
  const Change *change = &judged->change;
  Reason reason = judged->verdict.reason;
  *loss = (Loss){LOSS_DISCRETE, .index = change->index,
                 .digits = (double)type_digits(BMOA_TYPE_DOUBLE)};
  if (change->kind == CHANGE_BYTES || reason == REASON_BIT_PATTERN || reason == REASON_UNALIGNED)
    return false;
  if (change->difference.mismatch == MISMATCH_MISSING)
    loss->kind = LOSS_MISSING;
  if (change->kind == CHANGE_STATUS)
    loss->kind = LOSS_STATUS;
  if (change->kind != CHANGE_VALUE || loss->kind == LOSS_MISSING)
    return true;
  if (bmoa_is_integer(change->values[0].type))
    return change->difference.absolute <= farthest_integers;
  if (value_is_finite(change->values[0]) && value_is_finite(change->values[1]))
    return measure_digits(judged, loss);
  loss->kind = LOSS_NOT_FINITE;
  loss->digits = (double)type_digits(change->values[0].type);
  return true;
}

static void loss_free(gpointer loss) {
  g_free(((Loss *)loss)->id);
  g_free(loss);
}

/* A new entry, or the mildest one if `loss` is worse; else NULL. */
static Loss *room_for(Losses *losses, const char *name, const Loss *loss) {
  GPtrArray *kept = g_hash_table_lookup(losses->by_name, name);
  if (!kept)
    g_hash_table_insert(losses->by_name, g_strdup(name), kept = g_ptr_array_new());
  if (kept->len < WORST_OF_AN_OUTPUT) {
    Loss *added = g_new0(Loss, 1);
    g_ptr_array_add(kept, added);
    g_ptr_array_add(losses->list, added);
    return added;
  }
  Loss *mildest = kept->pdata[0];
  for (guint i = 1; i < kept->len; i++)
    if (((Loss *)kept->pdata[i])->digits < mildest->digits)
      mildest = kept->pdata[i];
  return mildest->digits < loss->digits ? mildest : NULL;
}

static void offer(const JudgedChange *judged, void *losses) {
  Loss loss;
  if (!measure(judged, &loss) ||
      (loss.kind == LOSS_MISSING && losses_of_change(losses, &judged->change)))
    return;
  Loss *room = room_for(losses, judged->change.name, &loss);
  if (!room)
    return;
  g_free(room->id);
  *room = loss;
  room->id = change_id(&judged->change);
  room->output = g_intern_string(judged->change.name);
}

Losses *losses_find(const JudgedPair *pair) {
  Losses *losses = g_new(Losses, 1);
  losses->list = g_ptr_array_new_with_free_func(loss_free);
  losses->by_name =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
  comparator_visit(pair->comparator, pair->base, pair->changed, pair->references,
                   pair->reference_count, offer, losses);
  return losses;
}

void losses_free(Losses *losses) {
  g_hash_table_unref(losses->by_name);
  g_ptr_array_unref(losses->list);
  g_free(losses);
}

Loss *losses_of_change(const Losses *losses, const Change *change) {
  const GPtrArray *kept = g_hash_table_lookup(losses->by_name, change->name);
  bool is_missing = change->difference.mismatch == MISMATCH_MISSING;
  for (guint i = 0; kept && i < kept->len; i++) {
    Loss *loss = kept->pdata[i];
    if (loss->kind == LOSS_MISSING ? is_missing : !is_missing && loss->index == change->index)
      return loss;
  }
  return NULL;
}
