/* The blame shadow, which says where a value has lost its digits.
 *
 * The program computes and branches as its strict build does. Each value's shadow is its error (the
 * real value less the native one) and its blame: the two lines that have amplified that error most.
 * An operation passes on the blame of the operand that gives it the larger error. Where the
 * relative error falls again, the blame is taken back, so a harmless or healed cancellation leaves
 * none.
 *
 * Blame cannot follow a decision. Those that rounding could turn are only reported as fragile, and
 * another run can turn them. The runtime is that of `wide`. */
#pragma once

#include "abi/shadow.h"

/* Must be set for a program with blame shadows, if only to "". It lists the keys of decisions to
 * turn where they are fragile, each after "+" (to true, upwards, to a NaN) or "-". Those after a
 * "/" are only held, and not reported as turned: "+45 +1042/-77". */
#define BMOA_ENV_BLAME "BMOA_BLAME"

/* A process appends tab-separated lines to PREFIX<pid> in the output folder:
 *   place   NUMBER FUNCTION FILE LINE INSIDE   one that an output's blame or another line names
 *   fragile KEY BLAME TURNED                   with the blame of the first such operand */
#define BMOA_BLAME_REPORT_PREFIX "blame-"

typedef enum {
  BMOA_CANCELLATION,
  BMOA_BRANCH,
  BMOA_CONVERSION,
  BMOA_NAN_EDGE,
  BMOA_AMPLIFIER_KINDS
} BmoaAmplifierKind;

static inline uint32_t bmoa_decision_key(uint32_t place, BmoaAmplifierKind kind) {
  return place * BMOA_AMPLIFIER_KINDS + kind;
}

/* Two lines' shares in an error. Each is a range of levels, the binary exponents of the relative
 * error, and is void unless its top is above its bottom. An output's blame takes the place of the
 * least significant limb of its BmoaReference. */
typedef union {
  uint64_t word;
  double bits; /* as it is passed: beside its error, in the same kind of register */
  struct {
    uint8_t tops[2], bottoms[2];
    uint16_t places[2];
  } shares;
} BmoaBlame;

static inline int bmoa_bits_lost(BmoaBlame blame, int share) {
  return blame.shares.tops[share] - blame.shares.bottoms[share];
}

enum {
  /* A sum that has lost no more than this many bits gets no blame, which saves time. */
  BMOA_BLAMELESS_BITS = 3,
  /* A sum's error gets a bias this many bits below its rounding. That keeps errors from cancelling
   * by luck, after which the sum would pass for exact. */
  BMOA_BIAS_BITS = 20
};

/* No blame: the pair's first word is to replace the operation's result. */
#define BMOA_TURNED UINT64_MAX

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Each operand is a value, its error and its blame. `precision` is that of the result's type. A
 * pair holds the result's error, and its blame. */

BmoaPair bmoa_blame_add_double(BmoaSite *site, double x, double x_error, double x_blame, double y,
                               double y_error, double y_blame);
BmoaPair bmoa_blame_add_float(BmoaSite *site, double x, double x_error, double x_blame, double y,
                              double y_error, double y_blame);
/* For other types and for casts. `rounding` is what the operation's own error has beyond x + y -
 * result, taken in double. */
BmoaPair bmoa_blame_sum(BmoaSite *site, int precision, double result, double rounding, double x,
                        double x_error, double x_blame, double y, double y_error, double y_blame);
/* `rest` is x - result * y. */
BmoaPair bmoa_blame_quotient(BmoaSite *site, int precision, double result, double rest, double x,
                             double x_error, double x_blame, double y, double y_error,
                             double y_blame);
/* If x is `clamped`, as by fabs or fmax, no rounding takes it out of the function's domain. */
BmoaPair bmoa_blame_function(BmoaSite *site, int precision, BmoaMath function, int clamped,
                             double result, double x, double x_error, double x_blame, double y,
                             double y_error, double y_blame);
/* Returns `holds`, unless the comparison is turned. `gap` is x - y. */
int bmoa_blame_comparison(BmoaSite *site, int precision, int holds, double gap, double x,
                          double x_error, double x_blame, double y, double y_error, double y_blame);
/* Returns what to add to the integer. */
int bmoa_blame_conversion(BmoaSite *site, int precision, double x, double x_error, double x_blame);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
