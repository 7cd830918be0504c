#include "reports/html.h"

#include "reports/headline.h"
#include "reports/terminal.h"
#include "support/causes.h"
#include "support/files.h"
#include "support/install.h"
#include "support/mechanisms.h"

#include <gio/gio.h>

/* Records are so repetitive that more effort gains little. */
enum { COMPRESSION_LEVEL = 3 };

/* The records of outputs mostly repeat parts of the one before. The script puts those back. */
static json_t *without_repeats(json_t *record, const json_t *previous) {
  json_t *rest = json_copy(record);
  for (const char *const *key = (const char *[]){"numerics", "evidence", NULL}; *key; key++)
    if (json_equal(json_object_get(record, *key), json_object_get(previous, *key)))
      json_object_set_new(rest, *key, json_null());
  return rest;
}

static char *real_path(const char *path) {
  char *real = realpath(path, NULL);
  return real ? real : g_canonicalize_filename(path, NULL);
}

static json_t *address_of_folder(const char *directory, const char *page_folder) {
  g_autofree char *to = real_path(directory);
  g_autofree char *from = real_path(page_folder);
  g_autofree char *relative = path_relative_to(to, from);
  g_autofree char *escaped = g_uri_escape_string(relative, "/", FALSE);
  return json_sprintf("%s/", *escaped ? escaped : ".");
}

static json_t *taken_text(char *text) {
  json_t *json = json_text(text);
  g_free(text);
  return json;
}

/* The phrases that the page shares with the terminal's explanation. */
static json_t *words_of(const Answer *answer) {
  const json_t *summary = answer->json;
  const json_t *culprits = json_object_get(summary, "culprits");
  json_t *sizes = json_array();
  for (size_t i = 0; i < json_array_size(culprits); i++) {
    const json_t *size = json_object_get(json_array_get(culprits, i), "size");
    json_array_append_new(sizes, taken_text(size ? size_in_words(size) : NULL));
  }
  json_t *causes = json_object();
  for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
    json_object_set_new(causes, cause_table[cause].name, json_string(cause_table[cause].meaning));
  return json_pack(
      "{so so so so ss s{ss ss} ss so so}", "causes", causes, "passes", answer_passes(answer),
      "divergences", answer_divergences(answer), "against",
      taken_text(terminal_baseline(answer->whole)), "base", baseline_word(summary), "sides",
      "baseline", terminal_side(answer->whole, "baseline"), "candidate",
      terminal_side(answer->whole, "candidate"), "fixed", what_returns(summary), "fixed_result",
      taken_text(terminal_result_of_fix(json_object_get(summary, "fix"))), "sizes", sizes);
}

/* All that the script gets but the records. */
static json_t *heading_of(const Answer *answer, const char *page_folder) {
  json_t *meanings = json_object();
  FOR_EACH_MECHANISM (mechanism, BMOA_ALL_MECHANISMS)
    json_object_set_new(meanings, mechanism_table[mechanism].name,
                        json_string(mechanism_table[mechanism].meaning));
  json_t *brief = json_copy(answer->json);
  for (const char *const *key = (const char *[]){"outputs", "tolerated", "findings", NULL}; *key;
       key++)
    json_object_del(brief, *key);
  return json_pack("{ss so so* so so so so}", "kind", answer_kind_names[answer->kind], "answer",
                   brief, "words", answer->kind == ANSWER_EXPLAIN ? words_of(answer) : NULL,
                   "notes", answer_notes(answer), "mechanisms", meanings, "process_wide",
                   mechanisms_to_json(mechanisms_of_stage(BMOA_STAGE_LINK)), "folder",
                   address_of_folder(answer->directory, page_folder));
}

/* Takes `value`. */
static bool write_line(GOutputStream *stream, json_t *value, GError **error) {
  g_autofree char *text = json_dumps(value, JSON_COMPACT);
  json_decref(value);
  return g_output_stream_printf(stream, NULL, NULL, error, "%s\n", text);
}

/* Lines of JSON, in gzip, in base64: small, and with no character that means anything in HTML. */
static char *packed_data(const Answer *answer, const char *page_folder, GError **error) {
  g_autoptr(GOutputStream) memory = g_memory_output_stream_new_resizable();
  g_autoptr(GZlibCompressor) gzip =
      g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, COMPRESSION_LEVEL);
  g_autoptr(GOutputStream) stream = g_converter_output_stream_new(memory, (GConverter *)gzip);
  bool written = write_line(stream, heading_of(answer, page_folder), error);
  const json_t *previous = NULL;
  for (size_t i = 0; written && i < json_array_size(answer->records); i++) {
    json_t *record = json_array_get(answer->records, i);
    written = write_line(stream, without_repeats(record, previous), error);
    previous = record;
  }
  if (!written || !g_output_stream_close(stream, NULL, error))
    return NULL;
  g_autoptr(GBytes) bytes = g_memory_output_stream_steal_as_bytes((GMemoryOutputStream *)memory);
  return g_base64_encode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static char *page_file(const char *name, GError **error) {
  g_autofree char *folder = install_path("share/bmoa/report");
  g_autofree char *path = g_build_filename(folder, name, NULL);
  char *text = NULL;
  if (!g_file_get_contents(path, &text, NULL, error))
    g_prefix_error(error, "this installation is incomplete: ");
  return text;
}

static char *slot_content(const char *name, const Answer *answer, const char *page_folder,
                          GError **error) {
  if (strcmp(name, "DATA") == 0)
    return packed_data(answer, page_folder, error);
  if (strcmp(name, "TEXT") != 0)
    return page_file(name, error);
  g_autofree char *text = answer_text(answer);
  return g_markup_escape_text(text, -1);
}

char *html_report(const Answer *answer, const char *page_folder, GError **error) {
  g_autofree char *template = page_file("page.html", error);
  if (!template)
    return NULL;
  /* Literal text and the names of slots take turns. What fills a slot is never searched again. */
  g_auto(GStrv) pieces = g_regex_split_simple("{{([\\w.]+)}}", template, 0, 0);
  g_autoptr(GString) page = g_string_new(NULL);
  for (size_t i = 0; pieces[i]; i++) {
    g_autofree char *text =
        i % 2 ? slot_content(pieces[i], answer, page_folder, error) : g_strdup(pieces[i]);
    if (!text)
      return NULL;
    g_string_append(page, text);
  }
  return g_string_free(g_steal_pointer(&page), FALSE);
}
