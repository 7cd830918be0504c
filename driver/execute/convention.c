#include "execute/convention.h"

enum { WORD = 8, MOST_PIECES = 4, VECTOR_REGISTERS = 8, X86_INTEGERS = 6, AARCH64_INTEGERS = 8 };

/* A value in registers: `count` pieces of `size` bytes. With none, it is passed in memory. */
typedef struct {
  unsigned count, size;
  CallPlace places[MOST_PIECES];
} Pieces;

static bool is_for_vectors(const Member *member) {
  return member->field.kind == KIND_REAL || member->vector_bytes;
}

static Pieces pieces_on_x86(const Flat *flat) {
  bool is_one_vector = false;
  bool has_integers = false;
  Pieces pieces = {(flat->size + WORD - 1) / WORD, WORD, {PLACE_VECTOR, PLACE_VECTOR}};
  FOR_EACH (const Member, member, flat->members) {
    is_one_vector |= member->vector_bytes == flat->size;
    has_integers |= !is_for_vectors(member);
    for (unsigned i = 0; pieces.count <= 2 && !is_for_vectors(member) && i < member->field.count;
         i++)
      pieces.places[(member->field.offset + i * member->field.stride) / WORD] = PLACE_INTEGER;
  }
  /* A union of a vector and its lanes is split, or passed in memory. */
  if (is_one_vector && !has_integers && flat->members->len == 1)
    return (Pieces){1, flat->size, {PLACE_VECTOR}};
  return pieces.count <= 2 ? pieces : (Pieces){0};
}

static Pieces pieces_on_aarch64(const Flat *flat) {
  unsigned size = 0;
  bool is_homogeneous = flat->members->len;
  FOR_EACH (const Member, member, flat->members) {
    unsigned own = member->vector_bytes ? member->vector_bytes : member->field.size;
    is_homogeneous &= is_for_vectors(member) && own <= 2 * WORD && (!size || own == size);
    size = own;
  }
  if (is_homogeneous && size && flat->size / size <= MOST_PIECES)
    return (Pieces){
        flat->size / size, size, {PLACE_VECTOR, PLACE_VECTOR, PLACE_VECTOR, PLACE_VECTOR}};
  return flat->size <= 2 * WORD
             ? (Pieces){(flat->size + WORD - 1) / WORD, WORD, {PLACE_INTEGER, PLACE_INTEGER}}
             : (Pieces){0};
}

static Pieces pieces_of(const Convention *convention, const Flat *flat) {
  if (flat->is_by_reference)
    return (Pieces){0};
  return convention->is_aarch64 ? pieces_on_aarch64(flat) : pieces_on_x86(flat);
}

static void add_pieces(Convention *convention, const Flat *flat, Pieces pieces, CallMove move) {
  move.is_signed = flat->members->len == 1 && g_array_index(flat->members, Member, 0).is_signed;
  for (unsigned i = 0; i < pieces.count; i++, move.offset += pieces.size) {
    move.size = MIN(pieces.size, flat->size - i * pieces.size);
    move.place = pieces.places[i];
    move.index = move.place == PLACE_INTEGER ? convention->integers++ : convention->vectors++;
    convention->vector_bytes = MAX(convention->vector_bytes, move.size);
    g_array_append_val(convention->moves, move);
  }
}

static void add_to_stack(Convention *convention, CallMove move, unsigned alignment) {
  alignment = MAX(alignment, WORD);
  move.place = PLACE_STACK;
  move.index = (convention->stack_bytes + alignment - 1) / alignment * alignment;
  convention->stack_bytes = move.index + move.size;
  g_array_append_val(convention->moves, move);
}

void convention_add_result(Convention *convention, const Flat *flat) {
  Pieces pieces = pieces_of(convention, flat);
  add_pieces(convention, flat, pieces, (CallMove){.region = REGION_RESULT});
  convention->vectors = 0;
  convention->integers = !pieces.count && !convention->is_aarch64;
  CallMove address = {REGION_RESULT, .size = WORD,
                      .index = convention->is_aarch64 ? CALL_INDIRECT_RESULT : 0,
                      .by_address = true};
  if (!pieces.count)
    g_array_append_val(convention->moves, address);
}

void convention_add_argument(Convention *convention, const Flat *flat, uint32_t offset) {
  unsigned most_integers = convention->is_aarch64 ? AARCH64_INTEGERS : X86_INTEGERS;
  Pieces pieces = pieces_of(convention, flat);
  CallMove move = {REGION_ARGUMENTS, offset, .size = flat->size};
  if (!flat->members->len && !flat->is_by_reference && !convention->is_aarch64)
    return; /* an empty class */
  if (!pieces.count && (flat->is_by_reference || convention->is_aarch64)) {
    move = (CallMove){REGION_ARGUMENTS, offset, WORD, .index = convention->integers,
                      .by_address = true};
    if (convention->integers++ < most_integers)
      g_array_append_val(convention->moves, move);
    else
      add_to_stack(convention, move, WORD);
    return;
  }
  unsigned integers = 0;
  for (unsigned i = 0; i < pieces.count; i++)
    integers += pieces.places[i] == PLACE_INTEGER;
  unsigned vectors = pieces.count - integers;
  if (pieces.count && (!integers || convention->integers + integers <= most_integers) &&
      convention->vectors + vectors <= VECTOR_REGISTERS) {
    add_pieces(convention, flat, pieces, move);
    return;
  }
  add_to_stack(convention, move, flat->alignment);
  /* AArch64 gives no later argument a register that this one passed over. */
  if (convention->is_aarch64)
    *(integers ? &convention->integers : &convention->vectors) = AARCH64_INTEGERS;
}
