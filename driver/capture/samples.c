#include "capture/samples.h"

#include <elf.h>

/* A linker may also rewrite the instruction around a relocated address. */
enum { BEFORE_RELOCATION = 4, AFTER_RELOCATION = 12 };

typedef struct {
  const char *data;
  size_t size;
  Elf64_Ehdr header;
} Elf;

static bool elf_open(GBytes *content, Elf *elf) {
  elf->data = g_bytes_get_data(content, &elf->size);
  if (elf->size < sizeof elf->header)
    return false;
  memcpy(&elf->header, elf->data, sizeof elf->header);
  const Elf64_Ehdr *header = &elf->header;
  return memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_ident[EI_CLASS] == ELFCLASS64 &&
         header->e_type == ET_REL && header->e_shnum && header->e_shoff <= elf->size &&
         header->e_shnum <= (elf->size - header->e_shoff) / sizeof(Elf64_Shdr);
}

/* Empty if it is not in the file. */
static Elf64_Shdr section_at(const Elf *elf, size_t index) {
  Elf64_Shdr section = {0};
  if (index < elf->header.e_shnum)
    memcpy(&section, elf->data + elf->header.e_shoff + (index * sizeof section), sizeof section);
  bool fits = section.sh_offset <= elf->size && section.sh_size <= elf->size - section.sh_offset;
  return fits ? section : (Elf64_Shdr){0};
}

static bool has_comment(const Elf *elf) {
  Elf64_Shdr names = section_at(elf, elf->header.e_shstrndx);
  return memmem(elf->data + names.sh_offset, names.sh_size, ".comment", sizeof ".comment");
}

/* Takes the middle of the longest stretch, since all functions begin and end alike. */
static void sample_section(const Elf *elf, Elf64_Shdr code, Elf64_Shdr relocations,
                           GArray *samples) {
  g_autofree bool *moves = g_new0(bool, code.sh_size);
  for (size_t i = 0; i < relocations.sh_size / sizeof(Elf64_Rela); i++) {
    Elf64_Rela place;
    memcpy(&place, elf->data + relocations.sh_offset + (i * sizeof place), sizeof place);
    for (size_t at = place.r_offset - MIN(place.r_offset, BEFORE_RELOCATION);
         at < code.sh_size && at < place.r_offset + AFTER_RELOCATION; at++)
      moves[at] = true;
  }
  size_t longest = 0;
  size_t end = 0;
  for (size_t at = 0, length = 0; at < code.sh_size; at++) {
    length = moves[at] ? 0 : length + 1;
    end = length > longest ? at + 1 : end;
    longest = MAX(longest, length);
  }
  if (longest >= SAMPLE_SIZE)
    g_array_append_vals(samples, elf->data + code.sh_offset + end - ((longest + SAMPLE_SIZE) / 2),
                        1);
}

ObjectCode object_code(GBytes *content) {
  Elf elf;
  ObjectCode code = {.samples = g_array_new(FALSE, FALSE, sizeof(CodeSample))};
  code.has_code = !elf_open(content, &elf);
  if (code.has_code)
    return code;
  code.is_signed = has_comment(&elf);
  size_t count = elf.header.e_shnum;
  g_autofree size_t *relocations = g_new0(size_t, count);
  for (size_t i = 0; i < count; i++) {
    Elf64_Shdr section = section_at(&elf, i);
    if (section.sh_type == SHT_RELA && section.sh_info < count)
      relocations[section.sh_info] = i;
  }
  for (size_t i = 0; i < count; i++) {
    Elf64_Shdr section = section_at(&elf, i);
    if (!(section.sh_flags & SHF_EXECINSTR) || !section.sh_size)
      continue;
    code.has_code = true;
    /* A group holds an inline function, which anybody's program may have. */
    if (!(section.sh_flags & SHF_GROUP))
      sample_section(&elf, section, section_at(&elf, relocations[i]), code.samples);
  }
  return code;
}

void object_code_clear(ObjectCode *code) {
  g_clear_pointer(&code->samples, g_array_unref);
}

static guint hash_sample(gconstpointer sample) {
  guint64 start;
  memcpy(&start, sample, sizeof start);
  return (guint)((start * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15)) >> 32U);
}

static gboolean samples_equal(gconstpointer a, gconstpointer b) {
  return memcmp(a, b, SAMPLE_SIZE) == 0;
}

GHashTable *samples_new(void) {
  return g_hash_table_new_full(hash_sample, samples_equal, g_free, NULL);
}

void samples_add(GHashTable *samples, const CodeSample *sample, const void *value) {
  g_hash_table_insert(samples, g_memdup2(sample, sizeof *sample), (void *)value);
}

const void *samples_find(GHashTable *samples, GBytes *content) {
  gsize size = 0;
  const char *data = g_bytes_get_data(content, &size);
  const void *value = NULL;
  for (size_t at = 0; !value && g_hash_table_size(samples) && at + SAMPLE_SIZE <= size; at++)
    value = g_hash_table_lookup(samples, data + at);
  return value;
}
