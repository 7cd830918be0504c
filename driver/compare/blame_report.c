#include "compare/blame_report.h"

#include "compare/observed.h"

static void place_free(gpointer data) {
  BlamedPlace *place = data;
  if (!place)
    return;
  g_free(place->function);
  g_free(place->file);
  g_free(place->inside);
  g_free(place);
}

static guint64 number_in(const char *text) {
  return g_ascii_strtoull(text, NULL, 10);
}

static void add_place(BlameReport *report, char *const *fields) {
  gpointer number = GUINT_TO_POINTER((guint)number_in(fields[1]));
  int line = (int)MIN(number_in(fields[4]), G_MAXINT);
  BlamedPlace *known = NULL;
  if (!g_hash_table_lookup_extended(report->places, number, NULL, (gpointer *)&known)) {
    BlamedPlace place = {g_strdup(fields[2]), g_strdup(fields[3]), line, g_strdup(fields[5])};
    g_hash_table_insert(report->places, number, g_memdup2(&place, sizeof place));
  } else if (known && (known->line != line || !g_str_equal(known->file, fields[3]))) {
    g_hash_table_insert(report->places, number, NULL);
  }
}

static void add_lines(BlameReport *report, const char *text) {
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  for (char **line = lines; *line; line++) {
    g_auto(GStrv) fields = g_strsplit(*line, "\t", -1);
    guint count = g_strv_length(fields);
    if (count == 6 && g_str_equal(fields[0], "place"))
      add_place(report, fields);
    if (count == 4 && g_str_equal(fields[0], "fragile")) {
      FragileDecision decision = {
          (guint32)number_in(fields[1]), {number_in(fields[2])}, number_in(fields[3]) != 0};
      g_array_append_val(report->fragile, decision);
    }
  }
}

/* The files are named by process ids, so their order must not matter. */
static int by_key_and_blame(gconstpointer a, gconstpointer b) {
  const FragileDecision *x = a;
  const FragileDecision *y = b;
  if (x->key != y->key)
    return x->key < y->key ? -1 : 1;
  return (x->blame.word < y->blame.word) - (x->blame.word > y->blame.word);
}

static void keep_one_of_each(GArray *decisions) {
  g_array_sort(decisions, by_key_and_blame);
  FragileDecision *all = (FragileDecision *)decisions->data;
  guint kept = 0;
  for (guint i = 0; i < decisions->len; i++)
    if (!kept || all[i].key != all[kept - 1].key)
      all[kept++] = all[i];
  g_array_set_size(decisions, kept);
}

BlameReport *blame_report_read(const Observation *run) {
  BlameReport *report = g_new(BlameReport, 1);
  report->places = g_hash_table_new_full(NULL, NULL, NULL, place_free);
  report->fragile = g_array_new(FALSE, FALSE, sizeof(FragileDecision));
  g_autofree char *folder = g_build_filename(run->directory, "values", NULL);
  g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
  for (const char *name; files && (name = g_dir_read_name(files));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    if (g_str_has_prefix(name, BMOA_BLAME_REPORT_PREFIX) &&
        g_file_get_contents(path, &text, NULL, NULL))
      add_lines(report, text);
  }
  keep_one_of_each(report->fragile);
  return report;
}

void blame_report_free(BlameReport *report) {
  g_hash_table_unref(report->places);
  g_array_unref(report->fragile);
  g_free(report);
}
