#include "divergence/diagnosis.h"

#include "divergence/first.h"
#include "divergence/uneven.h"

#include <math.h>

static unsigned flags_of_either(const BmoaDetail details[SIDE_COUNT]) {
  return details[BASELINE].flags | details[CANDIDATE].flags;
}

/* The first lane of an operand in which the sides differ. */
typedef struct {
  unsigned operand, offset, lane_offset; /* of the operand among all, and of the lane in it */
  bool found;
} Lane;

static Lane differing_lane(const TraceSite *site, const TraceMismatch *mismatch) {
  for (unsigned i = 0, offset = 0; i < site->operand_count; i++) {
    Shape shape = site->operands[i];
    for (unsigned at = 0; at < shape_bytes(shape); at += shape.lane_bytes)
      if (memcmp(mismatch->details[BASELINE].operands + offset + at,
                 mismatch->details[CANDIDATE].operands + offset + at, shape.lane_bytes) != 0)
        return (Lane){i, offset, at, true};
    offset += shape_bytes(shape);
  }
  return (Lane){0};
}

/* Addresses, integers and text all look like extreme numbers. */
static bool are_other_numbers(guint64 base, guint64 changed) {
  static const double ordinary = 1e60;
  static const double rounding = 1e-3;
  double a = fabs((double)value_approximate(value_from_bytes(BMOA_TYPE_DOUBLE, &base)));
  double b = fabs((double)value_approximate(value_from_bytes(BMOA_TYPE_DOUBLE, &changed)));
  return fmin(a, b) > 1 / ordinary && fmax(a, b) < ordinary && fabs(a - b) > rounding * fmax(a, b);
}

/* A call that only fetches its result, from a file, a clock or another process, rounds nothing. One
 * that parses may round, so the process must have been given the same. */
static bool computes_alike(const BmoaDetail calls[SIDE_COUNT], const Traces *traces,
                           BmoaStream stream) {
  const Stream *base = trace_stream(traces->of[BASELINE], stream);
  const Stream *changed = trace_stream(traces->of[CANDIDATE], stream);
  bool alike = base && changed && base->head->input == changed->head->input &&
               (flags_of_either(calls) & BMOA_HAS_ROUNDED) &&
               memcmp(calls[0].operands, calls[1].operands, sizeof calls->operands) == 0;
  for (size_t i = 0; i < BMOA_TRACE_ADDRESSES; i++)
    alike &= !are_other_numbers(calls[BASELINE].pointees[i], calls[CANDIDATE].pointees[i]);
  return alike;
}

static void watch(Order *order, const TraceSite *site, const TraceMismatch *mismatch, Lane lane) {
  if (!lane.found || site->kind == BMOA_SITE_CALL || lane.operand >= BMOA_TRACE_ORIGINS ||
      bmoa_is_integer(site->operands[lane.operand].type))
    return;
  order->head.watched_bytes = site->operands[lane.operand].lane_bytes;
  for (SideIndex side = 0; side < SIDE_COUNT; side++) {
    order->watched[side] = mismatch->details[side].origins[lane.operand];
    order->watched[side].offset += lane.lane_offset;
  }
}

/* Whether one call has left, on each side, the very bits that the mismatch then read. */
static bool find_writer(const Order *order, const Traces *traces, const TraceMismatch *mismatch,
                        Lane lane, BmoaDetail writers[SIDE_COUNT]) {
  for (SideIndex side = 0; side < SIDE_COUNT; side++) {
    const Stream *stream = trace_stream(traces->of[side], mismatch->stream);
    const guint8 *read = mismatch->details[side].operands + lane.offset + lane.lane_offset;
    if (!stream || !stream->head->writer.at.site ||
        memcmp(stream->head->writer.result, read, order->head.watched_bytes) != 0)
      return false;
    writers[side] = stream->head->writer;
  }
  return writers[BASELINE].at.site == writers[CANDIDATE].at.site;
}

/* Sets the sign if a library has made the value. */
static void blame_library(const Order *order, const Traces *traces, const TraceMismatch *mismatch,
                          Lane lane, Diagnosis *diagnosis) {
  const TraceSite *site = site_at(order->pair->sites, mismatch->site);
  BmoaDetail writers[SIDE_COUNT];
  if (site->kind == BMOA_SITE_CALL && mismatch->same_operands &&
      !(flags_of_either(mismatch->details) & BMOA_RAN_OWN_CODE)) {
    diagnosis->sign = SIGN_RETURNED;
  } else if (find_writer(order, traces, mismatch, lane, writers)) {
    diagnosis->sign = SIGN_WRITTEN;
    diagnosis->written = site->operands[lane.operand];
    diagnosis->written.lanes = 1;
    memcpy(diagnosis->blamed, writers, sizeof writers);
  }
  if (diagnosis->sign && !computes_alike(diagnosis->blamed, traces, mismatch->stream))
    diagnosis->sign = SIGN_OTHER_INPUT;
}

static Sign sign_in_itself(const TracedPair *pair, const TraceMismatch *mismatch, Lane lane) {
  const TraceSite *site = site_at(pair->sites, mismatch->site);
  if (mismatch->same_operands && (flags_of_either(mismatch->details) & BMOA_IS_INVALID))
    return SIGN_OUT_OF_RANGE;
  if (pair->fills[BASELINE] != pair->fills[CANDIDATE])
    return SIGN_FOLLOWS_FILL;
  if (mismatch_is_self_evident(pair->sites, mismatch))
    return site->kind == BMOA_SITE_MATH || site->kind == BMOA_SITE_CALL ? SIGN_RETURNED
                                                                        : SIGN_PROCESSOR;
  return lane.found && site->operands[lane.operand].is_constant ? SIGN_OTHER_CONSTANT : SIGN_NONE;
}

bool diagnose(const TracedPair *pair, const GPtrArray *earlier, const TraceMismatch *mismatch,
              Diagnosis *diagnosis, GError **error) {
  const TraceSite *site = site_at(pair->sites, mismatch->site);
  Lane lane = differing_lane(site, mismatch);
  *diagnosis = (Diagnosis){.sign = sign_in_itself(pair, mismatch, lane),
                           .blamed = {mismatch->details[BASELINE], mismatch->details[CANDIDATE]}};
  if (diagnosis->sign)
    return true;
  g_autoptr(Order) order = order_marking(pair, earlier, mismatch);
  watch(order, site, mismatch, lane);
  g_auto(Traces) marked = {0};
  Diagnosis uneven = {0};
  if (!order_run_both(order, &marked, error) ||
      !uneven_diagnose(&(Upstream){pair, earlier, mismatch, &marked}, &uneven, error))
    return false;
  Diagnosis library = *diagnosis;
  blame_library(order, &marked, mismatch, lane, &library);
  /* A library that adds up the threads' shares, or only hands on what other code made, is not the
   * cause. But where it rounds what other code made, either may be. */
  bool are_rivals = uneven.sign == SIGN_OTHER_OPERATIONS && sign_table[library.sign].cause;
  if (!are_rivals)
    *diagnosis = uneven.sign ? uneven : library;
  return true;
}
