#include "packs/pack.h"

#include "packs/printed.h"
#include "support/files.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZSTD_CCtx, ZSTD_freeCCtx)

#define MAGIC "BMOAPACK1"
enum { BLOCK_BYTES = 40 << 16, SAMPLES = 64, SAMPLE_BYTES = 400, LEVEL = 1 };
enum { TEXT_SAMPLE_BYTES = 1 << 20 };

typedef struct {
  char magic[sizeof MAGIC - 1];
  char method;
  char base[DIGEST_DIGITS];
} Header;

char *pack_path(const char *folder, const char *digest) {
  return g_strconcat(folder, "/pack-", digest, NULL);
}

static GBytes *map(const char *path, GError **error) {
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
  return file ? g_mapped_file_get_bytes(file) : NULL;
}

/* Or the pages that were read would count as our memory. */
static void release(GBytes *mapped) {
  if (mapped && g_bytes_get_size(mapped))
    madvise((void *)g_bytes_get_data(mapped, NULL), g_bytes_get_size(mapped), MADV_DONTNEED);
}

/* A file, as a method reads it. */
typedef struct {
  DeltaMethod method;
  GBytes *bytes; /* or NULL */
} Base;

static void base_clear(Base *base) {
  g_clear_pointer(&base->bytes, g_bytes_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Base, base_clear)

/* Text has either of two methods: the base tells which. */
static Base base_open(const char *path, bool is_for_text, GError **error) {
  g_autoptr(GBytes) bytes = path ? map(path, error) : NULL;
  GBytes *values = bytes && is_for_text ? printed_base(bytes) : NULL;
  return values ? (Base){DELTA_PRINTED, values}
                : (Base){is_for_text ? DELTA_WORDS : DELTA_PLANES, g_steal_pointer(&bytes)};
}

static void base_release(Base base) {
  if (base.method != DELTA_PRINTED)
    release(base.bytes);
}

static Delta delta_against(Base base) {
  Delta delta = {.method = base.method};
  if (base.bytes)
    delta.base = g_bytes_get_data(base.bytes, &delta.base_size);
  return delta;
}

/* The bytes that the base saves in the start of a text. */
static size_t likeness_of_text(GBytes *bytes, Base base) {
  g_autoptr(GByteArray) control = g_byte_array_new();
  g_autoptr(GByteArray) data = g_byte_array_new();
  size_t size = MIN(g_bytes_get_size(bytes), TEXT_SAMPLE_BYTES);
  Delta delta = delta_against(base);
  delta_encode(&delta, g_bytes_get_data(bytes, NULL), size, &(DeltaParts){control, data});
  size_t room = ZSTD_compressBound(data->len);
  g_autofree char *frame = g_malloc(room);
  return size - MIN(size, ZSTD_compress(frame, room, data->data, data->len, LEVEL));
}

/* Equal bytes at equal places, in samples from all over. */
static size_t likeness_of_planes(GBytes *bytes, GBytes *other) {
  size_t size = MIN(g_bytes_get_size(bytes), g_bytes_get_size(other));
  size_t equal = 0;
  for (size_t start = 0; start < size; start += (size / SAMPLES) + SAMPLE_BYTES) {
    const char *own = g_bytes_get_data(bytes, NULL);
    const char *others = g_bytes_get_data(other, NULL);
    for (size_t i = start; i < MIN(size, start + SAMPLE_BYTES); i++)
      equal += own[i] == others[i] && own[i];
  }
  return equal;
}

static const PlainFile *best_base(bool is_text, GBytes *bytes, const PlainFile *candidates,
                                  size_t count) {
  const PlainFile *best = NULL;
  size_t most = is_text ? likeness_of_text(bytes, (Base){DELTA_WORDS, NULL}) : 0;
  for (const PlainFile *candidate = candidates; candidate < candidates + count; candidate++) {
    g_auto(Base) other = base_open(candidate->path, is_text, NULL);
    size_t equal = !other.bytes ? 0
                   : is_text    ? likeness_of_text(bytes, other)
                                : likeness_of_planes(bytes, other.bytes);
    if (equal > most) {
      most = equal;
      best = candidate;
    }
  }
  return best;
}

static FILE *open_draft(const char *path, char **draft, GError **error) {
  g_autofree char *unique = g_uuid_string_random();
  *draft = g_strconcat(path, ".", unique, NULL);
  FILE *file = fopen(*draft, "wbe");
  if (!file)
    fail_with_errno(error, "cannot write %s", path);
  return file;
}

/* Closes `file`, and gives the draft its name if it is `whole`. */
static bool finish_draft(FILE *file, const char *draft, const char *path, bool whole,
                         GError **error) {
  bool written = !ferror(file);
  written &= fclose(file) == 0;
  bool kept = whole && ((written && rename(draft, path) == 0) ||
                        fail_with_errno(error, "cannot write %s", path));
  if (!kept)
    unlink(draft);
  return kept;
}

static void write_size(FILE *file, size_t size) {
  (void)fwrite(&(guint32){GUINT32_TO_LE(size)}, sizeof(guint32), 1, file);
}

static bool write_part(FILE *file, ZSTD_CCtx *compressor, const GByteArray *part, GError **error) {
  size_t room = ZSTD_compressBound(part->len);
  g_autofree char *frame = g_malloc(room);
  size_t size = ZSTD_compress2(compressor, frame, room, part->data, part->len);
  if (ZSTD_isError(size))
    return fail(error, "cannot compress: %s", ZSTD_getErrorName(size));
  write_size(file, size);
  (void)fwrite(frame, 1, size, file);
  return true;
}

static bool write_blocks(FILE *file, GBytes *bytes, Base base, GError **error) {
  g_autoptr(ZSTD_CCtx) compressor = ZSTD_createCCtx();
  ZSTD_CCtx_setParameter(compressor, ZSTD_c_compressionLevel, LEVEL);
  ZSTD_CCtx_setParameter(compressor, ZSTD_c_checksumFlag, 1);
  g_autoptr(GByteArray) control = g_byte_array_new();
  g_autoptr(GByteArray) data = g_byte_array_new();
  Delta delta = delta_against(base);
  size_t size = 0;
  const guint8 *start = g_bytes_get_data(bytes, &size);
  for (size_t done = 0; done < size && !ferror(file); done += BLOCK_BYTES) {
    size_t length = MIN(BLOCK_BYTES, size - done);
    delta_encode(&delta, start + done, length, &(DeltaParts){control, data});
    write_size(file, length);
    if (!write_part(file, compressor, control, error) || !write_part(file, compressor, data, error))
      return false;
    release(bytes);
    base_release(base);
  }
  write_size(file, 0);
  return true;
}

bool pack_write(const char *pack, const char *plain, const PlainFile *candidates, size_t count,
                GError **error) {
  g_autoptr(GBytes) bytes = map(plain, error);
  if (!bytes)
    return false;
  size_t size = 0;
  const char *start = g_bytes_get_data(bytes, &size);
  bool is_text = !size || !memchr(start, '\0', MIN(size, BLOCK_BYTES));
  const PlainFile *chosen = best_base(is_text, bytes, candidates, count);
  g_auto(Base) base = base_open(chosen ? chosen->path : NULL, is_text, error);
  g_autofree char *draft = NULL;
  FILE *file = chosen && !base.bytes ? NULL : open_draft(pack, &draft, error);
  if (!file)
    return false;
  Header header = {.method = (char)base.method};
  memcpy(header.magic, MAGIC, sizeof header.magic);
  memset(header.base, '-', sizeof header.base);
  if (chosen)
    memcpy(header.base, chosen->digest, sizeof header.base);
  (void)fwrite(&header, sizeof header, 1, file);
  bool whole = write_blocks(file, bytes, base, error);
  /* The plain file goes next, so this must survive a crash of the machine. */
  if (whole && fflush(file) == 0)
    fdatasync(fileno(file));
  return finish_draft(file, draft, pack, whole, error);
}

static FILE *open_pack(const char *pack, Header *header, GError **error) {
  FILE *file = fopen(pack, "rbe");
  if (!file) {
    fail_with_errno(error, "cannot read %s", pack);
    return NULL;
  }
  if (fread(header, sizeof *header, 1, file) == 1 &&
      memcmp(header->magic, MAGIC, sizeof header->magic) == 0 &&
      delta_is_method((guint8)header->method))
    return file;
  (void)fclose(file);
  fail(error, "%s is damaged", pack);
  return NULL;
}

char *pack_read_base(const char *pack, GError **error) {
  Header header;
  FILE *file = open_pack(pack, &header, error);
  if (!file)
    return NULL;
  (void)fclose(file);
  return g_strndup(header.base, *header.base == '-' ? 0 : sizeof header.base);
}

static bool read_size(FILE *file, size_t most, size_t *size) {
  guint32 stored = 0;
  bool read = fread(&stored, sizeof stored, 1, file) == 1;
  *size = GUINT32_FROM_LE(stored);
  return read && *size <= most;
}

static bool read_part(FILE *file, size_t most, GByteArray *part) {
  size_t size = 0;
  if (!read_size(file, ZSTD_compressBound(most), &size))
    return false;
  g_autofree char *frame = g_malloc(size + 1);
  g_byte_array_set_size(part, (guint)most);
  if (fread(frame, 1, size, file) != size)
    return false;
  size = ZSTD_decompress(part->data, most, frame, size);
  if (!ZSTD_isError(size))
    g_byte_array_set_size(part, (guint)size);
  return !ZSTD_isError(size);
}

static bool read_blocks(FILE *file, Base base, FILE *plain) {
  g_autoptr(GByteArray) control = g_byte_array_new();
  g_autoptr(GByteArray) data = g_byte_array_new();
  g_autofree guint8 *block = g_malloc(BLOCK_BYTES);
  Delta delta = delta_against(base);
  for (size_t size = 0; read_size(file, BLOCK_BYTES, &size);) {
    if (size == 0 || ferror(plain))
      return ferror(plain) || fgetc(file) == EOF;
    if (!read_part(file, size * DELTA_GROWTH, control) || !read_part(file, size, data) ||
        !delta_decode(&delta, &(DeltaParts){control, data}, block, size))
      return false;
    (void)fwrite(block, 1, size, plain);
    base_release(base);
  }
  return false;
}

bool pack_unpack(const char *pack, const char *base, const char *plain, GError **error) {
  Header header;
  g_autoptr(FILE) file = open_pack(pack, &header, error);
  if (!file)
    return false;
  g_auto(Base) opened = base_open(base, header.method != DELTA_PLANES, error);
  g_autofree char *draft = NULL;
  FILE *output = !base || opened.bytes ? open_draft(plain, &draft, error) : NULL;
  if (!output)
    return false;
  bool whole = (header.method == (char)opened.method && read_blocks(file, opened, output)) ||
               fail(error, "%s is damaged", pack);
  return finish_draft(output, draft, plain, whole, error);
}
