/* Each route gives back its argument, bit for bit. Only the first keeps its shadow for sure. */
#include <immintrin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void unknown_copy(real *to, const real *from);
void unknown_scale(real *x, real factor);
void unknown_call(real (*source)(void), real *result);

static real direct(real x) { return x; }

static real file(real x) {
  real y = 0;
  FILE *stream = tmpfile();
  fwrite(&x, sizeof x, 1, stream);
  rewind(stream);
  fread(&y, sizeof y, 1, stream);
  fclose(stream);
  return y;
}

static real piped(real x) {
  real y = 0;
  int ends[2];
  pipe(ends);
  write(ends[1], &x, sizeof x);
  read(ends[0], &y, sizeof y);
  close(ends[0]);
  close(ends[1]);
  return y;
}

static real text(real x) {
  char digits[40];
  snprintf(digits, sizeof digits, "%.17g", (double)x);
  return strtod(digits, NULL);
}

static real copied(real x) {
  real y;
  unknown_copy(&y, &x);
  return y;
}

static real in_place(real x) {
  unknown_scale(&x, 2);
  return x / 2;
}

static real kept;
static real give_kept(void) { return kept; }
static real called_back(real x) {
  real y;
  kept = x;
  unknown_call(give_kept, &y);
  return y;
}

static real scrambled(real x) {
  static volatile unsigned char key = 0x5a, bytes[sizeof x];
  unsigned char plain[sizeof x];
  memcpy(plain, &x, sizeof x);
  for (size_t i = 0; i < sizeof x; i++)
    bytes[i] = plain[i] + key;
  for (size_t i = 0; i < sizeof x; i++)
    plain[i] = bytes[i] - key;
  memcpy(&x, plain, sizeof x);
  return x;
}

static real shuffled(real x) {
  static volatile long long order = 0x0706050403020100;
  real lanes[16 / sizeof x] = {x};
  __m128i bytes = _mm_loadu_si128((__m128i *)lanes);
  _mm_storeu_si128((__m128i *)lanes, _mm_shuffle_epi8(bytes, _mm_set1_epi64x(order)));
  return lanes[0];
}

typedef real Route(real);
#define ROUTE(name) {#name, name}
static const struct {
  const char *name;
  Route *volatile send;
} routes[] = {ROUTE(direct),   ROUTE(file),        ROUTE(piped),     ROUTE(text),    ROUTE(copied),
              ROUTE(in_place), ROUTE(called_back), ROUTE(scrambled), ROUTE(shuffled)};
