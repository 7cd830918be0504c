/* The findings of a study, for a terminal. */
#include "matrix/findings.h"
#include "matrix/grid.h"

enum { LINES_FOR_A_CONFIGURATION = 10, LINES_OF_A_LIST = 10, WIDEST_BAR = 40 };

static void heading(FILE *stream, const char *title, const char *in_paper) {
  styled(stream, STYLE_BOLD, "\n%s", title);
  styled(stream, STYLE_FAINT, "%s\n", in_paper);
}

/* Both take keys that are separated by spaces. */
static void add_texts(Grid *grid, const json_t *row, const char *keys) {
  g_auto(GStrv) split = g_strsplit(keys, " ", -1);
  for (char **key = split; *key; key++) {
    const char *text = json_get_text(row, *key);
    grid_add(grid, strcmp(*key, "outcome") == 0 ? style_of_outcome(text) : STYLE_PLAIN, "%s",
             text ? text : "-");
  }
}

static void add_counts(Grid *grid, const json_t *row, const char *keys) {
  g_auto(GStrv) split = g_strsplit(keys, " ", -1);
  for (char **key = split; *key; key++)
    grid_add(grid, STYLE_PLAIN, "%d", json_get_int(row, *key));
}

static void add_distance(Grid *grid, const json_t *row) {
  const char *mismatch = json_get_text(row, "mismatch");
  const json_t *ulps = json_object_get(row, "ulps");
  if (mismatch)
    grid_add(grid, STYLE_BAD, "%s", mismatch);
  else
    grid_add(grid, STYLE_PLAIN, "%.3g", json_number_value(json_object_get(row, "absolute")));
  if (json_is_number(ulps))
    grid_add(grid, STYLE_PLAIN, "%.*g", json_number_value(ulps) < 1e6 ? 6 : 3,
             json_number_value(ulps));
  else
    grid_add(grid, STYLE_PLAIN, "-");
}

static void print_scope(FILE *stream, const json_t *findings) {
  g_autofree char *compilers = list_in_words(json_object_get(findings, "compilers"), "name", 8);
  styled(stream, STYLE_BOLD, "%s on %s, in %s\n", compilers, json_get_text(findings, "target"),
         json_get_text(findings, "type"));
  fprintf(stream, "%d instances, %d binaries, %d executions, %d cross-compiler pairs\n",
          json_get_int(findings, "instances"), json_get_int(findings, "binaries"),
          json_get_int(findings, "executions"), json_get_int(findings, "cross_compiler_pairs"));
  if (!json_is_object(json_object_get(findings, "shadow_compiler")))
    styled(stream, STYLE_DOUBT,
           "Outcomes are unknown: the references need " BMOA_CLANG ", which takes the plugin.\n");
}

static void print_classes(FILE *stream, const json_t *classes) {
  static const struct {
    const char *key, *title, *question;
  } lines[] = {{"numerical-reference", NULL, "how accurate is it, by each reference?"},
               {"strict-fp", NULL, "do the bits differ from strict's?"},
               {"mechanism-local", NULL, "which mechanism does its pair support?"},
               {"reproducibility", NULL, "do repeated runs agree?"},
               {"across-compiler", NULL, "do the compilers agree?"},
               {"total", NULL, ""},
               {"unresolved", "of these, unresolved", "ambiguous or unknown at flag level"}};
  heading(stream, "Records by baseline", " (Table 4)");
  g_autoptr(Grid) grid = grid_new("lrl");
  for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
    grid_add(grid, STYLE_PLAIN, "%s", lines[i].title ? lines[i].title : lines[i].key);
    add_counts(grid, classes, lines[i].key);
    grid_add(grid, STYLE_FAINT, "%s", lines[i].question);
  }
  grid_print(grid, stream);
}

#define TALLY_TITLES "|rows|nonzero|improve|degrade|neutral|unknown"
#define TALLY_KEYS "rows nonzero improvement degradation neutral unknown"

static void print_ablations(FILE *stream, const json_t *ablations) {
  heading(stream, "Ablations", " (Table 5)");
  g_autoptr(Grid) grid = grid_new("lrrrrrr");
  grid_add_titles(grid, TALLY_TITLES);
  grid_add(grid, STYLE_PLAIN, "raw");
  add_counts(grid, json_object_get(ablations, "raw"), TALLY_KEYS);
  grid_add(grid, STYLE_PLAIN, "distinct combinations");
  add_counts(grid, json_object_get(ablations, "distinct"), TALLY_KEYS);
  grid_print(grid, stream);
}

static char *bar_of(const json_t *configuration, int longest) {
  static const struct {
    const char *key;
    char mark;
  } parts[] = {
      {"improvement", '+'}, {"degradation", '-'}, {"neutral", '='}, {"unknown", '?'}, {NULL, '.'}};
  GString *bar = g_string_new(NULL);
  int so_far = 0;
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
    so_far = parts[i].key ? so_far + json_get_int(configuration, parts[i].key)
                          : json_get_int(configuration, "rows");
    while ((int)bar->len * longest < so_far * MIN(longest, WIDEST_BAR))
      g_string_append_c(bar, parts[i].mark);
  }
  return g_string_free(bar, FALSE);
}

static void print_bars(FILE *stream, const json_t *configurations) {
  heading(stream, "Outcomes by configuration", " (Figure 2a)");
  int longest = 0;
  for (size_t i = 0; i < json_array_size(configurations); i++)
    longest = MAX(longest, json_get_int(json_array_get(configurations, i), "rows"));
  g_autoptr(Grid) grid = grid_new("lrrrrrrl");
  grid_add_titles(grid, TALLY_TITLES "|+ better  - worse  . same bits");
  for (size_t i = 0; i < json_array_size(configurations); i++) {
    const json_t *configuration = json_array_get(configurations, i);
    const char *empty = json_get_text(configuration, "empty");
    g_autofree char *bar = bar_of(configuration, longest);
    add_texts(grid, configuration, "configuration");
    if (empty)
      grid_add_titles(grid, "|||||");
    else
      add_counts(grid, configuration, TALLY_KEYS);
    grid_add(grid, empty ? STYLE_DOUBT : STYLE_PLAIN, "%s%s", empty ? "empty: " : "",
             empty ? empty : bar);
  }
  grid_print(grid, stream);
}

static void print_heat_map(FILE *stream, const json_t *configurations) {
  heading(stream, "Deviations by input family", " (Figure 2b)");
  json_t *inputs = json_object_get(json_array_get(configurations, 0), "by_input");
  g_autofree char *alignment = g_strnfill(json_object_size(inputs) + 1, 'r');
  alignment[0] = 'l';
  g_autoptr(Grid) grid = grid_new(alignment);
  const char *input = NULL;
  json_t *count = NULL;
  grid_add(grid, STYLE_PLAIN, "%s", "");
  json_object_foreach (inputs, input, count)
    grid_add_titles(grid, input);
  for (size_t i = 0; i < json_array_size(configurations); i++) {
    const json_t *configuration = json_array_get(configurations, i);
    if (json_get_text(configuration, "empty"))
      continue;
    add_texts(grid, configuration, "configuration");
    json_object_foreach (json_object_get(configuration, "by_input"), input, count)
      grid_add(grid, json_integer_value(count) ? STYLE_BOLD : STYLE_FAINT, "%d",
               (int)json_integer_value(count));
  }
  grid_print(grid, stream);
}

static void add_deviation(Grid *grid, const json_t *row, size_t all_compilers) {
  const char *causes = NULL;
  json_t *compilers = NULL;
  bool is_first = true;
  json_object_foreach (json_object_get(row, "finer_causes"), causes, compilers) {
    if (is_first) {
      add_texts(grid, row, "kernel case outcome");
      add_distance(grid, row);
      add_texts(grid, row, "mechanism");
    } else {
      grid_add_titles(grid, "|||||");
    }
    g_autofree char *some = list_in_words(compilers, NULL, 3);
    grid_add(grid, STYLE_PLAIN, "%s", causes);
    grid_add(grid, STYLE_FAINT, "%s", json_array_size(compilers) < all_compilers ? some : "");
    is_first = false;
  }
}

static void print_rest(FILE *stream, const json_t *rows, size_t shown, const char *table) {
  if (json_array_size(rows) > shown)
    styled(stream, STYLE_FAINT, "  and %zu more in tables/%s.csv\n", json_array_size(rows) - shown,
           table);
}

static void print_deviations(FILE *stream, const json_t *configuration, size_t compilers) {
  const json_t *rows = json_object_get(configuration, "deviations");
  if (json_array_size(rows) == 0)
    return;
  g_autofree char *title = g_strdup_printf("Deviations under %s, largest first",
                                           json_get_text(configuration, "configuration"));
  heading(stream, title, " (Table 6)");
  g_autoptr(Grid) grid = grid_new("lllrrlll");
  grid_add_titles(grid, "kernel|input.seed|outcome|absolute|ulps|by flags|by the plugin|");
  for (size_t i = 0; i < MIN(json_array_size(rows), LINES_FOR_A_CONFIGURATION); i++)
    add_deviation(grid, json_array_get(rows, i), compilers);
  grid_print(grid, stream);
  print_rest(stream, rows, LINES_FOR_A_CONFIGURATION, "combinations");
}

static void print_checks(FILE *stream, const json_t *findings) {
  const json_t *checks = json_object_get(findings, "checks");
  const json_t *wide = json_object_get(checks, "wide");
  const json_t *stable = json_object_get(checks, "stable");
  int files = json_get_int(checks, "assembly_files");
  int with_stable = json_get_int(stable, "instances");
  const struct {
    const char *title;
    int count, of;
  } lines[] = {
      {"wide agrees with MPFR on the outcome", json_get_int(wide, "agree"),
       json_get_int(wide, "instances")},
      {"the stable algorithm disagrees with MPFR", with_stable - json_get_int(stable, "agree"),
       with_stable},
      {"the stable algorithm reverses the verdict", json_get_int(stable, "reversed"), with_stable},
      {"repeated runs vary", json_get_int(checks, "varying_instances"),
       json_get_int(findings, "instances")},
      {"compilers differ", json_get_int(checks, "cross_compiler_deviations"),
       json_get_int(findings, "cross_compiler_pairs")},
      {"assembly has FMA", json_get_int(checks, "with_fma"), files},
      {"assembly has vector arithmetic", json_get_int(checks, "with_vector"), files},
      {"assembly has reciprocal estimates", json_get_int(checks, "with_reciprocal_estimate"),
       files}};
  heading(stream, "Checks", " (Table 7)");
  g_autoptr(Grid) grid = grid_new("lr");
  for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
    if (lines[i].of == 0)
      continue;
    grid_add(grid, STYLE_PLAIN, "%s", lines[i].title);
    grid_add(grid, STYLE_PLAIN, "%d/%d", lines[i].count, lines[i].of);
  }
  grid_print(grid, stream);
}

static void print_list(FILE *stream, const char *title, const json_t *rows, const char *keys,
                       const char *titles, const char *table) {
  if (json_array_size(rows) == 0)
    return;
  heading(stream, title, "");
  g_auto(GStrv) columns = g_strsplit(keys, " ", -1);
  g_autofree char *alignment = g_strnfill(g_strv_length(columns), 'l');
  g_autoptr(Grid) grid = grid_new(alignment);
  grid_add_titles(grid, titles);
  for (size_t i = 0; i < MIN(json_array_size(rows), LINES_OF_A_LIST); i++)
    add_texts(grid, json_array_get(rows, i), keys);
  grid_print(grid, stream);
  print_rest(stream, rows, LINES_OF_A_LIST, table);
}

void findings_print(FILE *stream, const json_t *findings, const char *directory) {
  const json_t *configurations = json_object_get(findings, "configurations");
  print_scope(stream, findings);
  print_classes(stream, json_object_get(findings, "record_classes"));
  if (json_array_size(configurations)) {
    print_ablations(stream, json_object_get(findings, "ablations"));
    print_bars(stream, configurations);
    print_heat_map(stream, configurations);
  }
  for (size_t i = 0; i < json_array_size(configurations); i++)
    print_deviations(stream, json_array_get(configurations, i),
                     json_array_size(json_object_get(findings, "compilers")));
  print_checks(stream, findings);
  print_list(stream, "Differences between compilers",
             json_object_get(findings, "cross_compiler_differences"),
             "kernel case configuration base_compiler base compiler value outcome",
             "kernel|input.seed|configuration|from||to||outcome", "cross-compiler");
  print_list(stream, "Results that vary between runs; their cases get no other records",
             json_object_get(findings, "unstable"),
             "kernel case configuration compiler first second",
             "kernel|input.seed|configuration|compiler|one run|another", "reproducibility");
  styled(stream, STYLE_FAINT, "\nRecords, tables and evidence are in %s\n", directory);
}
