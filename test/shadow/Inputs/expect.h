/* Checks shadows against values that were worked out without them. A failure is printed, and the
 * program exits with 1 in the end. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif
void expect_double(int line, int size, const char *expected, double value);
void expect_long(int line, const char *expected, long double value);
void expect_stored(int line, const char *expected, const double *address);
void expect_true(int line, int holds);
/* The BMOA_SPOILED_* flags. */
int spoiled(double value);
int integers_spoiled(void);
int is_wide(void);
#ifdef __cplusplus
}
#endif

/* `expected` is a fraction or a decimal number. The shadow must be far closer to it than a value
 * of the native type can be. */
#define EXPECT(value, expected) expect_double(__LINE__, sizeof(value), expected, value)
#define EXPECT_LONG(value, expected) expect_long(__LINE__, expected, value)
#define EXPECT_STORED(address, expected) expect_stored(__LINE__, expected, address)
#define EXPECT_TRUE(condition) expect_true(__LINE__, condition)

/* A value that its type cannot hold, and that the front end does not fold. */
static inline double ratio(double a, double b) { return a / b; }
static inline float ratiof(float a, float b) { return a / b; }

/* 1e-20, where the program itself computes 0. */
static inline double lost(void) { return 1 + ratio(1, 1e20) - 1; }

/* The double nearest to 1/3, exactly. */
#define ROUNDED_THIRD "6004799503160661/18014398509481984"
#define NOINLINE __attribute__((noinline))
