#include "shadow/wide/words.h"

#include "shadow/checks.h"
#include "shadow/report.h"

#include <fenv.h>

/* More than two quads hold, so that reading a shadow loses nothing that matters. */
mpfr_prec_t shadow_precision = 320;

void words_to_mpfr(mpfr_ptr result, BmoaType type, const void *high, const void *low) {
  MPFR_DECL_INIT(rest, 128);
  native_to_mpfr(result, type, high);
  native_to_mpfr(rest, type, low);
  /* The low word of an infinity means nothing, and that of a zero must not change its sign. */
  if (mpfr_regular_p(result) && mpfr_regular_p(rest))
    mpfr_add(result, result, rest, MPFR_RNDN);
}

void words_from_mpfr(void *high, void *low, BmoaType type, mpfr_srcptr x) {
  const NativeFormat *format = &native_formats[type];
  if (mpfr_regular_p(x) && (mpfr_get_exp(x) > format->max_exponent ||
                            mpfr_get_exp(x) < format->precision + 3 - format->max_exponent))
    report_spoil_all(BMOA_SPOILED_BY_RANGE);
  MPFR_DECL_INIT(rest, 128);
  native_from_mpfr(high, type, x);
  native_to_mpfr(rest, type, high);
  if (mpfr_regular_p(rest))
    mpfr_sub(rest, x, rest, MPFR_RNDN);
  else
    mpfr_set_zero(rest, 1);
  native_from_mpfr(low, type, rest);
}

/* The hardware's sticky flags watch the inline arithmetic for free. They also rise when only the
 * native value leaves its range, which errs on the side of doubt. */
void bmoa_wide_check_range(void) {
  if (fetestexcept(FE_OVERFLOW | FE_UNDERFLOW) || checks_program_rounding() != FE_TONEAREST)
    report_spoil_all(BMOA_SPOILED_BY_RANGE);
}

unsigned shadow_all_spoiled(void) {
  bmoa_wide_check_range();
  return report_all_spoiled();
}
