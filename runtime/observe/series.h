/* Appends values to the series of their site. Callers have entered (see log.h). */
#pragma once

#include "abi/values.h"

#include <float.h>

#define BMOA_TYPE_LONG_DOUBLE (LDBL_MANT_DIG == 64 ? BMOA_TYPE_X87 : BMOA_TYPE_QUAD)

/* The fields of BmoaSiteRecord. All but key_site and the flags tell sites apart. */
typedef struct {
  const char *label, *format;
  unsigned argument, position;
  bool bit_pattern, into_string;
  uint32_t line, key_site;
} BmoaSite;

/* One value, with its shadow in a shadowed build. */
typedef struct {
  BmoaType type;
  uint64_t slot[2];
  BmoaReference reference;
} BmoaSample;

/* A floating-point argument of the call being observed. Take them in the order of the call. */
BmoaSample bmoa_sample_argument(BmoaType type, const void *value);
BmoaSample bmoa_sample_memory(BmoaType type, const void *address);
BmoaSample bmoa_sample_integer(BmoaType type, uint64_t value);
/* A signed integer of 1, 2, 4 or 8 bytes. */
BmoaSample bmoa_sample_stored_integer(const void *address, size_t size);

/* Fills in `place.order`. Returns the number of the site. */
uint32_t bmoa_series_append(const BmoaSite *site, const BmoaSample *sample, BmoaPlace place);
/* Appends `count` floating-point values or signed integers, `size` bytes each. */
void bmoa_series_append_array(const BmoaSite *site, BmoaType type, const void *values, size_t size,
                              size_t count);
