/* In each of eight rounds a value goes to one cell, which is the exclusive or of all that it gets.
 * Its input and place choose the cell, and later cells get ever fewer values. So however many
 * values changed, some cell of a round has just one of them, four times in five. The exclusive or
 * of the old and the new cell is then that of the old and the new value, and the seal tells whose
 * it is. */
#include "call/parity.h"

#include <inttypes.h>
#include <stdio.h>

enum { OFFSET_BITS = 28, REGION_BITS = 8, NUMBER_BITS = 14, HALF = 32 };
static const uint64_t FACTOR = 0x9e3779b97f4a7c15, INVERSE = 0xf1de83e19937733d;
static const int64_t MIDDLE = (int64_t)1 << (OFFSET_BITS - 1);

static uint64_t key_of(uint32_t number, Value value) {
  return (((uint64_t)number << REGION_BITS | value.region) << OFFSET_BITS) +
         (uint64_t)(value.offset + MIDDLE);
}

static uint64_t fold(uint64_t bits) {
  return bits ^ bits >> HALF;
}

static uint64_t seal_of(uint64_t key, uint64_t bits) {
  return fold(fold((key ^ mix(bits, 0)) * FACTOR) * FACTOR);
}

static uint64_t key_in(CallCell cell) {
  return fold(fold(cell.seal) * INVERSE) * INVERSE ^ mix(cell.bits, 0);
}

/* Seven cells get an eighth of the keys each, and each further one half of what is left. */
static unsigned cell_of(uint64_t key, unsigned round) {
  enum { EVEN_CELLS = 7, LAST = CALL_PARITY_CELLS / CALL_PARITY_ROUNDS - 1 };
  uint64_t random = mix(key, round);
  unsigned place = random & EVEN_CELLS;
  if (place == EVEN_CELLS)
    place += (unsigned)__builtin_ctzll(random >> HALF | (uint64_t)1 << (LAST - EVEN_CELLS));
  return place * CALL_PARITY_ROUNDS + round;
}

void parity_add(Parity *parity, uint32_t number, Value value) {
  uint64_t key = key_of(number, value);
  uint64_t seal = seal_of(key, value.bits);
  for (unsigned round = 0; round < CALL_PARITY_ROUNDS; round++) {
    CallCell *cell = &parity->cells[cell_of(key, round)];
    cell->bits ^= value.bits;
    cell->seal ^= seal;
  }
}

void parity_print(const Parity *parity) {
  for (unsigned i = 0; i < CALL_PARITY_CELLS; i++)
    if (parity->cells[i].seal)
      printf("p %u %" PRIx64 " %" PRIx64 "\n", i, parity->cells[i].bits, parity->cells[i].seal);
}

static void print_found(uint32_t number, Value value) {
  printf("w %u", number);
  value_print(" ", value);
  putchar('\n');
}

void parity_print_former(const CallCell *difference, uint32_t number, Value value) {
  uint64_t key = key_of(number, value);
  for (unsigned round = 0; round < CALL_PARITY_ROUNDS; round++) {
    CallCell cell = difference[cell_of(key, round)];
    Value former = {value.region, value.offset, value.bits ^ cell.bits};
    if (cell.bits && cell.seal == (seal_of(key, value.bits) ^ seal_of(key, former.bits)))
      print_found(number, former);
  }
}

void parity_print_unmatched(const CallCell *difference, unsigned regions) {
  for (unsigned i = 0; i < CALL_PARITY_CELLS; i++) {
    uint64_t key = key_in(difference[i]);
    uint64_t number = key >> (OFFSET_BITS + REGION_BITS);
    Value value = {(uint8_t)(key >> OFFSET_BITS), (int64_t)(key % (2 * MIDDLE)) - MIDDLE,
                   difference[i].bits};
    if (!(number >> NUMBER_BITS) && value.region < regions &&
        cell_of(key, i % CALL_PARITY_ROUNDS) == i)
      print_found((uint32_t)number, value);
  }
}
