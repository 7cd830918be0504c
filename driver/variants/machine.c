#include "variants/machine.h"

#include "support/files.h"
#include "support/process.h"

/* Each pattern matches the start of "mnemonic\toperands": x86-64 first, then AArch64. */
static const char *const patterns[MARK_KINDS] = {
    [MARK_FMA] = "v4?f[cn]?m(add|sub)|"
                 "b?f[cn]?m(add?|sub|sb|l[as](l[2bt]?)?)\\t",
    [MARK_VECTOR] =
        "v?(h?add|h?sub|addsub|mul|div|sqrt|min|max|dp|rcp|rsqrt|4?f[cn]?m(add|sub))\\w*p[sdh]\\t|"
        "f(add[apv]?|subr?|abd|mulx?|divr?|sqrt|min\\w*|max\\w*|[cn]?m(ad|sb|l[as]\\w*)|"
        "r(ecp|sqrt)[es])\\t.*\\b[vz]\\d+\\.\\d*[hsd]\\b(?!\\[)",
    [MARK_ESTIMATE] = "v?(rcp|rsqrt)(14|28)?[sp][sdh]\\t|"
                      "fr(ecp|sqrt)e\\t",
    [MARK_DIVISION] = "v?div[sp][sdh]\\t|"
                      "fi?div",
};

typedef struct {
  GRegex *patterns[MARK_KINDS];
  GArray *functions;
  guint first_name;  /* of the function being read */
  bool has_code;     /* false between the labels of aliases */
  GHashTable *sites; /* receives site_key of each instruction that has a line; or NULL */
  const char *file;
  long line;
} Reader;

/* Without folders, which a line table and the plugin may spell differently. */
static char *site_key(const char *mark, const char *file, long line) {
  g_autofree char *name = g_path_get_basename(file);
  g_autofree char *text = g_utf8_make_valid(name, -1);
  return g_strdup_printf("%s %s:%ld", mark, text, line);
}

static void read_label(Reader *reader, const char *label) {
  /* AArch64 marks code and data with symbols of its own. */
  if (label[0] == '$' && (label[1] == 'x' || label[1] == 'd') && (!label[2] || label[2] == '.'))
    return;
  MachineFunction function = {g_utf8_make_valid(label, -1),
                              .is_alias = reader->functions->len && !reader->has_code};
  if (!function.is_alias)
    reader->first_name = reader->functions->len;
  g_array_append_val(reader->functions, function);
  reader->has_code = false;
  reader->file = NULL;
}

static void read_location(Reader *reader, char *text) {
  char *colon = strrchr(text, ':');
  if (!colon || !g_ascii_isdigit(colon[1]))
    return;
  *colon = '\0';
  reader->file = text;
  reader->line = strtol(colon + 1, NULL, 10);
}

/* After a comparison, x86's parity flag and AArch64's overflow flag tell of a NaN. */
static bool tests_for_nan(const char *text) {
  static const char *const starts[] = {"jp\t",  "jnp\t",  "setp\t", "setnp\t",
                                       "cmovp", "cmovnp", "b.vs",   "b.vc"};
  for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
    if (g_str_has_prefix(text, starts[i]))
      return true;
  return g_str_has_suffix(text, ", vs") || g_str_has_suffix(text, ", vc");
}

static void read_instruction(Reader *reader, char *text) {
  reader->has_code = true;
  if (tests_for_nan(text))
    text[strcspn(text, "\t")] = '\0';
  else if (!strstr(text, "mm") && text[0] != 'f' && !g_str_has_prefix(text, "bf"))
    return;
  MachineCounts counts =
      g_array_index(reader->functions, MachineFunction, reader->first_name).counts;
  for (Mark mark = 0; mark < MARK_KINDS; mark++) {
    if (!patterns[mark] || !g_regex_match(reader->patterns[mark], text, 0, NULL))
      continue;
    counts.marks[mark]++;
    if (reader->sites && reader->file)
      g_hash_table_add(reader->sites, site_key(mark_names[mark], reader->file, reader->line));
  }
  text[strcspn(text, "(#[")] = '\0'; /* addresses move for other reasons */
  counts.marks[MARK_ARITHMETIC] = 33 * counts.marks[MARK_ARITHMETIC] + g_str_hash(text);
  for (guint i = reader->first_name; i < reader->functions->len; i++)
    g_array_index(reader->functions, MachineFunction, i).counts = counts;
}

static void read_line(Reader *reader, char *line) {
  if (line[0] == '<' && g_str_has_suffix(line, ">:")) {
    line[strlen(line) - 2] = '\0';
    read_label(reader, line + 1);
  } else if (line[0] == ';' && line[1] == ' ') {
    read_location(reader, line + 2);
  } else if (reader->functions->len && g_ascii_isspace(line[0])) {
    read_instruction(reader, line + strspn(line, " \t"));
  }
}

static void function_clear(gpointer function) {
  g_free(((MachineFunction *)function)->symbol);
}

static GArray *functions_new(void) {
  GArray *functions = g_array_new(FALSE, FALSE, sizeof(MachineFunction));
  g_array_set_clear_func(functions, function_clear);
  return functions;
}

/* Takes `disassembly`, which may be NULL. */
static GArray *read_all(char *disassembly, GHashTable *sites) {
  g_autofree char *text = disassembly;
  if (!text)
    return NULL;
  Reader reader = {.functions = functions_new(), .sites = sites};
  for (Mark mark = 0; mark < MARK_KINDS; mark++)
    reader.patterns[mark] =
        g_regex_new(patterns[mark] ? patterns[mark] : "", G_REGEX_ANCHORED | G_REGEX_RAW, 0, NULL);
  char *rest = NULL;
  for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
    read_line(&reader, line);
  for (Mark mark = 0; mark < MARK_KINDS; mark++)
    g_regex_unref(reader.patterns[mark]);
  return reader.functions;
}

static char *disassemble(const char *object, bool with_lines, GError **error) {
  g_autofree char *path = g_canonicalize_filename(object, NULL);
  char *argv[] = {BMOA_OBJDUMP,
                  "--disassemble",
                  "--no-show-raw-insn",
                  "--no-leading-addr",
                  "--show-all-symbols",
                  path,
                  with_lines ? "--line-numbers" : NULL,
                  NULL};
  g_autofree char *text = NULL;
  return run_tool(argv, NULL, &text, NULL, error) ? g_steal_pointer(&text) : NULL;
}

char *machine_listing(const char *object, GError **error) {
  g_autofree char *text = disassemble(object, false, error);
  return g_strdup(text ? strstr(text, "file format ") : NULL);
}

GArray *machine_functions_of_listing(const char *listing) {
  return read_all(g_strdup(listing), NULL);
}

typedef struct {
  Store *store;
  const char *path, *digest;
} Subject;

#define STORED "functions.json"

static bool store_functions(const char *folder, void *data, GError **error) {
  g_autoptr(GArray) functions = read_all(disassemble(((Subject *)data)->path, false, error), NULL);
  g_autoptr(json_t) list = json_array();
  FOR_EACH (const MachineFunction, function, functions)
    json_array_append_new(list, json_pack("[sbo]", function->symbol, function->is_alias,
                                          machine_counts_to_json(function->counts)));
  g_autofree char *path = g_build_filename(folder, STORED, NULL);
  return functions && write_json(path, list, error);
}

static void *load_functions(void *data, GError **error) {
  const Subject *subject = data;
  char *key[] = {STORED, (char *)subject->digest, NULL};
  g_autofree char *folder =
      store_folder(subject->store, "machine", key, store_functions, data, error);
  g_autofree char *path = folder ? g_build_filename(folder, STORED, NULL) : NULL;
  g_autoptr(json_t) list = path ? read_json(path, error) : NULL;
  GArray *functions = list ? functions_new() : NULL;
  for (size_t i = 0; i < json_array_size(list); i++) {
    const json_t *entry = json_array_get(list, i);
    MachineFunction function = {g_strdup(json_string_value(json_array_get(entry, 0))),
                                .is_alias = json_is_true(json_array_get(entry, 1))};
    for (Mark mark = 0; mark < MARK_KINDS; mark++)
      function.counts.marks[mark] =
          (guint32)json_get_int(json_array_get(entry, 2), mark_names[mark]);
    g_array_append_val(functions, function);
  }
  return functions;
}

const GArray *machine_functions(Store *store, const char *path, const char *digest,
                                GError **error) {
  g_autofree char *key = g_strconcat("machine ", digest, NULL);
  return store_remember(store, key, load_functions, &(Subject){store, path, digest},
                        (GDestroyNotify)g_array_unref, error);
}

void machine_add(MachineCounts *sum, const MachineFunction *function) {
  for (Mark mark = 0; mark < MARK_KINDS && !function->is_alias; mark++)
    sum->marks[mark] += function->counts.marks[mark];
}

json_t *machine_counts_to_json(MachineCounts counts) {
  json_t *json = json_object();
  for (Mark mark = 0; mark < MARK_KINDS; mark++)
    json_object_set_new(json, mark_names[mark], json_integer(counts.marks[mark]));
  return json;
}

json_t *machine_totals_of_listing(const char *listing) {
  g_autoptr(GArray) functions = machine_functions_of_listing(listing);
  MachineCounts total = {0};
  FOR_EACH (const MachineFunction, function, functions)
    machine_add(&total, function);
  return machine_counts_to_json(total);
}

static GHashTable *sites_in(const char *object, GError **error) {
  g_autoptr(GHashTable) sites = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GArray) functions = read_all(disassemble(object, true, error), sites);
  return functions ? g_steal_pointer(&sites) : NULL;
}

bool machine_confirm_trail(json_t *trail, const char *object, GError **error) {
  g_autoptr(GHashTable) sites = NULL;
  for (size_t i = json_array_size(trail); i-- > 0;) {
    json_t *step = json_array_get(trail, i);
    const char *mark = json_get_text(step, "confirmation");
    if (!mark)
      continue;
    if (!sites)
      sites = object ? sites_in(object, error) : g_hash_table_new(NULL, NULL);
    if (!sites)
      return false;
    g_autofree char *key = site_key(mark, json_get_text(step, "file"), json_get_int(step, "line"));
    if (g_hash_table_contains(sites, key))
      json_object_del(step, "confirmation");
    else
      json_array_remove(trail, i);
  }
  return true;
}
