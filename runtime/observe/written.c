#include "observe/written.h"

#include "observe/log.h"
#include "observe/series.h"
#include "observe/shadow_hooks.h"

enum { RECORD_CAPACITY = 1024, SMALLEST_VALUE = 2 };

/* Each thread fills its own record, so that its blocks stay in one piece. */
static _Thread_local BmoaWrittenRecord *record;
static _Thread_local unsigned record_depth;

static void append(BmoaWritten written) {
  if (!bmoa_log_exists())
    return;
  unsigned depth = bmoa_log_lock();
  bmoa_log_take_order(1);
  if (!record || record_depth != depth || record->count == RECORD_CAPACITY) {
    record =
        bmoa_log_reserve(BMOA_RECORD_WRITTEN, sizeof *record + RECORD_CAPACITY * sizeof written);
    record_depth = depth;
    bmoa_log_commit(&record->record);
  }
  ((BmoaWritten *)(record + 1))[record->count] = written;
  __atomic_store_n(&record->count, record->count + 1, __ATOMIC_RELEASE);
  bmoa_log_unlock();
}

void bmoa_block_add_value(BmoaBlock *block, BmoaType type, const void *address, size_t size) {
  BmoaSample sample = bmoa_sample_memory(type, address);
  bool placed = block->offset != BMOA_UNKNOWN_OFFSET;
  append((BmoaWritten){.offset = block->size + (placed ? (uint64_t)block->offset : 0),
                       .type = type,
                       .placed = placed,
                       .is_first = !block->has_values,
                       .bits = sample.slot[0],
                       .reference = sample.reference});
  block->has_values = true;
  block->size += size;
}

/* The type of a value that starts at `address` and ends by `end`. */
static BmoaType type_at(const char *address, const char *end) {
  BmoaType type =
      (uintptr_t)address % SMALLEST_VALUE ? BMOA_TYPE_NONE : bmoa_shadow_type_at(address);
  return bmoa_type_size(type) <= (size_t)(end - address) ? type : BMOA_TYPE_NONE;
}

bool bmoa_holds_values(const void *data, size_t size) {
  const char *end = (const char *)data + size;
  for (const char *address = data; bmoa_shadow_type_at && address < end; address++)
    if (type_at(address, end) != BMOA_TYPE_NONE)
      return true;
  return false;
}

void bmoa_block_add_bytes(BmoaBlock *block, const void *data, size_t size) {
  const char *end = (const char *)data + size;
  for (const char *address = data; address < end;) {
    BmoaType type = type_at(address, end);
    size_t step = type == BMOA_TYPE_NONE ? 1 : bmoa_type_size(type);
    if (type == BMOA_TYPE_NONE)
      block->size += step;
    else
      bmoa_block_add_value(block, type, address, step);
    address += step;
  }
}
