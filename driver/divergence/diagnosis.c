#include "divergence/diagnosis.h"

#include "divergence/first.h"
#include "divergence/library.h"
#include "divergence/uneven.h"

/* The first lane of an operand in which the sides differ. */
static Clue clue_in_operands(const TraceSite *site, const BmoaDetail details[SIDE_COUNT]) {
  for (unsigned i = 0, start = 0; i < site->operand_count;
       start += shape_bytes(site->operands[i++])) {
    Clue clue = {.shape = site->operands[i]};
    clue.shape.lanes = 1;
    bool has_origin = site->kind != BMOA_SITE_CALL && i < BMOA_TRACE_ORIGINS;
    for (unsigned at = 0; at < shape_bytes(site->operands[i]); at += clue.shape.lane_bytes) {
      for (SideIndex side = 0; side < SIDE_COUNT; side++) {
        memcpy(clue.bytes[side], details[side].operands + start + at, clue.shape.lane_bytes);
        clue.origins[side] = has_origin ? details[side].origins[i] : (BmoaAddress){0};
        clue.origins[side].offset += at;
      }
      if (memcmp(clue.bytes[BASELINE], clue.bytes[CANDIDATE], sizeof *clue.bytes) != 0)
        return clue;
    }
  }
  return (Clue){0};
}

static Sign sign_in_itself(const TracedPair *pair, const TraceMismatch *mismatch,
                           const Clue *clue) {
  const TraceSite *site = site_at(pair->sites, mismatch->site);
  if (mismatch->same_operands && (mismatch->details[BASELINE].flags & BMOA_IS_INVALID))
    return SIGN_OUT_OF_RANGE;
  if (is_of_one_build(pair))
    return SIGN_FOLLOWS_FILL;
  if (mismatch_is_self_evident(pair->sites, mismatch))
    return site->kind == BMOA_SITE_MATH   ? library_sign_of_math(pair, mismatch)
           : site->kind == BMOA_SITE_CALL ? SIGN_RETURNED
                                          : SIGN_PROCESSOR;
  return clue->shape.is_constant ? SIGN_OTHER_CONSTANT : SIGN_NONE;
}

/* Integer operations have no sites. But an integer that each side repeats, in one thread and of the
 * same input, can only differ through the code that has made it. */
static bool is_made_by_other_code(const TracedPair *pair) {
  return have_other_programs(pair) && have_same_words(pair, true) &&
         pair->surveys->of[BASELINE]->streams->len == 1 &&
         pair->surveys->of[CANDIDATE]->streams->len == 1;
}

bool diagnose(const TracedPair *pair, const GPtrArray *earlier, const TraceMismatch *mismatch,
              Diagnosis *diagnosis, GError **error) {
  Clue clue = clue_in_operands(site_at(pair->sites, mismatch->site), mismatch->details);
  *diagnosis = (Diagnosis){.sign = sign_in_itself(pair, mismatch, &clue),
                           .blamed = {mismatch->details[BASELINE], mismatch->details[CANDIDATE]}};
  if (diagnosis->sign)
    return true;
  bool takes_integer = bmoa_is_integer(clue.shape.type);
  clue = takes_integer ? (Clue){0} : clue;
  g_autoptr(Order) order = order_marking(pair, earlier, mismatch);
  library_watch(order, &clue);
  g_auto(Traces) marked = {0};
  Diagnosis uneven = {0};
  if (!order_run_both(order, &marked, error) ||
      !uneven_diagnose(&(Upstream){pair, earlier, mismatch, &marked}, &uneven, error))
    return false;
  Diagnosis library = *diagnosis;
  library_blame_callee(pair, mismatch, &library);
  library_blame_writer(pair, &marked, mismatch->stream, &clue, &library);
  if (!uneven.sign && !sign_table[library.sign].cause &&
      !library_find_maker(order, &clue, &library, error))
    return false;
  /* A library that adds up the threads' shares, or only hands on what other code made, is not the
   * cause. But where it rounds what other code made, either may be. */
  bool are_rivals = uneven.sign == SIGN_OTHER_OPERATIONS && sign_table[library.sign].cause;
  if (!are_rivals)
    *diagnosis = uneven.sign ? uneven : library;
  if (!diagnosis->sign && !uneven.sign && takes_integer && is_made_by_other_code(pair))
    diagnosis->sign = SIGN_OTHER_INTEGER;
  return true;
}

/* A number's bits are one hex number; the bytes of a file stand apart, in their order. */
static unsigned read_bytes(const json_t *output, const char *bits_key, const char *key,
                           guint8 bytes[sizeof(guint64)]) {
  const char *bits = json_get_text(output, bits_key);
  if (bits) {
    guint64 number = g_ascii_strtoull(bits, NULL, 16);
    memcpy(bytes, &number, sizeof number);
    return (strlen(bits) - strlen("0x")) / 2;
  }
  char *next = g_strcmp0(json_get_text(output, "kind"), "bytes") == 0
                   ? (char *)json_get_text(output, key)
                   : NULL;
  unsigned count = 0;
  while (next && *next && count < sizeof(guint64))
    bytes[count++] = (guint8)g_ascii_strtoull(next, &next, 16);
  return count;
}

static Clue clue_in_outputs(const TracedPair *pair, const Traces *traces) {
  g_autoptr(json_t) description = traces_describe(pair, traces);
  const json_t *output = json_array_get(json_object_get(description, "outputs"), 0);
  Clue clue = {0};
  unsigned size = read_bytes(output, "strict_bits", "strict", clue.bytes[BASELINE]);
  if (read_bytes(output, "candidate_bits", "candidate", clue.bytes[CANDIDATE]) == size &&
      g_strcmp0(json_get_text(output, "type"), "integer") != 0)
    clue.shape =
        (Shape){size == sizeof(float) ? BMOA_TYPE_FLOAT : BMOA_TYPE_DOUBLE, 1, size, false};
  return clue;
}

bool diagnose_outputs(const TracedPair *pair, const GPtrArray *replays, Diagnosis *diagnosis,
                      GError **error) {
  *diagnosis = (Diagnosis){0};
  g_autoptr(Order) order = order_totals(pair, replays);
  g_auto(Traces) traces = {0};
  if (!order_run_both(order, &traces, error))
    return false;
  for (unsigned site = 1; site < pair->sites->len; site++)
    if (is_uneven(site_at(pair->sites, site), trace_total(traces.of[BASELINE], site),
                  trace_total(traces.of[CANDIDATE], site)))
      return true;
  Clue clue = clue_in_outputs(pair, &traces);
  return library_find_maker(order, &clue, diagnosis, error);
}
