#include "capture/binary.h"

#include "capture/paths.h"

#include <ar.h>
#include <elf.h>
#include <stdio.h>

#define THIN_MAGIC "!<thin>\n"
#define BITCODE_MAGIC "BC\xC0\xDE"
#define BSD_NAME "#1/"

static bool starts_with(const void *data, size_t size, const char *magic) {
  return size >= strlen(magic) && memcmp(data, magic, strlen(magic)) == 0;
}

BinaryKind binary_kind(const char *path) {
  Elf32_Ehdr header = {0};
  FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
  if (!file)
    return BINARY_NONE;
  size_t size = fread(&header, 1, sizeof header, file);
  fclose(file);
  if (starts_with(&header, size, ELFMAG)) {
    int type = header.e_ident[EI_DATA] == ELFDATA2MSB ? GUINT16_FROM_BE(header.e_type)
                                                      : GUINT16_FROM_LE(header.e_type);
    return type == ET_REL ? BINARY_OBJECT : type == ET_CORE ? BINARY_NONE : BINARY_PROGRAM;
  }
  if (starts_with(&header, size, ARMAG) || starts_with(&header, size, THIN_MAGIC))
    return BINARY_ARCHIVE;
  return starts_with(&header, size, BITCODE_MAGIC) ? BINARY_OBJECT : BINARY_NONE;
}

GBytes *binary_read(const char *path, GError **error) {
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
  return file ? g_mapped_file_get_bytes(file) : NULL;
}

bool binary_is_compiled(GBytes *content) {
  static const char *const signatures[] = {"lang version ", "GCC: ("};
  gsize size = 0;
  const char *data = g_bytes_get_data(content, &size);
  bool is_signed = starts_with(data, size, BITCODE_MAGIC);
  for (size_t i = 0; i < G_N_ELEMENTS(signatures) && size; i++)
    is_signed = is_signed || memmem(data, size, signatures[i], strlen(signatures[i]));
  return is_signed;
}

bool binary_may_be_from(GBytes *content, const Compiler *compiler) {
  gsize size = 0;
  const char *data = g_bytes_get_data(content, &size);
  /* GCC signs without the name that it was called by. */
  const char *package = compiler->family == COMPILER_GCC ? strchr(compiler->version, '(') : NULL;
  g_autofree char *signature =
      package ? g_strdup(package) : g_strdup_printf("lang version %d.", compiler->major);
  return starts_with(data, size, BITCODE_MAGIC) ||
         (size && memmem(data, size, signature, strlen(signature)));
}

bool binary_has_string(GBytes *content, const char *text) {
  gsize size = 0;
  const char *data = g_bytes_get_data(content, &size);
  g_autofree char *alone = g_strconcat(" ", text, NULL);
  *alone = '\0';
  return size && memmem(data, size, alone, strlen(text) + 2);
}

char *binary_code_digest(const char *path) {
  g_autoptr(GBytes) content = binary_kind(path) == BINARY_PROGRAM ? binary_read(path, NULL) : NULL;
  gsize size = 0;
  const guchar *data = content ? g_bytes_get_data(content, &size) : NULL;
  Elf64_Ehdr header;
  Elf64_Shdr section;
  if (size < sizeof header)
    return NULL;
  memcpy(&header, data, sizeof header);
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || !header.e_shnum || header.e_shoff > size ||
      header.e_shnum > (size - header.e_shoff) / sizeof section)
    return NULL;
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
  for (size_t i = 0; i < header.e_shnum; i++) {
    memcpy(&section, data + header.e_shoff + (i * sizeof section), sizeof section);
    if (section.sh_type != SHT_PROGBITS || !(section.sh_flags & SHF_ALLOC))
      continue;
    if (section.sh_offset > size || section.sh_size > size - section.sh_offset)
      return NULL;
    g_checksum_update(sum, data + section.sh_offset, (gssize)section.sh_size);
  }
  return g_strdup(g_checksum_get_string(sum));
}

typedef struct {
  GBytes *content;
  const char *data;
  gsize size, offset;
  bool thin;
  char *folder;
  char *long_names;
} Reader;

static gsize read_number(const char *field, size_t width) {
  g_autofree char *text = g_strndup(field, width);
  return g_ascii_strtoull(text, NULL, 10);
}

/* Takes a name that is stored in front of the content off `start` and `size`. */
static char *read_name(const Reader *reader, const char *field, gsize *start, gsize *size) {
  if (g_str_has_prefix(field, BSD_NAME) && !reader->thin) {
    gsize length = MIN(read_number(field + strlen(BSD_NAME), strlen(field)), *size);
    *start += length;
    *size -= length;
    return g_strndup(reader->data + *start - length, length);
  }
  if (*field != '/')
    return g_strndup(field, strcspn(field, "/"));
  gsize offset = read_number(field + 1, strlen(field));
  if (!reader->long_names || strnlen(reader->long_names, offset + 1) <= offset)
    return g_strdup("");
  const char *name = reader->long_names + offset;
  size_t length = strcspn(name, "\n");
  return g_strndup(name, length && name[length - 1] == '/' ? length - 1 : length);
}

static bool read_member(Reader *reader, GArray *members) {
  struct ar_hdr header;
  if (reader->size - reader->offset < sizeof header)
    return false;
  memcpy(&header, reader->data + reader->offset, sizeof header);
  g_autofree char *field = g_strchomp(g_strndup(header.ar_name, sizeof header.ar_name));
  bool is_table = *field == '/' && !g_ascii_isdigit(field[1]);
  gsize start = reader->offset + sizeof header;
  gsize size = reader->thin && !is_table ? 0 : read_number(header.ar_size, sizeof header.ar_size);
  if (!starts_with(header.ar_fmag, sizeof header.ar_fmag, ARFMAG) || size > reader->size - start)
    return false;
  reader->offset = start + size + size % 2;
  if (g_str_equal(field, "//") && !reader->long_names)
    reader->long_names = g_strndup(reader->data + start, size);
  g_autofree char *name = is_table ? NULL : read_name(reader, field, &start, &size);
  if (is_table || g_str_has_prefix(name, "__.SYMDEF"))
    return true;
  Member member = {.path = path_locate(name, reader->folder), .is_outside = reader->thin};
  member.content = reader->thin ? binary_read(member.path, NULL)
                                : g_bytes_new_from_bytes(reader->content, start, size);
  g_array_append_val(members, member);
  return *name && member.content;
}

static void clear_member(void *data) {
  Member *member = data;
  g_free(member->path);
  g_bytes_unref(member->content);
}

GArray *archive_members(const char *path, GError **error) {
  g_autoptr(GBytes) content = binary_read(path, error);
  if (!content)
    return NULL;
  g_autofree char *folder = g_path_get_dirname(path);
  Reader reader = {.content = content, .offset = SARMAG, .folder = folder};
  reader.data = g_bytes_get_data(content, &reader.size);
  reader.thin = starts_with(reader.data, reader.size, THIN_MAGIC);
  g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(Member));
  g_array_set_clear_func(members, clear_member);
  bool readable = reader.thin || starts_with(reader.data, reader.size, ARMAG);
  while (readable && reader.offset < reader.size)
    readable = read_member(&reader, members);
  g_free(reader.long_names);
  if (readable)
    return g_steal_pointer(&members);
  fail(error, "cannot read the members of the archive %s", path);
  return NULL;
}
