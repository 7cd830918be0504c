/* Writes a call down, as abi/dry.h describes it. */
#include "dry/dry.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { HALF_FRACTION_BITS = 10, HALF_TOP_EXPONENT = 31, HALF_BIAS = 15 };

/* Converting a _Float16 would need the compiler's own runtime in the user's link. */
static long double value_of_half(uint16_t bits) {
  unsigned exponent = bits >> HALF_FRACTION_BITS & HALF_TOP_EXPONENT;
  unsigned fraction = bits % (1U << HALF_FRACTION_BITS);
  uint64_t units =
      exponent ? (fraction + (1ULL << HALF_FRACTION_BITS)) << (exponent - 1) : fraction;
  long double size = (long double)units / (1U << (HALF_BIAS + HALF_FRACTION_BITS - 1));
  if (exponent == HALF_TOP_EXPONENT)
    size = fraction ? NAN : INFINITY;
  return bits > INT16_MAX ? -size : size;
}

long double bmoa_dry_value(const Result *result, int variant) {
  union {
    char bytes[MAX_SCALAR_BYTES];
    uint16_t as_half;
    float as_float;
    double as_double;
    long double as_long_double;
    uint64_t as_integer;
  } value;
  memcpy(value.bytes, result->values[variant], sizeof value.bytes);
  switch (result->field.type) {
  case BMOA_TYPE_HALF:
    return value_of_half(value.as_half);
  case BMOA_TYPE_FLOAT:
    return value.as_float;
  case BMOA_TYPE_DOUBLE:
    return value.as_double;
  case BMOA_TYPE_X87:
    return value.as_long_double;
  default: {
    unsigned unused = 64 - (8 * result->field.size);
    return (int64_t)(value.as_integer << unused) >> unused;
  }
  }
}

static void write_value(FILE *file, const char *key, const Result *result, int variant) {
  long double value = bmoa_dry_value(result, variant);
  BmoaType type = result->field.type;
  fprintf(file, ",\n\"%s\":\"", key);
  if (type <= BMOA_TYPE_DOUBLE)
    fprintf(file, bmoa_result_format(type), (double)value);
  else if (type == BMOA_TYPE_X87)
    fprintf(file, bmoa_result_format(BMOA_TYPE_X87), value);
  else
    fprintf(file, bmoa_result_format(BMOA_TYPE_SIGNED), (long long)value);
  fputc('"', file);
}

static void write_hex(FILE *file, const char *bytes, size_t size) {
  fputc('"', file);
  for (size_t i = 0; i < size; i++)
    fprintf(file, "%02x", (unsigned char)bytes[i]);
  fputc('"', file);
}

/* A scalar that leaves its line, and the rest of one that was read in parts, go byte by byte. */
static void write_inputs(FILE *file, const Footprint *seen) {
  const char *comma = "";
  for (const Line *line = seen->lines; line < seen->lines + seen->line_count; line++)
    for (unsigned at = 0; at < LINE_BYTES; at++) {
      if (!(line->read >> at & 1))
        continue;
      Tag tag = line->input_tags[at];
      if (!tag.size || at + tag.size > LINE_BYTES)
        tag = (Tag){1, BMOA_TYPE_SIGNED};
      fprintf(file, "%s[%" PRIuPTR ",%d,", comma, line->address + at, tag.type);
      write_hex(file, line->input + at, tag.size);
      fputc(']', file);
      comma = ",";
      at += tag.size - 1;
    }
}

void bmoa_dry_write_call(FILE *file, const BmoaPiece *piece, const char *slots,
                         const Result *result, bool isolated) {
  const Footprint *seen = &bmoa_dry_footprint;
  fprintf(file, "{\"piece\":%s,\n\"slots\":", piece->description);
  write_hex(file, slots, piece->slots_size);
  fprintf(file, ",\n\"globals\":[");
  for (const BmoaExtent *global = piece->globals; global->start; global++)
    fprintf(file, "%s[%" PRIuPTR ",%" PRIu64 "]", global == piece->globals ? "" : ",",
            (uintptr_t)global->start, global->size);
  fprintf(file, "],\n\"spans\":[");
  for (const Span *span = seen->spans; span < seen->spans + seen->span_count; span++)
    fprintf(file, "%s[%" PRIdPTR ",%" PRIdPTR ",%" PRIdPTR "]", span == seen->spans ? "" : ",",
            (intptr_t)span->base, (intptr_t)span->start, (intptr_t)span->end);
  fprintf(file, "],\n\"inputs\":[");
  write_inputs(file, seen);
  fprintf(file,
          "],\n\"result\":{\"type\":%u,\"size\":%u,\"address\":%" PRIuPTR ",\"offset\":%u},\n"
          "\"hazards\":%u,\"isolated\":%s",
          result->field.type, result->field.size, (uintptr_t)result->address, result->field.offset,
          seen->hazards, isolated ? "true" : "false");
  if (piece->variants[BMOA_GOOD]) {
    write_value(file, "good", result, BMOA_GOOD);
    write_value(file, "bad", result, BMOA_BAD);
  }
  fprintf(file, "}\n");
}
