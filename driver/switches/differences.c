#include "switches/differences.h"

/* The instructions of one source line. */
typedef struct {
  const Site *site;
  GPtrArray *mnemonics[2]; /* without the mechanism, and with it */
} LineCode;

static void line_code_free(gpointer data) {
  LineCode *code = data;
  g_ptr_array_unref(code->mnemonics[0]);
  g_ptr_array_unref(code->mnemonics[1]);
  g_free(code);
}

/* Such as "2 vaddsd, vmulsd". */
static const char *summary_of(GPtrArray *mnemonics) {
  g_ptr_array_sort(mnemonics, compare_texts);
  g_autoptr(GString) text = g_string_new(mnemonics->len ? NULL : "no instruction");
  for (guint i = 0, first = 0; i < mnemonics->len; i++) {
    if (i + 1 < mnemonics->len && mnemonics->pdata[i + 1] == mnemonics->pdata[i])
      continue;
    g_string_append(text, first ? ", " : "");
    if (i > first)
      g_string_append_printf(text, "%u ", i + 1 - first);
    g_string_append(text, mnemonics->pdata[i]);
    first = i + 1;
  }
  return g_intern_string(text->str);
}

static int count_of(const GPtrArray *mnemonics, const char *glob) {
  int count = 0;
  for (guint i = 0; i < mnemonics->len; i++)
    count += g_pattern_match_simple(glob, mnemonics->pdata[i]);
  return count;
}

static bool differ_in(const LineCode *code, const char *glob) {
  return !count_of(code->mnemonics[0], glob) != !count_of(code->mnemonics[1], glob);
}

static int gain_in(const LineCode *code, const char *glob) {
  return count_of(code->mnemonics[1], glob) - count_of(code->mnemonics[0], glob);
}

static bool differ_in_calls(const LineCode *code) {
  for (int with = 0; with <= 1; with++)
    for (guint i = 0; i < code->mnemonics[with]->len; i++)
      if (g_str_has_prefix(code->mnemonics[with]->pdata[i], "call ") &&
          differ_in(code, code->mnemonics[with]->pdata[i]))
        return true;
  return false;
}

GArray *differences_between(const Workpiece *piece, const Listing *before, const Listing *after,
                            bool with_calls) {
  g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(line_code_free);
  g_autoptr(GHashTable) by_place = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  const GArray *const lists[] = {before->sites, after->sites, before->calls, after->calls};
  for (size_t list = 0; list < (with_calls ? 4 : 2); list++) {
    FOR_EACH (const Site, site, lists[list]) {
      const Frame *frame = site_frame(site);
      if (!frame || (list < 2 && site_only_moves(site)))
        continue;
      char *key = g_strdup_printf("%s %d", frame_symbol(piece, frame), frame->place.line);
      LineCode *code = g_hash_table_lookup(by_place, key);
      if (!code) {
        code = g_memdup2(&(LineCode){site, {g_ptr_array_new(), g_ptr_array_new()}}, sizeof *code);
        g_ptr_array_add(lines, code);
      }
      g_hash_table_insert(by_place, key, code);
      g_ptr_array_add(code->mnemonics[list % 2], (gpointer)site->mnemonic);
    }
  }
  GArray *differences = g_array_new(FALSE, FALSE, sizeof(LineDifference));
  for (guint i = 0; i < lines->len; i++) {
    const LineCode *code = lines->pdata[i];
    LineDifference line = {code->site,
                           summary_of(code->mnemonics[0]),
                           summary_of(code->mnemonics[1]),
                           differ_in(code, "*rcp*") || differ_in(code, "*div*") ||
                               (gain_in(code, "*div*") < 0 && gain_in(code, "*mul*") > 0),
                           differ_in(code, "*sqrt*") || differ_in(code, "*rsqrt*") ||
                               differ_in_calls(code),
                           gain_in(code, "call *") < 0};
    if (line.before != line.after)
      g_array_append_val(differences, line);
  }
  return differences;
}
