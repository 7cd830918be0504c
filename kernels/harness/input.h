/* A serialized input, as the driver writes it and the harness reads it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define INPUT_MAGIC "BMOAINP"
enum { INPUT_VERSION = 1 };

/* `count` values of x follow, then as many of y. All is little-endian. */
typedef struct {
  char magic[8];
  uint32_t version;
  uint32_t value_size;
  uint64_t count;
} InputHeader;

/* What a run computes, as words `NAME CHOICE FILE HASH` for each case. NAME names the result,
 * CHOICE counts from 0 among several kernels in one program, and HASH is in hex. */
#define INPUT_ENV_CASES "BMOA_CASES"

/* 64-bit FNV-1a of a whole file. */
static inline uint64_t input_hash(const void *bytes, size_t size) {
  uint64_t hash = 0xcbf29ce484222325;
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
  return hash;
}
