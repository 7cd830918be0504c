/* Sums up what shadowed processes say about themselves (see BMOA_SHADOW_REPORT_PREFIX). */
#include "compare/observed.h"

static json_int_t number_in(const char *text) {
  gint64 number = g_ascii_strtoll(text, NULL, 10);
  return CLAMP(number, 0, G_MAXINT64 / 2);
}

static void add_unhandled(json_t *by_place, char *const *fields) {
  g_autofree char *place = g_strjoinv("\t", (char **)fields + 2);
  json_t *entry = json_object_get(by_place, place);
  if (!entry) {
    entry = json_pack("{s:o,s:I,s:o,s:I}", "operation", json_text(fields[2]), "count",
                      (json_int_t)0, "file", json_text(fields[3]), "line", number_in(fields[4]));
    json_object_set_new_nocheck(by_place, place, entry);
  }
  json_t *count = json_object_get(entry, "count");
  json_integer_set(count, MIN(json_integer_value(count), G_MAXINT64 / 2) + number_in(fields[1]));
}

static void add_report(const char *text, json_t *unhandled, json_t **diverged, unsigned *notes) {
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  for (char **line = lines; *line; line++) {
    g_auto(GStrv) fields = g_strsplit(*line, "\t", -1);
    guint count = g_strv_length(fields);
    if (count == 5 && g_str_equal(fields[0], "unhandled"))
      add_unhandled(unhandled, fields);
    else if (count == 2 && g_str_equal(fields[0], "notes"))
      *notes |= (guint8)number_in(fields[1]);
    else if (count == 4 && g_str_equal(fields[0], "diverged") && !*diverged)
      *diverged = json_pack("{s:o,s:o,s:I}", "function", json_text(fields[1]), "file",
                            json_text(fields[2]), "line", number_in(fields[3]));
  }
}

json_t *shadow_reports_read(const char *folder, const GPtrArray *names, unsigned *notes) {
  g_autoptr(json_t) by_place = json_object();
  json_t *diverged = NULL;
  for (guint i = 0; i < names->len; i++) {
    g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
    g_autofree char *text = NULL;
    if (g_str_has_prefix(names->pdata[i], BMOA_SHADOW_REPORT_PREFIX) &&
        g_file_get_contents(path, &text, NULL, NULL))
      add_report(text, by_place, &diverged, notes);
  }
  *notes |= diverged ? NOTE_DIVERGED : 0;
  json_t *unhandled = json_array();
  const char *place;
  json_t *entry;
  json_object_foreach (by_place, place, entry)
    json_array_append(unhandled, entry);
  return json_pack("{s:o,s:o?}", "unhandled", unhandled, "diverged", diverged);
}

unsigned observation_notes(const Observation *observation) {
  return observation->notes;
}
