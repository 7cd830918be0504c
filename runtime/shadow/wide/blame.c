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

static inline int level_of(double value, double error, int precision) {
  int level = error == 0 ? 0 : ALL_LOST + exponent_of(error) - exponent_of(value);
  level = level < ALL_LOST ? level : ALL_LOST;
  return level > ALL_LOST - precision ? level : ALL_LOST - precision;
}

static inline BmoaShare share_left(BmoaShare share, int level) {
  int fall = share.level - level;
  if (fall <= 0)
    return share;
  return share.bits > fall ? (BmoaShare){share.place, share.bits - fall, level} : (BmoaShare){0};
}

static inline BmoaBlame left_at(BmoaBlame blame, int level) {
  return (BmoaBlame){
      .shares = {share_left(blame.shares[0], level), share_left(blame.shares[1], level)}};
}

/* Puts `share` in the place of one for the same line, or else of the smaller one. */
static inline BmoaBlame with_share(BmoaBlame blame, BmoaShare share, bool adds_up) {
  BmoaShare kept = blame.shares[0];
  BmoaShare old = blame.shares[1];
  if (kept.place == share.place || (old.place != share.place && kept.bits < old.bits)) {
    kept = blame.shares[1];
    old = blame.shares[0];
  }
  if (old.place == share.place && adds_up)
    share.bits = share.bits + old.bits < ALL_LOST ? share.bits + old.bits : ALL_LOST;
  else if (old.bits >= KEPT_BITS && old.bits >= share.bits)
    return blame;
  return (BmoaBlame){.shares = {kept, share}};
}

/* The operation is blamed for the rise of the relative error, but for no more than `most` bits. */
static inline BmoaBlame pass_on(BmoaSite *site, int precision, Blamed x, int after, int most) {
  if (after <= ALL_LOST - precision)
    return (BmoaBlame){0};
  int before = level_of(x.value, x.error, precision);
  BmoaBlame blame = left_at(x.blame, before < after ? before : after);
  int lost = after - before < most ? after - before : most;
  return lost > 0 ? with_share(blame, (BmoaShare){place_of(site)->number, lost, after}, true)
                  : blame;
}

/* Errors that merely pile up in a long sum are nobody's fault: the sum must have shrunk. */
static inline BmoaBlame pass_through_sum(BmoaSite *site, int precision, Blamed x, double result,
                                         double error) {
  int shrunk = exponent_of(x.value) - exponent_of(result);
  return pass_on(site, precision, x, level_of(result, error, precision),
                 shrunk > 0 ? shrunk + 1 : 0);
}

BmoaBlame blame_function(BmoaSite *site, int precision, Blamed x, double result, double error) {
  return pass_on(site, precision, x, level_of(result, error, precision), ALL_LOST);
}

BmoaBlame blame_left(Blamed x, int precision) {
  return pass_on(NULL, precision, x, level_of(x.value, x.error, precision), 0);
}

static __attribute__((noinline)) BmoaBlame with_rival(BmoaBlame blame, BmoaBlame rival, int level) {
  rival = left_at(rival, level);
  for (int i = 0; i < 2; i++)
    if (rival.shares[i].bits >= RIVAL_BITS)
      blame = with_share(blame, rival.shares[i], false);
  return blame;
}

BmoaPair bmoa_blame_sum(BmoaSite *site, int precision, double result, double rounding, double x,
                        double x_error, uint64_t x_blame, double y, double y_error,
                        uint64_t y_blame) {
  if (precision <= DBL_MANT_DIG) {
    Pair sum = exact_sum(x, y);
    rounding += (sum.high - result) + sum.low;
  }
  /* The bias keeps errors from cancelling by luck, after which the sum would pass for exact. */
  double error = (x_error + y_error) + (rounding + fabs(rounding) * 0x1p-20);
  bool first_leads = fabs(x_error) >= fabs(y_error);
  Blamed leader = {
      first_leads ? x : y, first_leads ? x_error : y_error, {first_leads ? x_blame : y_blame}};
  /* Equal terms with equal errors, as in b * b - 4 * a * c: another build may round only one. */
  if (result == 0 && leader.error != 0 && fabs(error) < fabs(x) * half_ulp_of_one(precision + 10))
    error = x * half_ulp_of_one(precision + 1);

  BmoaBlame blame = pass_through_sum(site, precision, leader, result, error);
  BmoaBlame rival = {first_leads ? y_blame : x_blame};
  double rival_error = first_leads ? y_error : x_error;
  if ((rival.shares[0].bits >= RIVAL_BITS || rival.shares[1].bits >= RIVAL_BITS) &&
      RIVAL_FACTOR * fabs(rival_error) >= fabs(leader.error))
    blame = with_rival(
        blame, rival,
        level_of(result, fabs(error) < fabs(rival_error) ? error : rival_error, precision));
  return blame_pack(error, blame);
}

static Blamed blamed_of(BmoaType type, const void *native, const Shadow *shadow) {
  MPFR_DECL_INIT(value, 128);
  MPFR_DECL_INIT(error, DBL_MANT_DIG);
  native_to_mpfr(value, type, native);
  mpfr_sub(error, shadow->value, value, MPFR_RNDN);
  return (Blamed){mpfr_get_d(value, MPFR_RNDN), mpfr_get_d(error, MPFR_RNDN), {shadow->blame}};
}

void shadow_blame_sum(BmoaSite *site, BmoaType type, const void *address, double largest,
                      Shadow *total) {
  if (!blame_setting)
    return;
  Blamed sum = blamed_of(type, address, total);
  Blamed terms = {largest, sum.error, sum.blame};
  total->blame =
      pass_through_sum(site, native_formats[type].precision, terms, sum.value, sum.error).word;
}

void shadow_report_blame(BmoaType type, const void *address, const Shadow *shadow,
                         BmoaReference *reference) {
  if (!blame_setting)
    return;
  BmoaBlame blame = blame_left(blamed_of(type, address, shadow), native_formats[type].precision);
  place_report_blame(blame);
  reference->limbs[0] = blame.word;
}
