#include "call/inputs.h"

#include "call/pools.h"

#include <string.h>

enum { SALT_STYLE = 1, SALT_MIXED, SALT_ODD, SALT_COUNT, SALT_GLOBALS, SALT_WINDOW };
/* The pointers of an array lead to places so far apart in one region. */
enum { ROW_BYTES = 1 << 18, ROWS = 61 };

static uint64_t draw(const Input *input, unsigned salt, uint64_t which) {
  return mix(mix(input->number, salt), which);
}

static bool may_overlap(const Order *order, unsigned copy, unsigned original) {
  const CallRegion *a = &order->regions[copy];
  const CallRegion *b = &order->regions[original];
  return copy != original && a->may_overlap && b->may_overlap &&
         order->fields[a->first_field].kind == order->fields[b->first_field].kind &&
         order->fields[a->first_field].size == order->fields[b->first_field].size;
}

Input input_of(const Order *order, uint32_t number) {
  Input input = {order, number, order->head->is_plain ? ODD_NOT : call_oddity(number),
                 .poison = 0xa5};
  unsigned regions = order->head->regions - REGION_FIRST_FREE;
  for (unsigned i = 0; input.oddity == ODD_OVERLAP && regions && !input.copy && i < 16; i++) {
    uint64_t random = draw(&input, SALT_ODD, i);
    unsigned copy = REGION_FIRST_FREE + random % regions;
    input.original = REGION_FIRST_FREE + (random >> 32) % regions;
    input.copy = may_overlap(order, copy, input.original) ? copy : 0;
  }
  return input;
}

bool input_seeds_globals(const Input *input) {
  return draw(input, SALT_GLOBALS, 0) % 2;
}

/* Every size up to a few vectors, and then those around the widths of unrolled loops. */
static uint64_t swept_count(const Input *input) {
  static const uint16_t large[] = {79,  80,  95,  96,  97,  127, 128, 129, 130, 143, 159,  160,
                                   191, 255, 256, 257, 263, 287, 300, 511, 512, 513, 1023, 1031};
  uint32_t turn = input->number / 4 * 2 + input->number % 2;
  return turn < 72                     ? turn
         : turn < 72 + COUNT_OF(large) ? large[turn - 72]
                                       : draw(input, SALT_COUNT, 0) % (turn % 4 ? 40 : 300);
}

/* The first shape makes all counts long, and each of the others a third of them. The sizes suit
 * loops of one, two and three dimensions. */
static uint64_t long_count(const Input *input, uint64_t identity) {
  static const uint32_t sizes[LONG_SIZES] = {262151, 65543, 16411, 521, 263, 67};
  unsigned turn = input->number - CALL_LONG_INPUTS;
  unsigned shape = turn / LONG_SIZES;
  return !shape || identity % (LONG_SHAPES - 1) == shape - 1 ? sizes[turn % LONG_SIZES] : 1;
}

/* Half of the inputs give all counts one value, but for the later elements of an array. The others
 * mix sizes with what may be modes. */
static uint64_t ordinary_count(const Input *input, uint64_t identity) {
  static const uint8_t depths[] = {8, 8, 10, 12, 16, 16, 32, 64};
  if (input->number >= CALL_LONG_INPUTS)
    return long_count(input, identity);
  const Order *order = input->order;
  uint64_t random = draw(input, SALT_COUNT, identity + 1);
  unsigned share = random % 20;
  random >>= 8;
  uint64_t count = share < 6    ? random % 5
                   : share < 9  ? depths[random % COUNT_OF(depths)]
                   : share < 16 ? 5 + random % 36
                                : 41 + random % 100;
  if (share >= 18 && order->head->integers) {
    int64_t constant = order->integers[(random >> 8) % order->head->integers];
    constant += random % 2 ? 0 : (int64_t)(random % 4) - 1;
    count = constant >= 0 && constant <= UINT16_MAX ? (uint64_t)constant : count;
  }
  bool sweeps = input->number < CALL_ORDINARY_INPUTS ? input->number % 4 < 2
                                                     : draw(input, SALT_COUNT, 0) >> 62 == 0;
  count = sweeps && identity <= UINT32_MAX ? swept_count(input) : count;
  count = input->number >= CALL_BULK_INPUTS ? 1 + count % (input->number % 4 ? 4 : 19) : count;
  return count || !order->head->is_plain ? count : 1;
}

static uint64_t identity_of(const Input *input, const CallField *field) {
  return (uint64_t)(field - input->order->fields);
}

uint64_t input_size(const Input *input) {
  uint64_t largest = 0;
  for (uint32_t i = 0; i < input->order->head->fields; i++) {
    const CallField *field = &input->order->fields[i];
    bool counts = field->kind == KIND_COUNT || field->kind == KIND_END;
    uint64_t count = counts ? ordinary_count(input, field->kind == KIND_END ? 0 : i) : 0;
    largest = count > largest ? count : largest;
  }
  return largest;
}

static bool is_odd_one(const Input *input, CallOddity oddity, const CallField *field) {
  return input->oddity == oddity && draw(input, SALT_ODD, identity_of(input, field)) % 3 == 0;
}

static uint64_t odd_integer(const Input *input, const CallField *field) {
  const Order *order = input->order;
  uint64_t random = draw(input, SALT_COUNT, ~identity_of(input, field));
  uint64_t rest = mix(random, 0);
  if (random % 4 == 0 && order->head->integers)
    return (uint64_t)order->integers[rest % order->head->integers] + (random >> 8) % 3 - 1;
  return random % 4 == 1 ? -(1 + rest % 40) : random % 4 == 2 ? rest : rest >> (random >> 8) % 64;
}

static uint64_t pointer_value(const Input *input, const CallField *field, uint64_t row) {
  unsigned target = field->target;
  if (!target || (is_odd_one(input, ODD_SHAPE, field) && input->number / 8 % 2))
    return 0;
  if (input->shares_memory && target == input->copy)
    target = input->original;
  uint64_t elements = field->kind == KIND_END ? ordinary_count(input, 0) : 0;
  return region_address(target) + row % ROWS * ROW_BYTES +
         elements * input->order->regions[target].size;
}

static uint64_t single_value(const Input *input, const CallField *field, int64_t at, uint64_t row) {
  if (field->kind == KIND_POINTER || field->kind == KIND_END)
    return pointer_value(input, field, row);
  if (field->kind == KIND_BOOL)
    return draw(input, SALT_WINDOW, mix(identity_of(input, field), (uint64_t)at)) % 2;
  /* Rows of floats do not overlap, be it in bytes or elements, and stay aligned. */
  if (field->kind == KIND_STRIDE && input->oddity != ODD_SHAPE)
    return (input_size(input) / 16 + 1 + draw(input, SALT_COUNT, identity_of(input, field)) % 2) *
           64;
  return is_odd_one(input, ODD_INTEGER, field)
             ? odd_integer(input, field)
             : ordinary_count(input, identity_of(input, field) + (row << 32));
}

static Style style_of(const Input *input, uint64_t identity) {
  static const Style of_bulk[] = {
      STYLE_ZEROS,      STYLE_ZEROS,     STYLE_ZEROS,     STYLE_ZEROS,
      STYLE_ZEROS,      STYLE_FEW,       STYLE_FEW,       STYLE_TINY,
      STYLE_SPECIAL,    STYLE_WIDE,      STYLE_EXTREME,   STYLE_CONSTANTS,
      STYLE_CANCELLING, STYLE_MIDPOINTS, STYLE_MIDPOINTS, STYLE_MIDPOINTS};
  if (input->number >= CALL_LONG_INPUTS)
    return STYLE_PIXELS;
  bool is_mixed = draw(input, SALT_MIXED, 0) % 3 == 0;
  uint64_t random = draw(input, SALT_STYLE, is_mixed ? identity + 1 : 0);
  if (input->number >= CALL_BULK_INPUTS)
    return of_bulk[random % COUNT_OF(of_bulk)];
  /* Ties and constants get a double share. */
  unsigned share = random % (2 * ORDINARY_STYLES + STYLES - ORDINARY_STYLES + 2);
  return share < STYLES                     ? share
         : share < STYLES + ORDINARY_STYLES ? share - STYLES
                                            : STYLE_FEW + share % 2;
}

typedef struct {
  const Input *input;
  unsigned region;
  int64_t offset;
  uint8_t *page;
} Filling;

static const uint8_t *window_of(const Filling *filling, const CallField *field) {
  static const struct {
    bool is_real;
    unsigned size;
  } guesses[] = {{true, 4}, {true, 4}, {true, 8}, {false, 1}, {false, 2}};
  const Input *input = filling->input;
  uint64_t identity = identity_of(input, field);
  /* Now and then all arrays are equal. */
  bool are_equal = filling->region != REGION_ARGUMENTS && draw(input, SALT_MIXED, 1) % 24 == 0;
  uint64_t seed =
      draw(input, SALT_WINDOW, mix(are_equal ? 0 : identity, (uint64_t)filling->offset));
  size_t guess = draw(input, SALT_MIXED, 2) % COUNT_OF(guesses);
  bool is_typed = field->kind != KIND_UNTYPED;
  return pool_window(is_typed ? field->kind == KIND_REAL : guesses[guess].is_real,
                     is_typed ? field->size : guesses[guess].size, style_of(input, identity), seed);
}

static void fill_run(const CallField *field, int64_t at, uint32_t count, void *data) {
  const Filling *filling = data;
  size_t start = (size_t)(at - filling->offset);
  uint8_t *to = filling->page + start;
  if (field->kind == KIND_REAL || field->kind == KIND_INTEGER || field->kind == KIND_UNTYPED) {
    const uint8_t *from = window_of(filling, field) + start / field->size * field->size;
    bool is_dense = field->stride == field->size;
    for (size_t i = 0; i < (is_dense ? 1 : count); i++)
      memcpy(to + i * field->stride, from + i * field->stride / field->size * field->size,
             (size_t)field->size * (is_dense ? count : 1));
    return;
  }
  int64_t size = filling->input->order->regions[filling->region].size;
  for (uint32_t i = 0; i < count; i++, at += field->stride, to += field->stride) {
    int64_t within = (at % size + size) % size;
    uint64_t row =
        (uint64_t)((at - within) / size * field->count + (within - field->offset) / field->stride);
    uint64_t value = single_value(filling->input, field, at, row);
    memcpy(to, &value, field->size);
  }
}

void input_fill(const Input *input, unsigned region, int64_t offset, uint8_t *page) {
  if (input->copy && region == input->copy)
    region = input->original;
  region_visit_page(input->order, region, offset, fill_run,
                    &(Filling){input, region, offset, page});
}

static int64_t divide_down(int64_t number, int64_t by) {
  return number / by - (number % by < 0);
}

/* Of `count` values from `start`, those that lie wholly in the page. */
static void visit_run(const CallField *field, int64_t start, int64_t count, int64_t offset,
                      RunVisitor visit, void *data) {
  int64_t first = start < offset ? divide_down(offset - start - 1, field->stride) + 1 : 0;
  int64_t end = divide_down(offset + CALL_PAGE - field->size - start, field->stride) + 1;
  end = end < count ? end : count;
  if (first < end)
    visit(field, start + first * field->stride, (uint32_t)(end - first), data);
}

void region_visit_page(const Order *order, unsigned region, int64_t offset, RunVisitor visit,
                       void *data) {
  const CallRegion *layout = &order->regions[region];
  int64_t size = layout->size;
  bool is_single = layout->table || region <= REGION_RESULT;
  int64_t first = is_single ? 0 : divide_down(offset, size);
  int64_t last = is_single ? 0 : divide_down(offset + CALL_PAGE - 1, size);
  for (uint32_t i = 0; i < layout->fields; i++) {
    const CallField *field = &order->fields[layout->first_field + i];
    bool is_seamless = (int64_t)field->count * field->stride == size;
    for (int64_t element = first; element <= (is_seamless ? first : last); element++)
      visit_run(field, element * size + field->offset,
                field->count * (is_seamless ? last - first + 1 : 1), offset, visit, data);
  }
}
