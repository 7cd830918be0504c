/* What the plugin, the runtime and the driver agree on. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The folder that an observed program writes its values to. Unset, it writes none. */
#define BMOA_ENV_OUTPUT_DIR "BMOA_OUTPUT_DIR"
/* Counts the repeats of one program from 0. */
#define BMOA_ENV_REPEAT "BMOA_REPEAT"
/* One of the experiments with the clock (see observe/clock.h). */
#define BMOA_ENV_CLOCK "BMOA_CLOCK"
#define BMOA_CLOCK_SLOW "slow"
#define BMOA_CLOCK_JUMPING "jumping"
/* A process that reads the slow clock leaves a file of this name in the output folder. */
#define BMOA_CLOCK_READ_FILE "clock-read"
/* If set, the count of cycles is slow too. */
#define BMOA_ENV_SLOW_CYCLES "BMOA_SLOW_CYCLES"
/* If set, an observed program sees the real date. */
#define BMOA_ENV_REAL_DATE "BMOA_REAL_DATE"
/* For each copy in a screening build, whether it runs, as in "00101". */
#define BMOA_ENV_SCREEN "BMOA_SCREEN"
/* The symbol of such a copy is the original's, then this, then its number. */
#define BMOA_SCREEN_MARK ".bmoa."
/* How the symbols start of the functions behind EXPECT_DOUBLE_EQ, EXPECT_NEAR and their kin. */
#define BMOA_ASSERTION_HELPERS                                                                     \
  "_ZN7testing8internal24CmpHelperFloatingPointEQ", "_ZN7testing8internal20DoubleNearPredFormat"
/* The bits of precision of an MPFR shadow. */
#define BMOA_ENV_PRECISION "BMOA_PRECISION"
/* A thread that needs more MPFR operations than this, unless it is 0, ends with BMOA_TOO_LONG. */
#define BMOA_ENV_OPERATIONS "BMOA_OPERATIONS"

/* Changes what a true reference does not depend on, so that a false one moves. */
#define BMOA_ENV_CHECK "BMOA_CHECK"
/* A value that leaves the registers is moved by many times its own rounding error. */
#define BMOA_CHECK_LOST "lost-shadows"
/* The processor rounds in this direction, in all code. */
#define BMOA_CHECK_UP "round-up"
#define BMOA_CHECK_DOWN "round-down"
#define BMOA_CHECK_LOST_DOWN BMOA_CHECK_LOST "-" BMOA_CHECK_DOWN
/* Either may stand before another check's name. A value then leaves as the nearest one to its
 * shadow, or as that plus BMOA_MAGNIFICATION times the rest, so that any output shows the shadow.
 */
#define BMOA_CHECK_NEAREST "nearest-"
#define BMOA_CHECK_MAGNIFIED "magnified-"
/* The second is the factor of BMOA_CHECK_LOST. */
enum { BMOA_MAGNIFICATION = 4096, BMOA_LOST_FACTOR = 64 };
/* Shadows are rounded by every cast to a shorter type, or by those that the program measures. */
#define BMOA_CHECK_CASTS "casts"
#define BMOA_CHECK_MEASURED_CASTS "measured-casts"

/* Each shadowed process leaves PREFIX<pid> in the output folder, with tab-separated lines:
 *   unhandled COUNT OPERATION FILE LINE    an operation that ran and has no shadow rule
 *   diverged  FUNCTION FILE LINE           the first branch on which a shadow overruled its value
 *   notes     NUMBER                       a set of the flags below
 * A line is written at once, since the run may never end. */
#define BMOA_SHADOW_REPORT_PREFIX "shadow-"
enum {
  BMOA_HAS_CASTS = 1,
  BMOA_MEASURES_CASTS = 2,
  BMOA_TOO_LONG = 4,
  BMOA_ENDS_SPOILED = 1 << 6,
  BMOA_HAS_X87 = 1 << 7
};

typedef enum {
  BMOA_TYPE_NONE,
  BMOA_TYPE_HALF,
  BMOA_TYPE_FLOAT,
  BMOA_TYPE_DOUBLE,
  BMOA_TYPE_X87,
  BMOA_TYPE_QUAD,
  BMOA_TYPE_SIGNED,
  BMOA_TYPE_UNSIGNED
} BmoaType;

typedef enum { BMOA_ZERO, BMOA_FINITE, BMOA_INFINITE, BMOA_NAN } BmoaClass;

/* Why a reference may be wrong. */
enum {
  BMOA_SPOILED_BY_UNHANDLED = 1, /* an operation without a shadow rule may have fed it */
  BMOA_SPOILED_BY_RANGE = 2      /* `wide` overflowed or underflowed on the way to it */
};

enum { BMOA_REFERENCE_LIMBS = 4 };

/* The shadow of an output: 0.limbs * 2^exponent as in MPFR (least significant limb first, top bit
 * set), rounded to odd so that a tie in 256 bits is a true tie. */
typedef struct {
  uint64_t limbs[BMOA_REFERENCE_LIMBS];
  int32_t exponent;
  uint8_t value_class; /* BmoaClass */
  uint8_t negative;
  uint8_t spoiled;
} BmoaReference;

#ifdef __cplusplus
extern "C" {
#endif

/* Observation asks the shadow runtime, which only shadow builds link, through these. */

/* The shadow of the next floating-point argument of the output call in progress, be it fixed,
 * variadic or in a va_list. `native` points to the argument's value. */
void bmoa_shadow_of_argument(BmoaType type, const void *native, BmoaReference *shadow);
/* The shadow of the value stored at `address`. */
void bmoa_shadow_of_memory(BmoaType type, const void *address, BmoaReference *shadow);
/* The type of the floating-point value that instrumented code left at `address`, if it is intact.
 */
BmoaType bmoa_shadow_type_at(const void *address);
/* BMOA_SPOILED_* flags that apply to integers now, which depend on shadows through branches. */
unsigned bmoa_shadow_control_spoiled(void);

/* The plugin calls this with each result of a function named by -bmoa-observe-return. */
void bmoa_observe_return(const char *function, BmoaType type, const void *value);

#ifdef __cplusplus
}
#endif
