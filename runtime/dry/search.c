/* Looks for executions of a piece on which its variants differ, and writes the best down.
 *
 * The dry run tells which memory the piece writes. Each variant then runs on the program's own
 * memory, which is put back afterwards. */
#include "dry/dry.h"

#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A loop is cut to 1, 2, 4 and so on trips. Effort is counted in the steps of dry runs. */
enum { TRIP_COUNTS = 10, MAX_RESULTS = 1 << 14, STEPS_TO_START = 20 };
enum { PIECE_EFFORT = 300000, TOTAL_EFFORT = 40000000, SAMPLE_EFFORT = 20000 };

typedef struct {
  int rank; /* 0: it shows nothing */
  long double difference;
} Merit;

struct BmoaSearch {
  uint64_t executions, effort;
  unsigned number;
  bool has_call;
  Merit best[TRIP_COUNTS];
  char slots[];
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static uint64_t total_effort;
static unsigned searches;
static bool any_call;
static Result results[MAX_RESULTS];

static bool is_printable(unsigned type, unsigned size) {
  return type != BMOA_TYPE_NONE && type != BMOA_TYPE_QUAD && (type == BMOA_TYPE_X87 || size <= 8);
}

static unsigned list_results(const BmoaPiece *piece) {
  const Footprint *seen = &bmoa_dry_footprint;
  unsigned count = 0;
  for (const BmoaField *field = piece->returned; field->size && count < MAX_RESULTS; field++)
    results[count++] = (Result){.field = *field};
  for (const Line *line = seen->lines; line < seen->lines + seen->line_count; line++)
    for (unsigned at = 0, covered = 0; at < LINE_BYTES; at++) {
      Tag tag = line->tags[at];
      if (!((line->written & ~line->local) >> at & 1) || (!tag.size && at < covered))
        continue;
      if (count == MAX_RESULTS)
        return 0;
      /* The rest of a scalar is no result, but has to be put back. */
      Result *result = &results[count++];
      *result = (Result){(char *)line->address + at, .field = {0, tag.size ?: 1, tag.type}};
      memcpy(result->before, result->address, result->field.size);
      covered = at + result->field.size > covered ? at + result->field.size : covered;
    }
  return count;
}

static bool run_variants(const BmoaPiece *piece, char *slots, unsigned count) {
  bool ended = true;
  for (int variant = 0; ended && variant < BMOA_VARIANTS; variant++) {
    ended = bmoa_dry_call(piece->variants[variant], slots);
    for (Result *result = results; result < results + count; result++)
      memcpy(result->values[variant], result->address ?: slots + result->field.offset,
             result->field.size);
    for (Result *result = results; result < results + count; result++)
      if (result->address)
        memcpy(result->address, result->before, result->field.size);
  }
  return ended;
}

/* The sign and payload of a NaN are unspecified, so they would make no test. */
static bool agree(const Result *result, int a, int b) {
  return memcmp(result->values[a], result->values[b], result->field.size) == 0 ||
         (isnan(bmoa_dry_value(result, a)) && isnan(bmoa_dry_value(result, b)));
}

static Merit merit_of(const Result *result) {
  if (!is_printable(result->field.type, result->field.size) || agree(result, BMOA_GOOD, BMOA_BAD))
    return (Merit){0};
  bool isolated = agree(result, BMOA_GOOD_CONTROL, BMOA_BAD_CONTROL);
  if (!isolated && agree(result, BMOA_GOOD, BMOA_GOOD_CONTROL) &&
      agree(result, BMOA_BAD, BMOA_BAD_CONTROL))
    return (Merit){0};
  long double good = bmoa_dry_value(result, BMOA_GOOD);
  long double bad = bmoa_dry_value(result, BMOA_BAD);
  /* Two zeros are the least of differences, and a NaN or an infinity is the largest. */
  long double difference = good == bad ? 0 : fabsl(good - bad) / (fabsl(good) + fabsl(bad));
  return (Merit){1 + !bmoa_dry_footprint.hazards + (2 * isolated),
                 isnan(difference) ? 2 : difference};
}

/* Only a clear gain is worth writing another file. */
static bool is_better(Merit a, Merit b) {
  return a.rank != b.rank ? a.rank > b.rank : a.difference > 2 * b.difference;
}

static void save(const BmoaPiece *piece, unsigned trips, const Result *result) {
  char path[PATH_MAX];
  const char *folder = getenv(BMOA_ENV_OUTPUT_DIR);
  snprintf(path, sizeof path, "%s/" BMOA_CALL_PREFIX "%u-%u-%d", folder ?: ".",
           piece->search->number, trips, getpid());
  FILE *file = fopen(path, "we");
  if (!file)
    return;
  locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
  locale_t own = uselocale(plain);
  bmoa_dry_write_call(file, piece, piece->search->slots, result,
                      agree(result, BMOA_GOOD_CONTROL, BMOA_BAD_CONTROL));
  uselocale(own);
  freelocale(plain);
  fclose(file);
}

static void compare_variants(const BmoaPiece *piece, unsigned trips_log) {
  struct BmoaSearch *search = piece->search;
  unsigned count = list_results(piece);
  if (count == 0 || !run_variants(piece, search->slots, count))
    return;
  const Result *best = NULL;
  for (const Result *result = results; result < results + count; result++) {
    Merit merit = merit_of(result);
    if (is_better(merit, search->best[trips_log])) {
      search->best[trips_log] = merit;
      best = result;
    }
  }
  if (best) {
    save(piece, trips_log, best);
    search->has_call = any_call = true;
  }
}

/* Returns its effort. */
static uint64_t try_execution(const BmoaPiece *piece) {
  uint64_t effort = 0;
  for (unsigned log = 0; log < (piece->trips_offset ? TRIP_COUNTS : 1); log++) {
    if (piece->trips_offset)
      memcpy(piece->search->slots + piece->trips_offset, &(uint64_t){1U << log}, sizeof(uint64_t));
    bool ended = bmoa_dry_run(piece, piece->search->slots);
    effort += STEPS_TO_START + bmoa_dry_footprint.steps;
    if (!ended)
      break;
    compare_variants(piece, log);
  }
  return effort;
}

/* Every execution is tried at first. Then the gaps grow, and the faster the more a try costs. */
static int64_t next_gap(const struct BmoaSearch *search, uint64_t effort) {
  if (search->effort < PIECE_EFFORT || (!any_call && total_effort < TOTAL_EFFORT))
    return 0;
  if (search->has_call)
    return INT64_MAX;
  return (int64_t)(effort < SAMPLE_EFFORT ? search->executions * effort / SAMPLE_EFFORT
                                          : search->executions);
}

static _Noreturn void check_test(const BmoaPiece *piece) {
  bool ended = bmoa_dry_run(piece, piece->search->slots);
  if (ended)
    bmoa_dry_write_call(stdout, piece, piece->search->slots,
                        &(Result){(char *)piece->result_address, .field = *piece->result}, true);
  _exit(ended && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

void bmoa_dry_enter(BmoaPiece *piece, const void *slots) {
  int own_errno = errno;
  pthread_mutex_lock(&mutex);
  if (!piece->search)
    piece->search = calloc(1, sizeof *piece->search + piece->slots_size);
  struct BmoaSearch *search = piece->search;
  if (search) {
    search->number = search->number ?: ++searches;
    memcpy(search->slots, slots, piece->argument_slots_size);
    if (!piece->variants[BMOA_GOOD])
      check_test(piece);
    uint64_t effort = try_execution(piece);
    search->effort += effort;
    total_effort += effort;
    piece->executions_to_skip = next_gap(search, effort);
    search->executions += 1 + (uint64_t)piece->executions_to_skip;
  }
  pthread_mutex_unlock(&mutex);
  errno = own_errno;
}
