/* What instrumented code and the shadow runtime agree on. The plugin takes the type of each
 * function that it calls from the declarations here.
 *
 * The invariant: a shadow in memory is tagged with the type and the bits of the native value stored
 * with it. A load whose value does not match the tag takes that value as an exact input, so code
 * that knows nothing of shadows may write anywhere. */
#pragma once

#include "abi/abi.h"

#include <stddef.h>

typedef enum {
#define BMOA_LIBM(name, ...) BMOA_MATH_##name,
#include "abi/libm.def"
  BMOA_MATH_COUNT
} BmoaMath;

/* How two numbers compare. LLVM's floating-point predicates are sets of these. */
enum { BMOA_EQUAL = 1, BMOA_GREATER = 2, BMOA_LESS = 4, BMOA_UNORDERED = 8 };

typedef enum { BMOA_AND, BMOA_OR, BMOA_XOR } BmoaBitwise;

typedef enum {
  BMOA_SUM,
  BMOA_PRODUCT,
  BMOA_MINVAL,
  BMOA_MAXVAL,
  BMOA_NORM2,
  BMOA_DOT
} BmoaReduction;

typedef enum {
#define BMOA_BLAS(name, ...) BMOA_BLAS_##name,
#include "abi/blas.def"
  BMOA_BLAS_COUNT
} BmoaBlas;

/* A place in the source. */
typedef struct {
  const char *operation, *function, *file;
  uint64_t line;
  void *record; /* the runtime's, at first null */
} BmoaSite;

typedef enum { BMOA_IN_INTEGER_REGISTERS, BMOA_IN_FLOAT_REGISTERS, BMOA_IN_MEMORY } BmoaPassing;

/* One argument or result in a frame. */
typedef struct {
  int32_t offset;
  uint32_t size;
  uint32_t alignment;
  uint32_t type;    /* the BmoaType of it or of all its elements, else BMOA_TYPE_NONE */
  uint32_t passing; /* BmoaPassing */
  uint32_t registers;
} BmoaArgument;

typedef struct {
  BmoaSite *site;
  const BmoaArgument *arguments; /* after the result, which is at index 0 */
  uint32_t count;                /* with the result */
  uint32_t first_variadic;
  uint32_t rounds; /* it may compute a rounded result from floating-point arguments */
} BmoaCallSite;

/* Shadows cross a call in a frame: memory of the caller that holds the arguments, and the result
 * below them, each stored with its shadow. A callee with the same signature takes the frame, and
 * answers with it as it returns. No answer means that the callee was not instrumented. */
typedef struct {
  char *frame;
  const BmoaCallSite *site;
  uint32_t signature; /* 0 once taken */
  uint32_t cursor;    /* the argument that observation asked for last */
  char *answer;
  BmoaSite *user_line; /* with blame, on whose behalf a function of a library's header is called */
} BmoaCall;

/* `wide` keeps three planes, each as large as the memory that it shadows: tags, then the high and
 * the low half of each shadow. Plane n of `address` is at base + n * stride + (address & mask).
 * Blame has its errors in the high plane, and the blame itself in the low one and a fourth. */
typedef struct {
  uintptr_t base, stride, mask;
} BmoaPlanes;

/* A tag in `wide` is the native value XOR a key: this byte, repeated below two leading ones. Keys
 * are NaNs that no program makes, so a zero tag matches nothing, and no key holds another. */
#define BMOA_KEY_BYTE(type) (0xa0U + (type))
#define BMOA_KEY_TOP(type) ((type) == BMOA_TYPE_HALF ? 0x7d5bU : 0x7fffU)

/* What BMOA_ENV_CHECK asks of instrumented code. */
typedef struct {
  /* NaN, or else a value that may lose its shadow leaves as the nearest value to
   * that shadow, plus this many times the rest. */
  double leak_factor;
  uint64_t rounded_casts; /* BMOA_HAS_CASTS, BMOA_MEASURES_CASTS or 0 */
} BmoaSettings;

typedef struct {
  double high, low;
} BmoaPair;

/* An MPFR number with its limbs, bmoa_mpfr_size bytes in all. */
typedef struct BmoaNumber BmoaNumber;

#ifdef __cplusplus
extern "C" {
#else
extern _Thread_local BmoaCall bmoa_call;
#endif
#pragma GCC visibility push(default)

/* Reports. */
void bmoa_diverged(BmoaSite *site);
/* An operation without a rule, which may have reached anything or only its own result. */
void bmoa_unhandled(BmoaSite *site, int reaches_anything);
void bmoa_note(unsigned flags);

/* Checks. */
extern BmoaSettings bmoa_settings;
/* Around calls that parse numbers or set the rounding mode. */
void bmoa_pause_rounding(void);
void bmoa_resume_rounding(void);

/* Calls. */
void bmoa_foreign_call(const BmoaCallSite *site, char *frame);
/* A variadic function brackets its body with these two; `saved` is its own. */
void bmoa_variadic_enter(BmoaCall *saved, char *frame);
void bmoa_variadic_leave(const BmoaCall *saved);
void bmoa_variadic_start(void *list);

/* Memory. Only the shadows move: the native bytes are the caller's business. */
void bmoa_copy(void *to, const void *from, size_t size);
void bmoa_clear(void *address, size_t size);
/* Clears what an allocator returned or an input function filled, unless it failed. */
void bmoa_fresh(void *address, int64_t size);
/* Clears the one value at `address`, if any. */
void bmoa_forget(void *address);
void *bmoa_realloc(void *address, size_t size);
void *bmoa_reallocarray(void *address, size_t count, size_t size);
void bmoa_qsort(void *base, size_t count, size_t size, int (*compare)(const void *, const void *));
void bmoa_qsort_r(void *base, size_t count, size_t size,
                  int (*compare)(const void *, const void *, void *), void *context);
void bmoa_lock(void);
void bmoa_unlock(void);
int bmoa_same_shadows(const void *a, const void *b, size_t size);

/* Floating-point values inside integers. These read the native bytes too. */
void bmoa_bitwise(BmoaBitwise operation, char *result, const char *a, const char *b, size_t size);
/* Gives each native value the sign of its shadow. */
void bmoa_follow_signs(char *bits, size_t size);

/* Fortran's array descriptors. */
void bmoa_fortran_copy(const void *to, const void *from);
void bmoa_fortran_clear(const void *array);
/* `other` is a mask or null; for a dot product the second vector; for a norm ignored. */
void bmoa_fortran_reduce(BmoaSite *site, BmoaReduction reduction, BmoaType type, void *result,
                         const void *array, const void *other);
void bmoa_fortran_matmul(BmoaSite *site, BmoaType type, const void *result, const void *left,
                         const void *right);

/* Around a call of BLAS. `arguments` point at those of Fortran's interface, and `order` at that of
 * CBLAS, if any. The first computes the shadows of the results, unless `is_shadowed`; the second
 * puts them beside what the library has computed. `result` holds what the call returned. */
void *bmoa_blas_begin(BmoaBlas routine, BmoaType type, const void *order, void *arguments,
                      const void *is_shadowed);
void bmoa_blas_end(BmoaSite *site, void *begun, void *result);

/* The MPFR lowering. A native value is passed as its type and its bits, the lower 64 first. */
extern size_t bmoa_mpfr_size;
void bmoa_mpfr_set(BmoaNumber *result, BmoaType type, uint64_t low, uint64_t high);
void bmoa_mpfr_load(BmoaNumber *result, BmoaType type, uint64_t low, uint64_t high,
                    const void *address);
/* Like a load, but may return the number in shadow memory, which the next store can change. */
const BmoaNumber *bmoa_mpfr_peek(BmoaNumber *spare, BmoaType type, uint64_t low, uint64_t high,
                                 const void *address);
void bmoa_mpfr_store(const BmoaNumber *number, BmoaType type, uint64_t low, uint64_t high,
                     void *address);
void bmoa_mpfr_copy(BmoaNumber *result, const BmoaNumber *x);
void bmoa_mpfr_neg(BmoaNumber *result, const BmoaNumber *x);
void bmoa_mpfr_add(BmoaNumber *result, const BmoaNumber *x, const BmoaNumber *y);
void bmoa_mpfr_sub(BmoaNumber *result, const BmoaNumber *x, const BmoaNumber *y);
void bmoa_mpfr_mul(BmoaNumber *result, const BmoaNumber *x, const BmoaNumber *y);
void bmoa_mpfr_div(BmoaNumber *result, const BmoaNumber *x, const BmoaNumber *y);
void bmoa_mpfr_math(BmoaNumber *result, BmoaMath function, const BmoaNumber *x,
                    const BmoaNumber *y);
/* Only copies, unless it `rounds`. */
void bmoa_mpfr_round(BmoaNumber *result, const BmoaNumber *x, BmoaType type, int rounds);
/* Moves a native value as BmoaSettings asks. */
void bmoa_mpfr_leak(const BmoaNumber *x, BmoaType type, void *native);
void bmoa_mpfr_spoil(BmoaNumber *number);
void bmoa_mpfr_from_integer(BmoaNumber *result, uint64_t value, int is_signed);
/* Returns `native` if the number has no value in the integer type. */
uint64_t bmoa_mpfr_to_integer(const BmoaNumber *x, uint64_t native, int bits, int is_signed);
int bmoa_mpfr_compare(const BmoaNumber *x, const BmoaNumber *y);
/* Stores a native value of the number's sign and class. */
void bmoa_mpfr_classify(const BmoaNumber *x, BmoaType type, void *native);

/* The wide lowering. */
extern BmoaPlanes bmoa_wide_planes;
double bmoa_wide_math_single(BmoaMath function, double x, double y);
BmoaPair bmoa_wide_math_pair(BmoaMath function, double x_high, double x_low, double y_high,
                             double y_low);
/* `words` holds x and y as two 16-byte words each, and gets the result in place of x. */
void bmoa_wide_math_long(BmoaMath function, BmoaType type, char *words);
/* Notes whether this thread has left the exponent range, or the default rounding mode. */
void bmoa_wide_check_range(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
