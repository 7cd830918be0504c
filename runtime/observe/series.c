#include "observe/series.h"

#include "observe/console.h"
#include "observe/log.h"
#include "observe/shadow_hooks.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum {
  LARGEST_CHUNK = 1 << 16,
  BUCKETS = 1 << 12,
  LONGEST_TEXT = 4096,
  /* Strings that never repeat would use up the sites, so later ones go without a label. */
  LABELLED_SITES = BMOA_MAX_SITES - 4096
};

typedef struct Series {
  uint64_t hash;
  struct Series *next; /* in its bucket */
  BmoaSiteRecord *site;
  BmoaChunkRecord *chunk;
  unsigned writer;
} Series;

static struct {
  Series *buckets[BUCKETS];
  Series *all; /* room for BMOA_MAX_SITES; untouched pages cost nothing */
  uint32_t count;
  unsigned depth;
} table;

BmoaSample bmoa_sample_argument(BmoaType type, const void *value) {
  BmoaSample sample = {.type = type};
  memcpy(sample.slot, value, bmoa_type_size(type));
  if (bmoa_shadow_of_argument)
    bmoa_shadow_of_argument(type, value, &sample.reference);
  return sample;
}

BmoaSample bmoa_sample_memory(BmoaType type, const void *address) {
  BmoaSample sample = {.type = type};
  memcpy(sample.slot, address, bmoa_type_size(type));
  if (bmoa_shadow_of_memory)
    bmoa_shadow_of_memory(type, address, &sample.reference);
  return sample;
}

/* A shadowed program's integers follow the shadows, so each is its own reference. */
BmoaSample bmoa_sample_integer(BmoaType type, uint64_t value) {
  BmoaSample sample = {.type = type, .slot = {value}};
  if (bmoa_shadow_control_spoiled)
    sample.reference.spoiled = (uint8_t)bmoa_shadow_control_spoiled();
  return sample;
}

BmoaSample bmoa_sample_stored_integer(const void *address, size_t size) {
  uint64_t bits = 0;
  memcpy(&bits, address, size);
  uint64_t sign = UINT64_C(1) << (8 * size - 1);
  return bmoa_sample_integer(BMOA_TYPE_SIGNED, (bits ^ sign) - sign);
}

static uint64_t hash_text(uint64_t hash, const char *text) {
  do
    hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
  while (*text++);
  return hash;
}

/* With 64 bits and so few sites, the hash stands for the site. */
static uint64_t hash_site(const BmoaSite *site, BmoaType type) {
  uint64_t hash = hash_text(hash_text(UINT64_C(0xcbf29ce484222325), site->label), site->format);
  return hash ^ ((uint64_t)site->line << 32 | site->argument << 16 | site->position << 8 | type);
}

static BmoaSiteRecord *write_site(const BmoaSite *site, BmoaType type) {
  size_t label = strnlen(site->label, LONGEST_TEXT);
  size_t format = strnlen(site->format, LONGEST_TEXT);
  BmoaSiteRecord *record = bmoa_log_reserve(BMOA_RECORD_SITE, sizeof *record + label + format + 2);
  record->key_site = site->key_site;
  record->line = site->line;
  record->argument = (uint16_t)site->argument;
  record->position = (uint16_t)site->position;
  record->type = type;
  record->bit_pattern = site->bit_pattern;
  record->into_string = site->into_string;
  memcpy(record + 1, site->label, label);
  memcpy((char *)(record + 1) + label + 1, site->format, format);
  bmoa_log_commit(&record->record);
  return record;
}

static Series *find_series(const BmoaSite *site, BmoaType type) {
  uint64_t hash = hash_site(site, type);
  Series *series = table.buckets[hash % BUCKETS];
  while (series && series->hash != hash)
    series = series->next;
  return series;
}

static Series *add_series(const BmoaSite *site, BmoaType type) {
  if (table.count == BMOA_MAX_SITES)
    bmoa_log_fail(EOVERFLOW);
  if (!table.all)
    table.all = mmap(NULL, BMOA_MAX_SITES * sizeof(Series), PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (table.all == MAP_FAILED)
    bmoa_log_fail(errno);
  uint64_t hash = hash_site(site, type);
  Series *series = &table.all[table.count++];
  *series = (Series){hash, table.buckets[hash % BUCKETS], write_site(site, type), NULL,
                     bmoa_thread_number()};
  return table.buckets[hash % BUCKETS] = series;
}

static Series *lock_series(BmoaSite site, BmoaType type) {
  unsigned depth = bmoa_log_lock();
  if (depth != table.depth) {
    memset((void *)table.buckets, 0, sizeof table.buckets);
    table.count = 0;
    table.depth = depth;
  }
  Series *series = find_series(&site, type);
  if (!series && table.count >= LABELLED_SITES) {
    site.label = "";
    series = find_series(&site, type);
  }
  if (!series)
    series = add_series(&site, type);
  series->site->into_string &= site.into_string;
  if (series->writer != bmoa_thread_number())
    series->site->shared = true;
  return series;
}

static uint32_t number_of(const Series *series) {
  return (uint32_t)(series - table.all) + 1;
}

static void add_chunk(Series *series) {
  uint32_t capacity = series->chunk ? series->chunk->capacity * 2 : 1;
  if (capacity > LARGEST_CHUNK)
    capacity = LARGEST_CHUNK;
  size_t each = bmoa_slot_size(series->site->type) + sizeof(BmoaPlace) +
                (bmoa_is_shadowed() ? sizeof(BmoaReference) : 0);
  series->chunk = bmoa_log_reserve(BMOA_RECORD_CHUNK, sizeof *series->chunk + capacity * each);
  series->chunk->site = number_of(series);
  series->chunk->capacity = capacity;
  bmoa_log_commit(&series->chunk->record);
}

static void store(Series *series, const BmoaSample *sample, BmoaPlace place) {
  if (!series->chunk || series->chunk->count == series->chunk->capacity)
    add_chunk(series);
  BmoaChunkRecord *chunk = series->chunk;
  size_t words = bmoa_slot_size(sample->type) / sizeof(uint64_t);
  uint64_t *slots = (uint64_t *)(chunk + 1);
  BmoaPlace *places = (BmoaPlace *)(slots + chunk->capacity * words);
  for (size_t i = 0; i < words; i++)
    slots[chunk->count * words + i] = sample->slot[i];
  places[chunk->count] = place;
  if (bmoa_is_shadowed())
    ((BmoaReference *)(places + chunk->capacity))[chunk->count] = sample->reference;
  __atomic_store_n(&chunk->count, chunk->count + 1, __ATOMIC_RELEASE);
}

uint32_t bmoa_series_append(const BmoaSite *site, const BmoaSample *sample, BmoaPlace place) {
  if (!bmoa_log_exists()) {
    bmoa_console_show(site->label, sample);
    return 0;
  }
  Series *series = lock_series(*site, sample->type);
  place.order = bmoa_log_take_order(1);
  store(series, sample, place);
  bmoa_log_unlock();
  return number_of(series);
}

static BmoaSample sample_element(BmoaType type, const void *values, size_t size, size_t index) {
  const char *address = (const char *)values + index * size;
  return bmoa_is_integer(type) ? bmoa_sample_stored_integer(address, size)
                               : bmoa_sample_memory(type, address);
}

void bmoa_series_append_array(const BmoaSite *site, BmoaType type, const void *values, size_t size,
                              size_t count) {
  for (size_t i = 0; i < count && !bmoa_log_exists(); i++) {
    BmoaSample sample = sample_element(type, values, size, i);
    bmoa_console_show(site->label, &sample);
  }
  if (count == 0 || !bmoa_log_exists())
    return;
  Series *series = lock_series(*site, type);
  uint32_t order = bmoa_log_take_order(count);
  for (uint32_t i = 0; i < count; i++) {
    BmoaSample sample = sample_element(type, values, size, i);
    store(series, &sample, (BmoaPlace){.order = order + i, .key = i});
  }
  bmoa_log_unlock();
}
