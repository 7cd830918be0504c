#include "call/memory.h"

#include "call/inputs.h"

#include <string.h>
#include <sys/mman.h>

enum { MOST_PAGES = 8192, KEPT_PAGES = 96, MOST_BLOCKS = 1024, NO_REGION = CALL_MOST_REGIONS };

typedef struct {
  uint8_t *bytes;
  const CallTable *table; /* or NULL */
  unsigned region;
  int64_t offset;
} Page;

static Page pages[MOST_PAGES];
static uint8_t originals[MOST_PAGES][CALL_PAGE];
static unsigned page_count, page_limit, faults;
static const CallTable *tables;
static size_t table_count;
static uint64_t code_end;
static const Input *input;

static struct Block {
  uint64_t address, size;
} blocks[MOST_BLOCKS];
static unsigned block_count;

void memory_set_tables(const CallTable *all, size_t count) {
  tables = all;
  table_count = count;
}

void memory_set_code_end(uint64_t end) {
  code_end = end;
}

static void fill_table(const Page *page) {
  size_t left = page->table->size - (size_t)page->offset;
  size_t size = left < CALL_PAGE ? left : CALL_PAGE;
  memset(page->bytes, input->poison, CALL_PAGE);
  if (page->table->contents)
    memcpy(page->bytes, at_address(page->table->contents + (uint64_t)page->offset), size);
  else
    memset(page->bytes, 0, size);
  if (page->region != NO_REGION && input_seeds_globals(input))
    input_fill(input, page->region, page->offset, page->bytes);
}

static void fill(unsigned index) {
  const Page *page = &pages[index];
  bool is_scratch = page->region >= REGION_RESULT && page->region <= REGION_STACK;
  if (page->table) {
    fill_table(page);
  } else {
    memset(page->bytes, is_scratch ? input->poison : 0, CALL_PAGE);
    if (!is_scratch)
      input_fill(input, page->region, page->offset, page->bytes);
  }
  memcpy(originals[index], page->bytes, CALL_PAGE);
}

/* One call for each run of near pages: an emulator takes time for every page of the range. */
void memory_drop_pages(void) {
  enum { NEAR = 1 << 22 };
  while (page_count) {
    uint8_t *first = pages[0].bytes;
    uint8_t *start = first;
    uint8_t *last = first;
    unsigned kept = 0;
    for (unsigned i = 0; i < page_count; i++) {
      uint8_t *bytes = pages[i].bytes;
      if (bytes < first - NEAR || bytes > first + NEAR) {
        pages[kept++] = pages[i];
        continue;
      }
      start = bytes < start ? bytes : start;
      last = bytes > last ? bytes : last;
    }
    munmap(start, (size_t)(last - start) + CALL_PAGE);
    page_count = kept;
  }
}

void memory_start(const Input *next, unsigned most_pages) {
  if (page_count > KEPT_PAGES)
    memory_drop_pages();
  input = next;
  page_limit = most_pages < MOST_PAGES ? most_pages : MOST_PAGES;
  faults = block_count = 0;
  for (unsigned i = 0; i < page_count; i++)
    fill(i);
}

static CallEnd locate_in_tables(uint64_t address, Page *page) {
  size_t index = 0;
  while (index < table_count && address - tables[index].address >= tables[index].size)
    index++;
  if (index == table_count)
    return END_FAULT;
  if (tables[index].import) {
    call_state()->import = (uint32_t)tables[index].import - 1;
    return END_IMPORT;
  }
  *page =
      (Page){page->bytes, &tables[index], NO_REGION, (int64_t)(address - tables[index].address)};
  for (unsigned region = 0; region < input->order->head->regions; region++)
    if (input->order->regions[region].table == index + 1)
      page->region = region;
  return END_RETURNED;
}

CallEnd memory_provide(uint64_t address) {
  address -= address % CALL_PAGE;
  Page page = {.bytes = at_address(address)};
  uint64_t region = (address - ARENA) / REGION_BYTES;
  if (region < input->order->head->regions && !input->order->regions[region].table) {
    page.region = (unsigned)region;
    page.offset = (int64_t)(address - region_address(page.region));
  } else {
    CallEnd end = locate_in_tables(address, &page);
    if (end)
      return end;
  }
  if (page_count >= page_limit)
    return END_MEMORY;
  /* A page that is there already was jumped to. */
  for (unsigned i = 0; i < page_count; i++)
    if (pages[i].bytes == page.bytes)
      return END_FAULT;
  if (mmap(page.bytes, CALL_PAGE, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_POPULATE, -1, 0) == MAP_FAILED)
    return END_MEMORY;
  pages[page_count] = page;
  fill(page_count++);
  faults++;
  return END_RETURNED;
}

unsigned memory_pages(void) {
  return page_count;
}

unsigned memory_faults(void) {
  return faults;
}

bool memory_has_page(unsigned region, int64_t offset) {
  for (unsigned i = 0; i < page_count; i++)
    if (pages[i].region == region && pages[i].offset == offset)
      return true;
  return false;
}

/* The same in every build: 1 for code, 1 + the offset for a table, and 0 for what is no address in
 * the image. Only the first page of a table counts, or a large one would take in many numbers. */
static uint64_t place_in_image(const uint8_t *bytes) {
  uint64_t address = 0;
  memcpy(&address, bytes, sizeof address);
  if (address <= CALL_IMAGE || address > UINT32_MAX)
    return 0;
  for (const CallTable *table = tables; table < tables + table_count; table++)
    if (address - table->address <= (table->size < CALL_PAGE ? table->size : CALL_PAGE))
      return 1 + address - table->address;
  return address < code_end;
}

static uint64_t comparable(const CallField *field, const uint8_t *page, int64_t at) {
  const uint8_t *bytes = page + at;
  uint64_t bits = 0;
  if (field->size == sizeof(float))
    memcpy(&bits, bytes, sizeof(float));
  else
    memcpy(&bits, bytes, field->size);
  bool is_pointer = field->kind == KIND_POINTER || field->kind == KIND_END;
  bool may_point = is_pointer || (field->kind == KIND_UNTYPED && at % sizeof(uint64_t) == 0);
  uint64_t place = may_point ? place_in_image(bytes) : 0;
  if (place)
    return place;
  if (is_pointer)
    return bits - ARENA < CALL_MOST_REGIONS * REGION_BYTES ? bits : bits != 0;
  if (field->kind == KIND_BOOL)
    return bits & 1;
  if (field->kind != KIND_REAL && field->kind != KIND_UNTYPED)
    return bits;
  uint64_t sign = (uint64_t)1 << (8 * field->size - 1);
  uint64_t infinity = field->size == 2 ? 0x7c00 : field->size == 4 ? 0x7f800000 : 0x7ffULL << 52;
  uint64_t quiet = infinity | infinity >> 1;
  /* Untyped bytes may be integers, so only the NaN that arithmetic makes loses its sign. */
  bool is_nan = field->kind == KIND_REAL ? (bits & ~sign) > infinity : (bits & ~sign) == quiet;
  return is_nan ? quiet : bits;
}

typedef struct {
  unsigned index;
  ValueVisitor visit;
  void *data;
} Comparison;

static void compare_run(const CallField *field, int64_t at, uint32_t count, void *data) {
  enum { CHUNK = 32 };
  const Comparison *comparison = data;
  const Page *page = &pages[comparison->index];
  const uint8_t *now = page->bytes;
  const uint8_t *before = originals[comparison->index];
  bool is_result = page->region == REGION_RESULT;
  for (uint32_t i = 0; i < count; i++) {
    int64_t offset = at + (int64_t)i * field->stride;
    int64_t in_page = offset - page->offset;
    if (!is_result && i % CHUNK == 0 && i + CHUNK <= count &&
        memcmp(now + in_page, before + in_page, (CHUNK - 1) * field->stride + field->size) == 0) {
      i += CHUNK - 1;
      continue;
    }
    uint64_t bits = comparable(field, now, in_page);
    if (is_result || bits != comparable(field, before, in_page))
      comparison->visit(page->region, offset, bits, comparison->data);
  }
}

void memory_visit_changes(ValueVisitor visit, void *data) {
  for (unsigned i = 0; i < page_count; i++) {
    const Page *page = &pages[i];
    if (page->region == REGION_ARGUMENTS || page->region == REGION_STACK ||
        page->region == NO_REGION)
      continue;
    if (page->region == REGION_RESULT || memcmp(page->bytes, originals[i], CALL_PAGE) != 0)
      region_visit_page(input->order, page->region, page->offset, compare_run,
                        &(Comparison){i, visit, data});
  }
}

typedef struct {
  int64_t offset;
  ValueVisitor visit;
  void *data;
} Peek;

static void peek_run(const CallField *field, int64_t at, uint32_t count, void *data) {
  const Peek *peek = data;
  int64_t distance = peek->offset - at;
  if (distance >= 0 && distance % field->stride == 0 && distance / field->stride < count)
    peek->visit(pages->region, peek->offset,
                comparable(field, pages->bytes, peek->offset - pages->offset), peek->data);
}

void memory_visit_original(unsigned region, int64_t offset, ValueVisitor visit, void *data) {
  uint32_t table = input->order->regions[region].table;
  uint64_t start = table ? tables[table - 1].address : region_address(region);
  if (!memory_provide(start + (uint64_t)offset))
    region_visit_page(input->order, region, pages->offset, peek_run, &(Peek){offset, visit, data});
}

void *heap_allocate(size_t alignment, size_t size) {
  enum { GAP = 64 };
  uint64_t start = region_address(REGION_HEAP);
  uint64_t next =
      block_count ? blocks[block_count - 1].address + blocks[block_count - 1].size : start;
  alignment = alignment > GAP ? alignment : GAP;
  if (block_count == MOST_BLOCKS || size > REGION_BYTES || alignment > CALL_PAGE ||
      next + size > start + REGION_BYTES / 4)
    __builtin_trap();
  blocks[block_count] = (struct Block){(next + GAP + alignment - 1) / alignment * alignment, size};
  return at_address(blocks[block_count++].address);
}

size_t heap_size_of(const void *block) {
  for (unsigned i = block_count; i-- > 0;)
    if (at_address(blocks[i].address) == block)
      return blocks[i].size;
  return 0;
}

/* What is left on the heap counts as stored, so a block that is freed must look untouched. */
void heap_free(void *block) {
  uint8_t *start = block;
  uint8_t *end = start + heap_size_of(block);
  for (unsigned i = 0; block && i < page_count; i++) {
    uint8_t *from = pages[i].bytes > start ? pages[i].bytes : start;
    uint8_t *to = pages[i].bytes + CALL_PAGE < end ? pages[i].bytes + CALL_PAGE : end;
    if (from < to)
      memset(from, input->poison, (size_t)(to - from));
  }
  if (block_count && at_address(blocks[block_count - 1].address) == block)
    block_count--;
}
