#include "shadow/checks.h"

#include "shadow/report.h"
#include "shadow/shadow.h"

#include <fenv.h>
#include <string.h>

BmoaSettings bmoa_settings = {.leak_factor = NAN};
static int direction = FE_TONEAREST;
static bool directs_x87;

#ifdef __x86_64__
#include <xmmintrin.h>

/* The C library parses numbers in the x87 unit's mode, also where no plugin can pause it. So that
 * unit is left alone unless the program computes with it. */
enum { SSE_MODE_SHIFT = 3 };
static int get_rounding(void) {
  return (int)(_MM_GET_ROUNDING_MODE() >> SSE_MODE_SHIFT);
}
static void set_rounding(int mode) {
  if (directs_x87)
    fesetround(mode);
  else
    _MM_SET_ROUNDING_MODE((unsigned)mode << SSE_MODE_SHIFT);
}
#else
#define get_rounding fegetround
#define set_rounding fesetround
#endif

void bmoa_resume_rounding(void) {
  if (direction != FE_TONEAREST && get_rounding() == FE_TONEAREST)
    set_rounding(direction);
}

void bmoa_pause_rounding(void) {
  if (direction != FE_TONEAREST && get_rounding() == direction)
    set_rounding(FE_TONEAREST);
}

void checks_direct_x87(void) {
  bmoa_pause_rounding();
  directs_x87 = true;
  bmoa_resume_rounding();
}

int checks_program_rounding(void) {
  int mode = fegetround();
  return mode == direction ? FE_TONEAREST : mode;
}

void checks_leak(mpfr_srcptr x, BmoaType type, void *native) {
  if (!mpfr_number_p(x))
    return;
  MPFR_DECL_INIT(nearest, 128);
  MPFR_DECL_INIT(moved, 128);
  native_from_mpfr(native, type, x);
  native_to_mpfr(nearest, type, native);
  if (!mpfr_regular_p(nearest))
    return;
  mpfr_sub(moved, x, nearest, MPFR_RNDN);
  mpfr_mul_ui(moved, moved, (unsigned long)bmoa_settings.leak_factor, MPFR_RNDN);
  mpfr_add(moved, moved, nearest, MPFR_RNDN);
  native_from_mpfr(native, type, moved);
}

static bool skip_prefix(const char **text, const char *prefix) {
  bool has_it = strncmp(*text, prefix, strlen(prefix)) == 0;
  *text += has_it ? strlen(prefix) : 0;
  return has_it;
}

/* A value that leaves in place of its shadow cannot carry the doubts about that. */
__attribute__((destructor)) static void note_doubts(void) {
  if (checks_leak_values() && shadow_all_spoiled())
    bmoa_note(BMOA_ENDS_SPOILED);
}

const char *checks_setting(char *const *environment, const char *prefix) {
  while (*environment && strncmp(*environment, prefix, strlen(prefix)) != 0)
    environment++;
  return *environment ? *environment + strlen(prefix) : NULL;
}

__attribute__((constructor(101))) static void start(int count, char **words, char **environment) {
  (void)count, (void)words;
  const char *name = checks_setting(environment, BMOA_ENV_CHECK "=");
  if (!name)
    return;
  if (skip_prefix(&name, BMOA_CHECK_NEAREST))
    bmoa_settings.leak_factor = 0;
  else if (skip_prefix(&name, BMOA_CHECK_MAGNIFIED))
    bmoa_settings.leak_factor = BMOA_MAGNIFICATION;
  else if (skip_prefix(&name, BMOA_CHECK_LOST "-") || skip_prefix(&name, BMOA_CHECK_LOST))
    bmoa_settings.leak_factor = BMOA_LOST_FACTOR;
  if (strcmp(name, BMOA_CHECK_UP) == 0)
    direction = FE_UPWARD;
  else if (strcmp(name, BMOA_CHECK_DOWN) == 0)
    direction = FE_DOWNWARD;
  else if (strcmp(name, BMOA_CHECK_CASTS) == 0)
    bmoa_settings.rounded_casts = BMOA_HAS_CASTS;
  else if (strcmp(name, BMOA_CHECK_MEASURED_CASTS) == 0)
    bmoa_settings.rounded_casts = BMOA_MEASURES_CASTS;
  else if (*name)
    report_fatal("%s is '%s', which is no check", BMOA_ENV_CHECK, name);
  bmoa_resume_rounding();
}
