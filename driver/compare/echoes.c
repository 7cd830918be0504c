#include "compare/echoes.h"

#include "compare/text_scan.h"

#include <math.h>

/* Each kind includes those before it. */
typedef enum { MISSING, CHANGED, ALL, KINDS } Kind;

/* Magnitudes of values. A few questions are answered by scanning, and many by sorting. */
typedef struct {
  GArray *sizes;
  bool has_nan, sorted;
  size_t scanned;
} Pool;

enum { SCANS_BEFORE_SORTING = 32 };

struct Echoes {
  const Alignment *alignment;
  Pool pools[KINDS][2];
};

Echoes *echoes_new(const Alignment *alignment) {
  Echoes *echoes = g_new0(Echoes, 1);
  echoes->alignment = alignment;
  return echoes;
}

void echoes_free(Echoes *echoes) {
  for (Kind kind = 0; kind < KINDS; kind++)
    for (int side = 0; side < 2 && echoes->pools[kind][side].sizes; side++)
      g_array_unref(echoes->pools[kind][side].sizes);
  g_free(echoes);
}

static void pool_add(Pool *pool, Value value) {
  if (value.type == BMOA_TYPE_NONE)
    return;
  double size = fabs((double)value_approximate(value));
  if (isnan(size))
    pool->has_nan = true;
  else
    g_array_append_val(pool->sizes, size);
}

static void gather(const Alignment *alignment, const Match *match, Kind kind, Pool pools[2]) {
  /* Extra values need not be the last ones: all that follow them have moved. */
  for (size_t i = 0; i < match->count && (kind != MISSING || !match->lines_up); i++) {
    i = kind == ALL ? i : match_skip_equal(match, i);
    if (i == match->count)
      break;
    if (i % RELEASE_INTERVAL == RELEASE_INTERVAL - 1 || (i && i % RELEASE_INTERVAL == 0)) {
      observation_release_pages(alignment->base);
      observation_release_pages(alignment->other);
    }
    Value a = match_base(match, i).value;
    Value b = match_partner(match, i).value;
    if (kind == ALL || a.type != b.type || a.low != b.low || a.high != b.high) {
      pool_add(&pools[0], a);
      pool_add(&pools[1], b);
    }
  }
}

static Pool *pool_of(Echoes *echoes, Kind kind, int side) {
  Pool *pools = echoes->pools[kind];
  if (!pools[0].sizes) {
    pools[0].sizes = g_array_new(FALSE, FALSE, sizeof(double));
    pools[1].sizes = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < echoes->alignment->matches->len; i++)
      gather(echoes->alignment, echoes->alignment->matches->pdata[i], kind, pools);
  }
  return &pools[side];
}

static int by_size(gconstpointer a, gconstpointer b) {
  double x = *(const double *)a;
  double y = *(const double *)b;
  return (x > y) - (x < y);
}

static bool pool_holds(Pool *pool, double low, double high) {
  size_t count = pool->sizes->len;
  if (!pool->sorted && pool->scanned > SCANS_BEFORE_SORTING * count) {
    g_array_sort(pool->sizes, by_size);
    pool->sorted = true;
  }
  const double *sizes = (const double *)pool->sizes->data;
  size_t i = 0;
  if (pool->sorted) {
    for (size_t end = count; i < end;) {
      size_t middle = i + (end - i) / 2;
      if (sizes[middle] < low)
        i = middle + 1;
      else
        end = middle;
    }
  } else {
    while (i < count && (sizes[i] < low || sizes[i] > high))
      i++;
    pool->scanned += i;
  }
  return i < count && sizes[i] <= high;
}

static bool is_printout(Pool *pool, Span number) {
  Printed hex = read_hex_number(number);
  Printed printed = read_number(number);
  double size = fabs(printed.value);
  if (isnan(size))
    return pool->has_nan;
  return pool_holds(pool, size - printed.slack, size + printed.slack) ||
         (!isnan(hex.value) && pool_holds(pool, hex.value, hex.value));
}

static bool both_are_printouts(Echoes *echoes, Kind kind, const Span numbers[2]) {
  return is_printout(pool_of(echoes, kind, 0), numbers[0]) &&
         is_printout(pool_of(echoes, kind, 1), numbers[1]);
}

bool echoes_explain_change(Echoes *echoes, const Span numbers[2]) {
  return both_are_printouts(echoes, CHANGED, numbers) ||
         (alignment_is_unordered(echoes->alignment) && both_are_printouts(echoes, ALL, numbers));
}

bool echoes_explain_line(Echoes *echoes, int side, Span line) {
  for (Span number; next_number(&line, &number);)
    if (is_printout(pool_of(echoes, MISSING, side), number))
      return true;
  return false;
}
