/* An integer that went into a string is an output only if that string was put out. A thread's name
 * or a key of a map is none. Whatever else the string may have reached is compared as it is. */
#include "compare/observed.h"
#include "compare/span.h"

enum { TELLING_SIZE = 2 };

/* The longest stretch that is copied as it is: of a printf format, or else a word of a label. */
static Span longest_literal(const char *text) {
  const char *ends = strchr(text, '%') ? "%\n" : " /";
  Span longest = {text, 0};
  while (*text) {
    size_t size = strcspn(text, ends);
    if (size > longest.size)
      longest = (Span){text, size};
    text += size;
    if (*text == '%')
      text += 1 + strspn(text + 1, "-+ #0123456789.*$'hlLqjzt");
    text += *text != '\0';
  }
  return longest;
}

static bool is_put_out(const Observation *observation, const char *words) {
  Span literal = longest_literal(words);
  bool found = false;
  for (guint i = 0; literal.size >= TELLING_SIZE && i < observation->files->len && !found; i++) {
    g_autoptr(GBytes) content = observation_file(observation, observation->files->pdata[i]);
    Span text = span_of(content);
    found = text.size && memmem(text.data, text.size, literal.data, literal.size);
  }
  return found;
}

void observation_drop_unused_strings(Observation *observation) {
  g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint p = 0; p < observation->processes->len; p++) {
    const GPtrArray *all = ((const Process *)observation->processes->pdata[p])->series;
    for (guint i = 0; i < all->len; i++) {
      Series *series = all->pdata[i];
      if (!series->site.into_string || !bmoa_is_integer(series->site.type))
        continue;
      const char *words = strchr(series->format, '%') ? series->format : series->label;
      if (!g_hash_table_contains(known, words))
        g_hash_table_insert(known, (char *)words, GINT_TO_POINTER(is_put_out(observation, words)));
      if (!g_hash_table_lookup(known, words)) {
        series->count = 0;
        g_array_set_size(series->chunks, 0);
      }
    }
  }
}
