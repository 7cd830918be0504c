/* A run records the values that it wrote, but not into which file: C++ streams and Fortran units do
 * not tell, and files get renamed. So each block is looked for in the files, at its offset if that
 * is known, and counts only where all its values stand. */
#include "compare/layout.h"

#include "compare/span.h"
#include "compare/text_scan.h"

/* Searching for blocks that are in no file may take this many passes over the files. */
enum { SEARCH_PASSES = 8, SEARCH_ALLOWANCE = 1 << 26, NEARBY = 256, SEARCHED_AT_ONCE = 1 << 24 };

typedef struct {
  GBytes *bytes;
  Span content;
  GArray *extents;
  size_t claimed; /* the end of the last block that was found here */
} File;

struct Layout {
  GHashTable *by_path;
  GPtrArray *files;
  guint current; /* the file of the last block */
  gint64 allowance;
  const Observation *run;
  size_t visits;
};

static void file_free(gpointer data) {
  File *file = data;
  g_bytes_unref(file->bytes);
  g_array_unref(file->extents);
  g_free(file);
}

void layout_free(Layout *layout) {
  g_hash_table_unref(layout->by_path);
  g_ptr_array_unref(layout->files);
  g_free(layout);
}

static void count_visit(Layout *layout) {
  if (++layout->visits % RELEASE_INTERVAL)
    return;
  observation_release_pages(layout->run);
  release_pages(((File *)layout->files->pdata[layout->current])->bytes);
}

static size_t size_of(const BmoaWritten *entry) {
  return entry->type > BMOA_TYPE_NONE && entry->type < BMOA_TYPE_SIGNED
             ? bmoa_type_size(entry->type)
             : 0;
}

static size_t known_bytes(const BmoaWritten *entry) {
  return MIN(size_of(entry), sizeof entry->bits);
}

/* The end of the block if it stands in the file at `shift`, or else 0. */
static size_t end_at(Layout *layout, const File *file, const GArray *block, guint64 shift) {
  size_t end = 0;
  for (guint e = 0; e < block->len; e++) {
    const Extent *extent = &g_array_index(block, Extent, e);
    for (const BmoaWritten *entry = extent->entries; entry < extent->entries + extent->count;
         entry++) {
      size_t start = shift + entry->offset;
      layout->allowance--;
      count_visit(layout);
      if (!size_of(entry) || start < end || start > file->content.size ||
          size_of(entry) > file->content.size - start ||
          memcmp(file->content.data + start, &entry->bits, known_bytes(entry)) != 0)
        return 0;
      end = start + size_of(entry);
    }
  }
  return end;
}

static bool claim(Layout *layout, File *file, const GArray *block, guint64 shift) {
  size_t end = end_at(layout, file, block, shift);
  for (guint e = 0; end && e < block->len; e++) {
    Extent extent = g_array_index(block, Extent, e);
    Extent *last =
        file->extents->len ? &g_array_index(file->extents, Extent, file->extents->len - 1) : NULL;
    extent.shift = shift;
    layout->allowance += (gint64)extent.count;
    if (last && last->shift == shift && last->entries + last->count == extent.entries &&
        file->claimed <= shift + extent.entries->offset)
      last->count += extent.count;
    else
      g_array_append_val(file->extents, extent);
  }
  if (end)
    file->claimed = end;
  return end != 0;
}

static const BmoaWritten *first_of(const GArray *block) {
  return g_array_index(block, Extent, 0).entries;
}

/* Looks at most `reach` bytes past the block's earliest place. */
static bool search(Layout *layout, File *file, const GArray *block, size_t reach) {
  const BmoaWritten *first = first_of(block);
  size_t start = file->claimed + first->offset;
  size_t end = MIN(file->content.size, start + MIN(reach, file->content.size));
  while (start < end && (reach == NEARBY || layout->allowance > 0)) {
    const char *data = file->content.data;
    const char *found = memmem(data + start, end - start, &first->bits, known_bytes(first));
    size_t next = found ? (size_t)(found - data) : end;
    layout->allowance -= (gint64)(next - start);
    if (next - start > SEARCHED_AT_ONCE)
      release_pages(file->bytes);
    if (found && claim(layout, file, block, next - first->offset))
      return true;
    start = next + 1;
  }
  return false;
}

/* A block is first looked for where it would continue a file, and then anywhere. */
static bool place_in(Layout *layout, File *file, const GArray *block, bool anywhere) {
  if (!first_of(block)->placed)
    return search(layout, file, block, anywhere ? G_MAXSIZE : NEARBY);
  return (anywhere || first_of(block)->offset >= file->claimed) && claim(layout, file, block, 0);
}

static void place(Layout *layout, const GArray *block) {
  guint count = layout->files->len;
  for (guint attempt = 0; block->len && attempt < 2 * count; attempt++) {
    guint index = (layout->current + attempt) % count;
    if (place_in(layout, layout->files->pdata[index], block, attempt >= count)) {
      layout->current = index;
      return;
    }
    if (--layout->allowance < 0)
      return;
  }
}

static void place_blocks(Layout *layout, const Process *process) {
  g_autoptr(GArray) block = g_array_new(FALSE, FALSE, sizeof(Extent));
  for (guint s = 0; s < process->written->len; s++) {
    WrittenSpan span = g_array_index(process->written, WrittenSpan, s);
    for (size_t start = 0, end = 1; start < span.count; start = end++) {
      for (; end < span.count && !span.entries[end].is_first; end++)
        count_visit(layout);
      if (span.entries[start].is_first) {
        place(layout, block);
        g_array_set_size(block, 0);
      }
      Extent extent = {span.entries + start, end - start, 0};
      g_array_append_val(block, extent);
    }
  }
  place(layout, block);
}

static size_t position_of(const Extent *extent, size_t entry) {
  return extent->shift + extent->entries[entry].offset;
}

static int by_position(gconstpointer a, gconstpointer b) {
  size_t x = position_of(a, 0);
  size_t y = position_of(b, 0);
  return (x > y) - (x < y);
}

static void add_file(Layout *layout, const char *path) {
  g_autoptr(GBytes) bytes = observation_file(layout->run, path);
  if (!bytes || !is_binary(span_of(bytes)))
    return;
  File *file = g_new(File, 1);
  *file = (File){g_bytes_ref(bytes), span_of(bytes), g_array_new(FALSE, FALSE, sizeof(Extent)), 0};
  layout->allowance += SEARCH_PASSES * (gint64)file->content.size;
  g_ptr_array_add(layout->files, file);
  g_hash_table_insert(layout->by_path, (gpointer)path, file);
}

Layout *layout_new(const Observation *run) {
  Layout *layout = g_new(Layout, 1);
  *layout = (Layout){.by_path = g_hash_table_new(g_str_hash, g_str_equal),
                     .files = g_ptr_array_new_with_free_func(file_free),
                     .allowance = SEARCH_ALLOWANCE,
                     .run = run};
  for (guint i = 0; i < run->files->len; i++)
    add_file(layout, run->files->pdata[i]);
  for (guint i = 0; i < run->processes->len && layout->files->len; i++)
    place_blocks(layout, run->processes->pdata[i]);
  for (guint i = 0; i < layout->files->len; i++) {
    File *file = layout->files->pdata[i];
    g_array_sort(file->extents, by_position);
    release_pages(file->bytes);
  }
  observation_release_pages(run);
  return layout;
}

LayoutCursor layout_of_file(const Layout *layout, const char *path, size_t size) {
  const File *file = g_hash_table_lookup(layout->by_path, path);
  bool fits = file && file->extents->len && file->content.size == size;
  return (LayoutCursor){.extents = fits ? file->extents : NULL};
}

const BmoaWritten *layout_seek(LayoutCursor *cursor, size_t *position) {
  for (; cursor->extents && cursor->extent < cursor->extents->len; cursor->extent++) {
    const Extent *extent = &g_array_index(cursor->extents, Extent, cursor->extent);
    for (; cursor->entry < extent->count; cursor->entry++) {
      if (position_of(extent, cursor->entry) >= *position) {
        *position = position_of(extent, cursor->entry);
        return &extent->entries[cursor->entry];
      }
    }
    cursor->entry = 0;
  }
  return NULL;
}
