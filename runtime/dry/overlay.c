/* The memory of a dry run: it reads the program's, and writes only to its own copy. */
#include "dry/dry.h"

#include <setjmp.h>
#include <string.h>

/* A longer run would make no small test. */
enum { MAX_STEPS = 300000, INDEX_SIZE = 4 * MAX_LINES, WORD = 8 };

Footprint bmoa_dry_footprint;
static Footprint *const seen = &bmoa_dry_footprint;

/* Hash tables of places in the footprint's arrays. An entry counts only in the run that made it. */
typedef struct {
  uint64_t run;
  uintptr_t key;
  unsigned place;
} Entry;
static Entry line_index[INDEX_SIZE], span_index[INDEX_SIZE];
static uint64_t run;

static jmp_buf give_up;
static const BmoaExtent *only_memory; /* in a test, all that exists besides local variables */

void bmoa_dry_give_up(void) {
  longjmp(give_up, 1);
}

void bmoa_dry_note(uint64_t hazards) {
  seen->hazards |= hazards;
  if (hazards & BMOA_HAZARD_FATAL)
    bmoa_dry_give_up();
}

static void require(bool holds) {
  bmoa_dry_note(holds ? 0 : BMOA_HAZARD_FATAL);
}

void bmoa_dry_step(void) {
  require(++seen->steps <= MAX_STEPS);
}

/* A new key gets the place `*count`. */
static unsigned place_of(Entry *index, uintptr_t key, unsigned *count, unsigned most) {
  unsigned at = (key * 0x9e3779b97f4a7c15U >> 32) % INDEX_SIZE;
  while (index[at].run == run && index[at].key != key)
    at = (at + 1) % INDEX_SIZE;
  if (index[at].run != run) {
    require(*count < most);
    index[at] = (Entry){run, key, (*count)++};
  }
  return index[at].place;
}

static Line *line_of(const char *address) {
  uintptr_t start = (uintptr_t)address / LINE_BYTES * LINE_BYTES;
  unsigned known = seen->line_count;
  Line *line = &seen->lines[place_of(line_index, start, &seen->line_count, MAX_LINES)];
  if (seen->line_count > known)
    *line = (Line){.address = start};
  return line;
}

static unsigned offset_of(const char *address) {
  return (uintptr_t)address % LINE_BYTES;
}

static uint64_t bit_of(const char *address) {
  return (uint64_t)1 << offset_of(address);
}

static void reach(const char *base, const char *address, uint64_t size) {
  unsigned known = seen->span_count;
  Span *span = &seen->spans[place_of(span_index, (uintptr_t)base, &seen->span_count, MAX_SPANS)];
  if (seen->span_count > known)
    *span = (Span){(uintptr_t)base, (uintptr_t)base, (uintptr_t)base};
  if ((uintptr_t)address < span->start)
    span->start = (uintptr_t)address;
  if ((uintptr_t)address + size > span->end)
    span->end = (uintptr_t)address + size;
}

static bool is_within_a_global(const char *base, const char *address, uint64_t size) {
  for (const BmoaExtent *global = only_memory; global->start; global++) {
    uintptr_t offset = (uintptr_t)address - (uintptr_t)global->start;
    if ((uintptr_t)base - (uintptr_t)global->start <= global->size && offset <= global->size &&
        size <= global->size - offset)
      return true;
  }
  return false;
}

static bool is_local(const char *address) {
  return line_of(address)->local & bit_of(address);
}

static void touch(const char *base, const char *address, uint64_t size) {
  if (is_local(address) && is_local(address + size - 1))
    return;
  require(!only_memory || is_within_a_global(base, address, size));
  reach(base, address, size);
}

static void read_scalar(const char *address, Tag tag, char *value) {
  unsigned fresh = 0;
  Line *line = NULL;
  for (unsigned i = 0; i < tag.size; i++) {
    unsigned at = offset_of(address + i);
    uint64_t bit = bit_of(address + i);
    line = line && at ? line : line_of(address + i);
    if (line->local & ~line->written & bit) {
      seen->hazards |= BMOA_HAZARD_UNINITIALIZED;
    } else if (!((line->read | line->written) & bit)) {
      line->read |= bit;
      line->input[at] = line->now[at] = address[i];
      fresh++;
    }
    value[i] = line->now[at];
  }
  if (fresh == tag.size)
    line_of(address)->input_tags[offset_of(address)] = tag;
}

static void write_scalar(const char *address, Tag tag, const char *value) {
  Line *line = NULL;
  for (unsigned i = 0; i < tag.size; i++) {
    unsigned at = offset_of(address + i);
    line = line && at ? line : line_of(address + i);
    line->written |= bit_of(address + i);
    line->now[at] = value[i];
    line->tags[at] = i ? (Tag){0} : tag;
  }
}

void bmoa_dry_load(const char *base, const char *address, const BmoaField *fields, char *value) {
  for (; fields->size; fields++) {
    touch(base, address + fields->offset, fields->size);
    read_scalar(address + fields->offset, (Tag){fields->size, fields->type},
                value + fields->offset);
    bmoa_dry_step();
  }
}

void bmoa_dry_store(const char *base, const char *address, const BmoaField *fields,
                    const char *value) {
  for (; fields->size; fields++) {
    touch(base, address + fields->offset, fields->size);
    write_scalar(address + fields->offset, (Tag){fields->size, fields->type},
                 value + fields->offset);
    bmoa_dry_step();
  }
}

/* Bytes of unknown type go as aligned integers, so that a pointer among them stays whole. */
static Tag chunk_at(const char *address, uint64_t left) {
  uint8_t size = WORD;
  while (size > left || (uintptr_t)address % size)
    size /= 2;
  return (Tag){size, BMOA_TYPE_SIGNED};
}

void bmoa_dry_move(const char *base, const char *address, const char *from_base, const char *from,
                   uint64_t size) {
  static char bytes[MAX_LINES * LINE_BYTES];
  static Tag tags[sizeof bytes];
  require(size <= sizeof bytes);
  for (uint64_t i = 0; i < size; i += tags[i].size) {
    Tag known = line_of(from + i)->tags[offset_of(from + i)];
    tags[i] = known.size && known.size <= size - i ? known : chunk_at(from + i, size - i);
    bmoa_dry_load(from_base, from + i, (BmoaField[]){{0, tags[i].size, tags[i].type}, {0}},
                  bytes + i);
  }
  for (uint64_t i = 0; i < size; i += tags[i].size)
    bmoa_dry_store(base, address + i, (BmoaField[]){{0, tags[i].size, tags[i].type}, {0}},
                   bytes + i);
}

void bmoa_dry_fill(const char *base, const char *address, uint64_t byte, uint64_t size) {
  char bytes[WORD];
  memset(bytes, (int)byte, sizeof bytes);
  for (uint64_t i = 0; i < size;) {
    Tag tag = chunk_at(address + i, size - i);
    bmoa_dry_store(base, address + i, (BmoaField[]){{0, tag.size, tag.type}, {0}}, bytes);
    i += tag.size;
  }
}

void bmoa_dry_relate(const char *base, const char *address) {
  if (base && address && !is_local(base))
    reach(base, address, 0);
}

void bmoa_dry_local(const char *address, uint64_t size) {
  Line *line = NULL;
  for (uint64_t i = 0; i < size; i++) {
    line = line && offset_of(address + i) ? line : line_of(address + i);
    line->local |= bit_of(address + i);
    line->written &= ~bit_of(address + i);
  }
}

bool bmoa_dry_call(BmoaThunk *thunk, void *slots) {
  if (setjmp(give_up))
    return false;
  thunk(slots);
  return true;
}

bool bmoa_dry_run(const BmoaPiece *piece, void *slots) {
  run++;
  seen->line_count = seen->span_count = seen->hazards = seen->steps = 0;
  only_memory = piece->variants[BMOA_GOOD] ? NULL : piece->globals;
  return bmoa_dry_call(piece->dry, slots);
}
