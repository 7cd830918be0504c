#include "divergence/order.h"

#include "support/parallel.h"

enum { COSTLY_COUNT = 1 << 20 };

/* A disturbed number moves by about a thousandth. */
static guint8 disturbed_bit(BmoaType type) {
  static const guint8 bits[] = {[BMOA_TYPE_HALF] = 2,
                                [BMOA_TYPE_FLOAT] = 13,
                                [BMOA_TYPE_DOUBLE] = 42,
                                [BMOA_TYPE_X87] = 53,
                                [BMOA_TYPE_QUAD] = 102};
  return type < G_N_ELEMENTS(bits) ? bits[type] : 0;
}

static BmoaSiteOrder plain_order(const TraceSite *site) {
  bool is_call = site->kind == BMOA_SITE_CALL;
  /* Any run may name a caller, or change an invalid conversion. */
  bool is_needed = site->kind == BMOA_SITE_FRAME || site->kind == BMOA_SITE_CONVERSION;
  return (BmoaSiteOrder){.key = site->key,
                         .flags = is_call     ? BMOA_ORDER_IS_CALL
                                  : is_needed ? BMOA_ORDER_COUNT
                                              : 0,
                         .result_bytes = shape_bytes(site->result),
                         .lane_bytes = site->result.lane_bytes,
                         .disturbed_bit = disturbed_bit(site->result.type),
                         .operand_bytes = site->operand_bytes,
                         .first_operand_bytes = shape_bytes(site->operands[0]),
                         .address_count = is_call ? site->pointer_count
                                                  : MIN(site->operand_count, BMOA_TRACE_ORIGINS)};
}

bool have_other_programs(const TracedPair *pair) {
  return !g_str_equal(pair->surveys->of[BASELINE]->trial->linked->digest,
                      pair->surveys->of[CANDIDATE]->trial->linked->digest);
}

Order *order_new(const TracedPair *pair, const GPtrArray *replays) {
  Order *order = g_new(Order, 1);
  *order = (Order){.pair = pair,
                   .head.site_count = pair->sites->len,
                   .sites = g_new(BmoaSiteOrder, pair->sites->len),
                   .replays = replays};
  for (unsigned i = 0; i < pair->sites->len; i++)
    order->sites[i] = plain_order(site_at(pair->sites, i));
  return order;
}

Order *order_survey(const TracedPair *pair, const GPtrArray *replays) {
  enum { FEW_SITES = 256, MANY_SITES = 4096 };
  Order *order = order_new(pair, replays);
  unsigned count = pair->sites->len;
  order->head.checkpoint_bits = count <= FEW_SITES ? 6 : count <= MANY_SITES ? 4 : 2;
  for (unsigned site = 1; site < count; site++)
    order->sites[site].flags |= BMOA_ORDER_DIGEST;
  return order;
}

Order *order_totals(const TracedPair *pair, const GPtrArray *replays) {
  Order *order = order_new(pair, replays);
  for (unsigned site = 1; site < pair->sites->len; site++) {
    Total base = trace_total(pair->surveys->of[BASELINE], site);
    Total changed = trace_total(pair->surveys->of[CANDIDATE], site);
    if (totals_differ(base, changed) || base.count < COSTLY_COUNT)
      order->sites[site].flags |= BMOA_ORDER_COUNT;
    if (MAX(base.streams, changed.streams) > 1 && totals_differ(base, changed))
      order->sites[site].flags |= BMOA_ORDER_DIGEST;
  }
  return order;
}

Order *order_marking(const TracedPair *pair, const GPtrArray *replays,
                     const TraceMismatch *mismatch) {
  Order *order = order_totals(pair, replays);
  order->head.mark_site = mismatch->site;
  order->head.mark_execution = mismatch->execution;
  order->head.mark_stream = mismatch->stream;
  memcpy(order->marks_each, mismatch->is_run_by_all, sizeof order->marks_each);
  order_window(order, mismatch->site, mismatch->stream,
               (BmoaSpan){mismatch->execution - 1, mismatch->execution}, 0);
  return order;
}

void order_free(Order *order) {
  g_free(order->sites);
  g_free(order);
}

void order_window(Order *order, unsigned site, BmoaStream stream, BmoaSpan span, guint64 stride) {
  BmoaSiteOrder *own = &order->sites[site];
  own->flags |= stride ? 0 : BMOA_ORDER_DETAILS;
  own->stream = stream;
  own->window = span;
  own->stride = MAX(stride, 1);
}

static void set_tape(BmoaSiteOrder *site, const Replay *replay, unsigned flags) {
  site->flags |= flags;
  site->tape = replay->tape;
  site->full_entries = replay->full_entries;
}

void order_record(Order *order, const Replay *replay) {
  set_tape(&order->sites[replay->first.site], replay, BMOA_ORDER_RECORD);
}

static void add_replay(GByteArray *file, const Replay *replay) {
  BmoaSiteOrder *site = (BmoaSiteOrder *)(file->data + sizeof(BmoaTraceOrder)) + replay->first.site;
  /* Where the operation itself differs, any other difference must still get through. */
  set_tape(site, replay, replay->first.same_operands ? BMOA_ORDER_ONLY_ALIKE : 0);
  site->tape_folder = file->len;
  g_autofree char *folder = g_build_filename(replay->recording->folder, "values", NULL);
  g_byte_array_append(file, (const guint8 *)folder, strlen(folder) + 1);
}

Trial *order_try(const Order *order, SideIndex side, GError **error) {
  BmoaTraceOrder head = order->head;
  head.fill = order->pair->fills[side];
  head.marks_each = order->marks_each[side];
  head.watched = order->watched[side];
  GByteArray *file = g_byte_array_new();
  g_byte_array_append(file, (const guint8 *)&head, sizeof head);
  g_byte_array_append(file, (const guint8 *)order->sites, head.site_count * sizeof *order->sites);
  for (guint i = 0; order->replays && side != order->pair->donor && i < order->replays->len; i++)
    add_replay(file, order->replays->pdata[i]);
  g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(file);
  return traced_run(order->pair->builds[side], bytes, order->repeat, error);
}

Trace *order_run(const Order *order, SideIndex side, GError **error) {
  Trial *trial = order_try(order, side, error);
  return trial ? trace_open(trial, order->head.site_count) : NULL;
}

void traces_clear(Traces *traces) {
  for (SideIndex side = 0; side < SIDE_COUNT; side++)
    g_clear_pointer(&traces->of[side], trace_free);
}

typedef struct {
  const Order *const *orders;
  Traces *traces;
} Both;

static bool run_side(unsigned side, void *data, GError **error) {
  const Both *both = data;
  both->traces->of[side] = order_run(both->orders[side], side, error);
  return both->traces->of[side] != NULL;
}

bool order_run_each(const Order *const orders[SIDE_COUNT], Traces *traces, GError **error) {
  traces_clear(traces);
  return parallel_for(SIDE_COUNT, run_side, &(Both){orders, traces}, error);
}

json_t *runs_describe(const TracedPair *pair, const Trial *base, const Trial *changed) {
  return comparator_describe(pair->contrast->goal.comparator, base->observation,
                             changed->observation, NULL, 0);
}
