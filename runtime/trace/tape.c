/* Records one side's results at a site, and replays them into the other. */
#include "trace/trace.h"

static uint8_t check_of(uint64_t digest) {
  return (uint8_t)((digest * BMOA_DIGEST_FACTOR) >> 56);
}

static void note_fault(BmoaTally *tally, BmoaTapeFault fault) {
  tally->tape_fault = tally->tape_fault ? tally->tape_fault : fault;
}

/* Moves a lane to the nearest value that ends in the byte `low`. */
static void nudge(uint8_t *lane, size_t size, uint8_t low) {
  int carry = (uint8_t)(low - lane[0] + 128) - 128;
  for (size_t i = 0; i < size; i++) {
    int sum = lane[i] + carry;
    lane[i] = (uint8_t)sum;
    carry = (sum > UINT8_MAX) - (sum < 0);
  }
}

static void write_short(const BmoaSiteOrder *order, uint64_t operands, const uint8_t *result,
                        uint8_t *entry) {
  *entry++ = check_of(operands);
  *entry++ = check_of(bmoa_digest(result, order->result_bytes));
  for (size_t at = 0; at < order->result_bytes; at += order->lane_bytes)
    *entry++ = result[at];
}

/* False if the recorded result is too far from this one. */
static bool read_short(const BmoaSiteOrder *order, const uint8_t *entry, uint8_t *result) {
  uint8_t moved[BMOA_RESULT_BYTES];
  memcpy(moved, result, sizeof moved);
  const uint8_t *low = entry + 2;
  for (size_t at = 0; at < order->result_bytes; at += order->lane_bytes)
    nudge(moved + at, order->lane_bytes, *low++);
  if (check_of(bmoa_digest(moved, order->result_bytes)) != entry[1])
    return false;
  memcpy(result, moved, order->result_bytes);
  return true;
}

static uint64_t offset_of(const BmoaSiteOrder *order, uint64_t index) {
  uint64_t full = index < order->full_entries ? index : order->full_entries;
  return sizeof(BmoaTape) + (full * bmoa_full_entry_bytes(order->result_bytes)) +
         ((index - full) * bmoa_short_entry_bytes(order->result_bytes / order->lane_bytes));
}

/* Whether the upper halves of the first lanes are neighbours. Zeros would be so by chance. */
static bool is_near(const BmoaSiteOrder *order, const uint8_t *recorded, const uint8_t *result) {
  size_t half = order->lane_bytes / 2;
  uint64_t one = 0;
  uint64_t other = 0;
  memcpy(&one, recorded + half, half);
  memcpy(&other, result + half, half);
  return other && one - other + 1 <= 2;
}

/* The first thread may also have run the site on its own, as before a parallel region. Returns how
 * many such entries lie between `index` and one that fits the result. */
static uint64_t entries_to_pass(const BmoaSiteOrder *order, const BmoaTape *tape, uint64_t index,
                                const uint8_t *result) {
  enum { MOST_PASSED = 256 };
  for (uint64_t at = index;
       at < index + MOST_PASSED && at < tape->count && at < order->full_entries; at++)
    if (is_near(order, (const uint8_t *)tape + offset_of(order, at) + sizeof(uint64_t), result))
      return at - index;
  return 0;
}

void bmoa_use_tape(BmoaTraceThread *thread, uint32_t site, uint64_t index) {
  const BmoaSiteOrder *order = bmoa_site_order(site);
  BmoaTally *tally = bmoa_tally(thread, site);
  if (index == 0)
    tally->values = (uintptr_t)bmoa_open_tape(
        site, offset_of(order, order->tape.end - order->tape.start), &tally->borrows_tape);
  BmoaTape *tape = (BmoaTape *)(uintptr_t)tally->values;
  bool records = order->flags & BMOA_ORDER_RECORD;
  if (tape && tally->borrows_tape) {
    tally->tape_shift += entries_to_pass(order, tape, index + tally->tape_shift, thread->result);
    index += tally->tape_shift;
  }
  if (!tape || (!records && index >= tape->count))
    return;
  uint8_t *entry = (uint8_t *)tape + offset_of(order, index);
  uint64_t operands = bmoa_digest(thread->operands, order->operand_bytes);
  bool is_full = index < order->full_entries;
  if (records) {
    if (is_full) {
      memcpy(entry, &operands, sizeof operands);
      memcpy(entry + sizeof operands, thread->result, order->result_bytes);
    } else {
      write_short(order, operands, thread->result, entry);
    }
    tape->count = index + 1;
    return;
  }
  bool is_alike =
      is_full ? memcmp(entry, &operands, sizeof operands) == 0 : *entry == check_of(operands);
  if (!is_alike && (order->flags & BMOA_ORDER_ONLY_ALIKE))
    note_fault(tally, BMOA_TAPE_OTHER_OPERANDS);
  else if (is_full)
    memcpy(thread->result, entry + sizeof operands, order->result_bytes);
  else if (!read_short(order, entry, thread->result))
    note_fault(tally, BMOA_TAPE_TOO_FAR);
}
