#include "compare/values_file.h"

#include "compare/learning.h"
#include "runs/unpack.h"

#include <errno.h>

static void series_free(gpointer data) {
  Series *series = data;
  g_array_unref(series->chunks);
  g_free(series->key);
  g_free(series->id);
  g_free(series);
}

void process_free(Process *process) {
  g_bytes_unref(process->bytes);
  g_ptr_array_unref(process->series);
  g_hash_table_unref(process->by_key);
  g_array_unref(process->written);
  g_free(process->path);
  g_free(process->command);
  g_free(process->role);
  g_free(process->prefix);
  g_free(process);
}

/* Records are copied out, since a writer that outlived its run could change them. */
static bool read_fixed_part(void *copy, size_t size, const char *record, size_t record_size) {
  if (record_size < size)
    return false;
  memcpy(copy, record, size);
  return true;
}

static bool add_site(Process *process, const char *record, size_t size) {
  BmoaSiteRecord site;
  if (!read_fixed_part(&site, sizeof site, record, size))
    return false;
  const char *label = record + sizeof site;
  const char *label_end = memchr(label, '\0', size - sizeof site);
  guint known = process->series->len;
  if (!label_end || !memchr(label_end + 1, '\0', (size_t)(record + size - label_end - 1)) ||
      site.type == BMOA_TYPE_NONE || site.type > BMOA_TYPE_UNSIGNED || site.key_site > known ||
      known == BMOA_MAX_SITES)
    return false;
  Series *series = g_new(Series, 1);
  *series = (Series){.process = process,
                     .number = known,
                     .site = site,
                     .label = label,
                     .format = label_end + 1,
                     .key_series = site.key_site ? process->series->pdata[site.key_site - 1] : NULL,
                     .chunks = g_array_sized_new(FALSE, FALSE, sizeof(Chunk), 1)};
  g_autofree char *key = g_strdup_printf("%s|%s|%u|%u|%u|%u", series->label, series->format,
                                         site.line, site.argument, site.position, site.type);
  g_autoptr(GString) unmarked = g_string_new(NULL);
  for (size_t i = 0, length = strlen(key); i < length; i += 1 + bmoa_tag_size(key + i, length - i))
    if (key[i] != *BUILD_MARK)
      g_string_append_c(unmarked, key[i]);
  series->key = g_strescape(unmarked->str, NULL);
  /* Texts that the runtime cut short can be equal. */
  if (g_hash_table_contains(process->by_key, series->key)) {
    g_autofree char *taken = series->key;
    series->key = g_strdup_printf("%s#%u", taken, known);
  }
  g_ptr_array_add(process->series, series);
  g_hash_table_insert(process->by_key, series->key, series);
  return true;
}

static bool add_chunk(Process *process, const char *record, size_t size, size_t *total) {
  BmoaChunkRecord head;
  if (!read_fixed_part(&head, sizeof head, record, size) || head.site == 0 ||
      head.site > process->series->len || head.count > head.capacity)
    return false;
  Series *series = process->series->pdata[head.site - 1];
  size_t slots = head.capacity * bmoa_slot_size(series->site.type);
  size_t places = head.capacity * sizeof(BmoaPlace);
  size_t references = process->header.shadowed ? head.capacity * sizeof(BmoaReference) : 0;
  *total += head.count;
  if (slots + places + references > size - sizeof head || *total > BMOA_MAX_VALUES)
    return false;
  const char *data = record + sizeof head;
  Chunk chunk = {series->count, head.count, data, (const BmoaPlace *)(data + slots),
                 references ? (const BmoaReference *)(data + slots + places) : NULL};
  if (chunk.count)
    g_array_append_val(series->chunks, chunk);
  series->count += chunk.count;
  return true;
}

static bool add_written(Process *process, const char *record, size_t size) {
  BmoaWrittenRecord head;
  if (!read_fixed_part(&head, sizeof head, record, size) ||
      head.count > (size - sizeof head) / sizeof(BmoaWritten))
    return false;
  WrittenSpan span = {(const BmoaWritten *)(record + sizeof head), head.count};
  if (span.count)
    g_array_append_val(process->written, span);
  return true;
}

static bool read_records(Process *process, const char *data, size_t size, GError **error) {
  size_t total = 0;
  BmoaRecord record;
  for (size_t offset = sizeof process->header; offset < process->header.used;
       offset += record.size) {
    const char *start = data + offset;
    size_t rest = MIN(process->header.used, size) - offset;
    bool whole = read_fixed_part(&record, sizeof record, start, rest) && record.size <= rest;
    if (!whole && process->header.used > size)
      return true;
    bool valid =
        whole && record.size % 8 == 0 &&
        ((record.kind == BMOA_RECORD_SITE && add_site(process, start, record.size)) ||
         (record.kind == BMOA_RECORD_CHUNK && add_chunk(process, start, record.size, &total)) ||
         (record.kind == BMOA_RECORD_WRITTEN && add_written(process, start, record.size)));
    if (!valid)
      return fail(error, "it is damaged at byte %zu", offset);
  }
  return true;
}

static bool read_header(BmoaValuesHeader *header, const char *data, size_t size, GError **error) {
  if (!read_fixed_part(header, sizeof *header, data, size) ||
      memcmp(header->magic, BMOA_VALUES_MAGIC, sizeof header->magic) != 0)
    return fail(error, "it is no values file");
  if (header->version != BMOA_VALUES_VERSION)
    return fail(error, "its format is version %u, and this BMOA reads version %d", header->version,
                BMOA_VALUES_VERSION);
  if (header->failure == EOVERFLOW)
    return fail(error,
                "the program passed the limit of %d values, or %d distinct outputs, in one "
                "process: give it a smaller input",
                BMOA_MAX_VALUES, BMOA_MAX_SITES);
  if (header->failure)
    return fail(error, "the program could not record its outputs: %s",
                g_strerror((int)MIN(header->failure, G_MAXUINT8)));
  header->lineage[sizeof header->lineage - 1] = '\0';
  header->command[sizeof header->command - 1] = '\0';
  return true;
}

Process *process_parse(GBytes *bytes, bool may_be_cut, GError **error) {
  g_autoptr(Process) process = g_new(Process, 1);
  *process = (Process){.bytes = g_bytes_ref(bytes),
                       .series = g_ptr_array_new_with_free_func(series_free),
                       .by_key = g_hash_table_new(g_str_hash, g_str_equal),
                       .written = g_array_new(FALSE, FALSE, sizeof(WrittenSpan))};
  size_t size;
  const char *data = g_bytes_get_data(bytes, &size);
  if (!read_header(&process->header, data, size, error))
    return NULL;
  process->is_of_files = g_str_equal(process->header.command, UNPACKER);
  if (process->header.used > size && !may_be_cut) {
    fail(error, "it is cut short");
    return NULL;
  }
  return read_records(process, data, size, error) ? g_steal_pointer(&process) : NULL;
}

const Chunk *series_chunk_at(const Series *series, size_t index) {
  const Chunk *chunk = &g_array_index(series->chunks, Chunk, 0);
  for (size_t count = series->chunks->len; count > 1; count -= count / 2)
    chunk += chunk[count / 2].first <= index ? count / 2 : 0;
  return chunk;
}

Element series_element(const Series *series, size_t index) {
  const Chunk *chunk = series_chunk_at(series, index);
  size_t i = index - chunk->first;
  BmoaType type = series->site.type;
  return (Element){value_from_bytes(type, chunk->slots + i * bmoa_slot_size(type)),
                   chunk->places[i], chunk->references ? &chunk->references[i] : NULL};
}
