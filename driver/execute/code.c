#include "execute/code.h"

#include "execute/isa.h"
#include "execute/references.h"

#include <math.h>

enum { MOST_INPUT_CONSTANTS = 48, HALF_WORD_BITS = 32 };

/* One block on its own. */
typedef struct {
  guint64 digest;
  Roundings roundings;
  Immediates immediates;
} Part;

struct CodeReader {
  const Assembly *assembly;
  GHashTable *parts; /* a Block -> its Part */
};

guint64 hash_bytes(guint64 hash, const void *bytes, size_t size) {
  hash ^= 0xcbf29ce484222325;
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ ((const guint8 *)bytes)[i]) * 0x100000001b3;
  return hash ^ hash >> HALF_WORD_BITS;
}

static guint64 hash_number(guint64 hash, guint64 number) {
  return hash_bytes(hash, &number, sizeof number);
}

static int compare_hashes(gconstpointer left, gconstpointer right) {
  return (*(guint32 *)left > *(guint32 *)right) - (*(guint32 *)left < *(guint32 *)right);
}

void hashes_sort(GArray *hashes) {
  g_array_sort(hashes, compare_hashes);
  guint32 *all = array_start(hashes);
  guint kept = 0;
  for (guint i = 0; i < hashes->len; i++)
    if (!kept || all[kept - 1] != all[i])
      all[kept++] = all[i];
  g_array_set_size(hashes, kept);
}

bool hashes_contain(const GArray *sorted, guint32 hash) {
  return g_array_binary_search((GArray *)sorted, &hash, compare_hashes, NULL);
}

static void part_free(gpointer data) {
  Part *part = data;
  g_array_unref(part->immediates.reals);
  g_array_unref(part->immediates.integers);
  g_array_unref(part->immediates.words);
  g_free(part);
}

CodeReader *code_reader_new(const Assembly *assembly) {
  return g_memdup2(&(CodeReader){assembly, g_hash_table_new_full(NULL, NULL, NULL, part_free)},
                   sizeof(CodeReader));
}

void code_reader_free(CodeReader *reader) {
  g_hash_table_unref(reader->parts);
  g_free(reader);
}

static guint64 hash_line(const Assembly *assembly, guint64 hash, const AssemblyLine *line) {
  hash = hash_bytes(hash, line->word, strlen(line->word));
  /* __FILE__ depends on where the project is checked out. */
  if (g_str_has_prefix(line->operands, "\"/") && is_among(line->word, " .asciz .string ") &&
      g_str_has_prefix(line->block->symbol, ".L"))
    return hash;
  const char *rest = line->operands;
  const char *at = rest;
  for (size_t length; (length = references_next(line, &at)); at += length) {
    g_autofree char *name = g_strndup(at, length);
    const Block *used = references_block(assembly, name);
    guint index = G_MAXUINT;
    if (!used)
      continue;
    g_ptr_array_find(line->block->uses, used, &index);
    hash = hash_number(hash_bytes(hash, rest, at - rest), index);
    const AssemblyLine *label = assembly_label(assembly, name);
    hash = hash_number(hash, label ? label->position : 0);
    rest = at + length + (g_str_has_prefix(at + length, "@PLT") ? strlen("@PLT") : 0);
  }
  return hash_bytes(hash, rest, strlen(rest));
}

/* GCC writes a double as two words. */
static void read_pool_entry(const AssemblyLine *line, guint place, Immediates *immediates) {
  char *end = NULL;
  guint64 bits = g_ascii_strtoull(line->operands, &end, 0);
  bool is_wide = is_among(line->word, " .quad .xword ");
  if (*end || end == line->operands)
    return;
  bits = is_wide ? bits : (guint32)bits;
  immediates_add_word(immediates, bits, is_wide);
  if (!is_wide && place % 2 && g_str_has_prefix(line->block->symbol, ".LC") &&
      g_ascii_isdigit(line->block->symbol[3]))
    immediates_add_word(immediates, bits << HALF_WORD_BITS | immediates->built, true);
  immediates->built = bits;
}

static const Part *part_of(CodeReader *reader, const Block *block) {
  Part *part = g_hash_table_lookup(reader->parts, block);
  if (part)
    return part;
  part = g_new0(Part, 1);
  part->immediates = (Immediates){g_array_new(FALSE, FALSE, sizeof(double)),
                                  g_array_new(FALSE, FALSE, sizeof(gint64)),
                                  g_array_new(FALSE, FALSE, sizeof(guint64)), 0};
  g_hash_table_insert(reader->parts, (Block *)block, part);
  part->digest = block->is_import   ? hash_bytes(0, block->symbol, strlen(block->symbol))
                 : block->is_zeroed ? block->size
                                    : 0;
  part->roundings = block->is_import ? roundings_of_routine(block->symbol) : 0;
  guint place = 0;
  FOR_EACH (const guint, index, block->lines) {
    const AssemblyLine *line = assembly_line(reader->assembly, *index);
    if (line->kind == LINE_LABEL || line->prepares_failure)
      continue;
    part->digest = hash_line(reader->assembly, part->digest, line);
    part->roundings |= line->meaning.roundings;
    if (line->kind == LINE_INSTRUCTION)
      reader->assembly->isa->read_immediates(line, &part->immediates);
    else if (!block->size)
      read_pool_entry(line, place++, &part->immediates);
  }
  if (block->size && !block->is_zeroed)
    g_array_append_val(part->immediates.words, part->digest);
  return part;
}

/* Both hold numbers of 8 bytes. */
static void add_new(GArray *to, const GArray *from) {
  FOR_EACH (const guint64, number, from) {
    bool is_new = to->len < MOST_INPUT_CONSTANTS;
    FOR_EACH (const guint64, known, to)
      is_new &= memcmp(known, number, sizeof *known) != 0;
    if (is_new)
      g_array_append_vals(to, number, 1);
  }
}

bool routine_is_exactly_defined(const char *routine) {
  return g_str_has_suffix(routine, "_chk") ||
         is_among(
             routine,
             " memcpy memmove memset memcmp bcmp __stack_chk_fail __stack_chk_guard sqrt sqrtf "
             "floor floorf ceil ceilf trunc truncf round roundf rint rintf nearbyint "
             "nearbyintf lrint lrintf lround lroundf fabs fabsf copysign copysignf ");
}

Code code_of(CodeReader *reader, const GPtrArray *closure) {
  Code code = {.reals = g_array_new(FALSE, FALSE, sizeof(double)),
               .integers = g_array_new(FALSE, FALSE, sizeof(gint64)),
               .constants = g_array_new(FALSE, FALSE, sizeof(guint32))};
  g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < closure->len; i++)
    g_hash_table_insert(places, closure->pdata[i], GUINT_TO_POINTER(i));
  for (guint i = 0; i < closure->len; i++) {
    const Block *block = closure->pdata[i];
    const Part *part = part_of(reader, block);
    code.digest = hash_number(code.digest, part->digest);
    for (guint j = 0; j < block->uses->len; j++)
      code.digest = hash_number(
          code.digest, GPOINTER_TO_UINT(g_hash_table_lookup(places, block->uses->pdata[j])));
    if (block->is_import && !routine_is_exactly_defined(block->symbol))
      code.routines += part->digest;
    code.roundings = roundings_join(code.roundings, part->roundings);
    add_new(code.reals, part->immediates.reals);
    add_new(code.integers, part->immediates.integers);
    FOR_EACH (const guint64, word, part->immediates.words)
      g_array_append_vals(code.constants, &(guint32){hash_number(0, *word) & SHORT_HASH_MASK}, 1);
    FOR_EACH (const double, real, part->immediates.reals) {
      guint32 digest =
          (hash_bytes(0, &(double){fabs(*real)}, sizeof *real) & SHORT_HASH_MASK) | UNEVEN_REAL;
      if (frexp(fabs(*real), &(int){0}) != 0.5)
        g_array_append_val(code.constants, digest);
    }
  }
  hashes_sort(code.constants);
  return code;
}

void code_clear(Code *code) {
  g_array_unref(code->reals);
  g_array_unref(code->integers);
  g_array_unref(code->constants);
}

char *code_listing(const Assembly *assembly) {
  GString *listing = g_string_new(NULL);
  FOR_EACH (const AssemblyLine, line, assembly->lines) {
    if (line->kind == LINE_LABEL && line->block && line->block->is_code &&
        line->word == line->block->symbol)
      g_string_append_printf(listing, "<%s>:\n\tnop\n", line->word);
    else if (line->meaning.is_floating)
      g_string_append_printf(listing, "\t%s\t%s\n", line->word, line->operands);
  }
  return g_string_free(listing, FALSE);
}
