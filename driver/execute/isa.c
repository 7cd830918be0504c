#include "execute/isa.h"

#include <math.h>

bool is_among(const char *word, const char *words) {
  size_t length = strlen(word);
  for (const char *at = length ? strstr(words, word) : NULL; at; at = strstr(at + 1, word))
    if (at > words && at[-1] == ' ' && at[length] == ' ')
      return true;
  return false;
}

GStrv operands_of(const char *operands) {
  g_autoptr(GStrvBuilder) parts = g_strv_builder_new();
  int depth = 0;
  for (const char *at = operands, *start = at; *start; at++) {
    depth += (*at && strchr("([{", *at)) - (*at && strchr(")]}", *at));
    if (*at && (*at != ',' || depth))
      continue;
    g_autofree char *part = g_strndup(start, at - start);
    g_strv_builder_add(parts, g_strstrip(part));
    start = at + (*at != '\0');
  }
  return g_strv_builder_end(parts);
}

uint32_t probe_shape(unsigned test, unsigned lane_bytes, unsigned lanes) {
  return test | lane_bytes << PROBE_BYTES_SHIFT | lanes << PROBE_LANES_SHIFT;
}

void immediates_add_word(Immediates *immediates, guint64 bits, bool is_wide) {
  /* Anything smaller is more likely an integer, and anything larger a mask. */
  const double least = is_wide ? 1e-200 : 1e-37;
  const double most = is_wide ? 1e200 : 3.5e38;
  float narrow = 0;
  double value = 0;
  memcpy(&narrow, &bits, sizeof narrow);
  memcpy(&value, &bits, sizeof value);
  value = is_wide ? value : narrow;
  if (fabs(value) > least && fabs(value) < most)
    g_array_append_val(immediates->reals, value);
  /* A long run of ones is a mask, such as that of an unrolled loop. */
  guint64 run = bits ? bits >> __builtin_ctzll(bits) : 0;
  if (bits && (run & (run + 1) || run <= G_MAXUINT16))
    g_array_append_val(immediates->words, bits);
}
