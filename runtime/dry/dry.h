/* What the parts of libbmoa-dry share. One dry run is under way at a time. */
#pragma once

#include "abi/dry.h"

#include <stdbool.h>
#include <stdio.h>

enum { LINE_BYTES = 64, MAX_LINES = 4096, MAX_SPANS = 1024, MAX_SCALAR_BYTES = 16 };

/* The scalar that starts at a byte, if `size` is not 0. */
typedef struct {
  uint8_t size, type;
} Tag;

/* What a dry run knows of some aligned bytes. The masks have a bit for each. */
typedef struct {
  uintptr_t address;
  uint64_t read, written, local;
  char input[LINE_BYTES], now[LINE_BYTES];
  Tag input_tags[LINE_BYTES], tags[LINE_BYTES];
} Line;

typedef struct {
  uintptr_t base, start, end;
} Span;

typedef struct {
  Line lines[MAX_LINES];
  Span spans[MAX_SPANS];
  unsigned line_count, span_count;
  unsigned hazards, steps;
} Footprint;

extern Footprint bmoa_dry_footprint;

/* False if it gave up. */
bool bmoa_dry_call(BmoaThunk *thunk, void *slots);
/* Fills the footprint and the slots. False if the run met a fatal hazard. */
bool bmoa_dry_run(const BmoaPiece *piece, void *slots);

/* A scalar that a piece returns or writes, and its value from each variant. */
typedef struct {
  char *address;
  BmoaField field;
  char before[MAX_SCALAR_BYTES], values[BMOA_VARIANTS][MAX_SCALAR_BYTES];
} Result;

long double bmoa_dry_value(const Result *result, int variant);

/* Of the last dry run. */
void bmoa_dry_write_call(FILE *file, const BmoaPiece *piece, const char *slots,
                         const Result *result, bool isolated);
