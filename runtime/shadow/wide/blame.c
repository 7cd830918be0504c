#include "shadow/wide/blame.h"

#include "shadow/shadow.h"
#include "shadow/wide/pair.h"

#include <float.h>

enum {
  /* A level is this plus the binary exponent of a relative error. It stays between that of a
   * correctly rounded value and this. */
  ALL_LOST = 120,
  /* A smaller share gives way to any new one, which may be growing a bit at a time. */
  KEPT_BITS = 5,
  /* The smaller of two terms' errors is blamed too, if it is at least a quarter of the other. */
  RIVAL_FACTOR = 4,
  RIVAL_BITS = 10
};

static inline int exponent_of(double x) {
  uint64_t bits;
  memcpy(&bits, &x, sizeof bits);
  return (int)(bits >> 52 & 0x7ff);
}

static inline int min_of(int a, int b) {
  return a < b ? a : b;
}

static inline int max_of(int a, int b) {
  return a > b ? a : b;
}

static inline int level_of(double value, double error, int precision) {
  return max_of(min_of(ALL_LOST + exponent_of(error) - exponent_of(value), ALL_LOST),
                ALL_LOST - precision);
}

/* Lowers both tops at once. */
static inline BmoaBlame left_at(BmoaBlame blame, int level) {
  typedef uint8_t Bytes __attribute__((vector_size(sizeof blame)));
  Bytes own = (Bytes)blame.word;
  Bytes limit = (Bytes)(~(uint64_t)UINT16_MAX | (uint64_t)level * 0x101);
  Bytes is_lower = (Bytes)(limit < own);
  return (BmoaBlame){(uint64_t)((limit & is_lower) | (own & ~is_lower))};
}

/* Puts a share in the place of one for the same line, or else of the smaller one. */
static inline BmoaBlame with_share(BmoaBlame blame, unsigned place, int top, int bits,
                                   bool adds_up) {
  int first = bmoa_bits_lost(blame, 0);
  int second = bmoa_bits_lost(blame, 1);
  bool is_first = blame.shares.places[0] == place;
  bool is_second = blame.shares.places[1] == place;
  bool takes_second = is_second | (!is_first & (second < first));
  int old = max_of(takes_second ? second : first, 0);
  bits += adds_up && (is_first || is_second) ? old : 0;
  /* Each field of the second share lies one of its widths above the first's. */
  uint64_t fields = takes_second ? 0xffff0000ff00ff00 : 0x0000ffff00ff00ff;
  uint64_t both = (uint64_t)top * 0x101 | (uint64_t)max_of(top - bits, 0) * 0x1010000 |
                  (uint64_t)place * 0x1000100000000;
  fields = old >= max_of(KEPT_BITS, bits) ? 0 : fields;
  return (BmoaBlame){(blame.word & ~fields) | (both & fields)};
}

/* The operation is blamed for the rise of the relative error, but for no more than `most` bits. */
static inline __attribute__((always_inline)) BmoaBlame pass_on(BmoaSite *site, int precision,
                                                               Blamed x, int after, int most) {
  int before = level_of(x.value, x.error, precision);
  BmoaBlame blame = left_at(x.blame, min_of(before, after));
  int lost = min_of(after - before, most);
  return lost > 0 ? with_share(blame, place_of(site)->number, after, lost, true) : blame;
}

/* Errors that merely pile up in a long sum are nobody's fault: the sum must have shrunk. */
static inline int most_lost_in_sum(double term, double result) {
  int shrunk = exponent_of(term) - exponent_of(result);
  return shrunk > 0 ? shrunk + 1 : 0;
}

/* What a longer type lost below this one's last place no longer shows. */
static BmoaBlame in_precision(BmoaBlame blame, int precision) {
  for (int share = 0; share < 2; share++)
    blame.shares.bottoms[share] = max_of(blame.shares.bottoms[share], ALL_LOST - precision);
  return blame;
}

BmoaBlame blame_function(BmoaSite *site, int precision, Blamed x, double result, double error) {
  return error == 0 ? (BmoaBlame){0}
                    : pass_on(site, precision, x, level_of(result, error, precision), ALL_LOST);
}

BmoaBlame blame_left(Blamed x, int precision) {
  return x.error == 0 ? (BmoaBlame){0} : left_at(x.blame, level_of(x.value, x.error, precision));
}

static __attribute__((noinline)) BmoaPair with_rival(double error, BmoaBlame blame, BmoaBlame rival,
                                                     int level) {
  rival = left_at(rival, level);
  for (int share = 0; share < 2; share++)
    if (bmoa_bits_lost(rival, share) >= RIVAL_BITS)
      blame = with_share(blame, rival.shares.places[share], rival.shares.tops[share],
                         bmoa_bits_lost(rival, share), false);
  return blame_pack(error, blame);
}

/* Out of line, and with all arguments in registers, so that the common case saves none. */
static __attribute__((noinline)) BmoaPair blame_sum(BmoaSite *site, int precision, double x,
                                                    double x_error, double x_blame, double y,
                                                    double y_error, double y_blame, double result,
                                                    double error) {
  const Blamed terms[] = {{x, x_error, {.bits = x_blame}}, {y, y_error, {.bits = y_blame}}};
  bool y_leads = fabs(y_error) > fabs(x_error);
  Blamed leader = terms[y_leads];
  /* Equal terms with equal errors, as in b * b - 4 * a * c: another build may round only one. */
  if (result == 0 && fabs(error) < fabs(x) * half_ulp_of_one(precision + 10))
    error = x * half_ulp_of_one(precision + 1);
  int after = level_of(result, error, precision);
  BmoaBlame blame = pass_on(site, precision, leader, after, most_lost_in_sum(leader.value, result));
  const Blamed *rival = &terms[!y_leads];
  if (max_of(bmoa_bits_lost(rival->blame, 0), bmoa_bits_lost(rival->blame, 1)) >= RIVAL_BITS &&
      RIVAL_FACTOR * fabs(rival->error) > fabs(leader.error))
    return with_rival(error, blame, rival->blame,
                      min_of(after, level_of(result, rival->error, precision)));
  return blame_pack(error, blame);
}

static inline BmoaPair add(BmoaSite *site, int precision, double result, double rounding, Blamed x,
                           Blamed y) {
  double bias = half_ulp_of_one(BMOA_BIAS_BITS);
  double error = (x.error + y.error) + (rounding + fabs(rounding) * bias);
  double blameless = fabs(result) * half_ulp_of_one(precision - BMOA_BLAMELESS_BITS);
  bool only_piles_up = !(x.blame.word | y.blame.word) && x.value * y.value > 0;
  if (fabs(error) + fabs(x.error) * bias <= blameless || only_piles_up)
    return (BmoaPair){error, 0};
  return blame_sum(site, precision, x.value, x.error, x.blame.bits, y.value, y.error, y.blame.bits,
                   result, error);
}

BmoaPair bmoa_blame_add_double(BmoaSite *site, double x, double x_error, double x_blame, double y,
                               double y_error, double y_blame) {
  Pair sum = exact_sum(x, y);
  return add(site, DBL_MANT_DIG, sum.high, sum.low, (Blamed){x, x_error, {.bits = x_blame}},
             (Blamed){y, y_error, {.bits = y_blame}});
}

BmoaPair bmoa_blame_add_float(BmoaSite *site, double x, double x_error, double x_blame, double y,
                              double y_error, double y_blame) {
  double result = (float)(x + y);
  return add(site, FLT_MANT_DIG, result, (x + y) - result, (Blamed){x, x_error, {.bits = x_blame}},
             (Blamed){y, y_error, {.bits = y_blame}});
}

BmoaPair bmoa_blame_sum(BmoaSite *site, int precision, double result, double rounding, double x,
                        double x_error, double x_blame, double y, double y_error, double y_blame) {
  if (precision <= DBL_MANT_DIG)
    rounding += (x + y) - result;
  BmoaPair sum = add(site, precision, result, rounding, (Blamed){x, x_error, {.bits = x_blame}},
                     (Blamed){y, y_error, {.bits = y_blame}});
  return blame_pack(sum.high, in_precision((BmoaBlame){.bits = sum.low}, precision));
}

static Blamed blamed_of(BmoaType type, const void *native, const Shadow *shadow) {
  MPFR_DECL_INIT(value, 128);
  MPFR_DECL_INIT(error, DBL_MANT_DIG);
  native_to_mpfr(value, type, native);
  mpfr_sub(error, shadow->value, value, MPFR_RNDN);
  return (Blamed){mpfr_get_d(value, MPFR_RNDN), mpfr_get_d(error, MPFR_RNDN), {shadow->blame}};
}

static double size_of(const Shadow *x) {
  return x ? fabs(mpfr_get_d(x->value, MPFR_RNDN)) : 1;
}

static void take_if_larger(Shadow *total, const Shadow *operand, double factor) {
  if (operand && fabs(operand->error) * factor > total->error) {
    total->error = fabs(operand->error) * factor;
    total->blame = operand->blame;
  }
}

void shadow_note_term(Shadow *total, const Shadow *x, const Shadow *y) {
  if (!blame_setting)
    return;
  take_if_larger(total, x, size_of(y));
  take_if_larger(total, y, size_of(x));
  total->largest = fmax(total->largest, fmax(size_of(x), x->largest) * size_of(y));
}

void shadow_blame_sum(BmoaSite *site, BmoaType type, const void *address, Shadow *total) {
  if (!blame_setting)
    return;
  Blamed sum = blamed_of(type, address, total);
  Blamed terms = {total->largest, sum.error, sum.blame};
  int precision = native_formats[type].precision;
  total->blame = pass_on(site, precision, terms, level_of(sum.value, sum.error, precision),
                         most_lost_in_sum(terms.value, sum.value))
                     .word;
}

void shadow_report_blame(BmoaType type, const void *address, const Shadow *shadow,
                         BmoaReference *reference) {
  if (!blame_setting)
    return;
  BmoaBlame blame = blame_left(blamed_of(type, address, shadow), native_formats[type].precision);
  place_report_blame(blame);
  reference->limbs[0] = blame.word;
}
