#include "variants/graft.h"

#include "variants/excess.h"

void graft_add_flags(const Unit *unit, Grafts grafts, GStrvBuilder *flags) {
  bool is_gcc = unit->compiler->family == COMPILER_GCC;
  g_strv_builder_add_many(flags, "-ffunction-sections", "-fdata-sections", NULL);
  /* Or a function would rely on how another one was compiled. None of these changes a value. */
  if (is_gcc)
    g_strv_builder_add_many(flags, "-fno-ipa-ra", "-fno-ipa-stack-alignment", "-fno-ipa-icf",
                            "-fno-section-anchors", NULL);
  if (grafts == GRAFTS_APART)
    g_strv_builder_add(flags, "-fno-inline");
  /* On i386, a function that only its file can call takes numbers in the registers that it uses. */
  bool has_own_conventions = is_gcc && unit_is_for_i386(unit);
  if (has_own_conventions)
    g_strv_builder_add_many(flags, "-fkeep-static-functions", "-fkeep-inline-functions",
                            "-fno-partial-inlining", NULL);
  if (has_own_conventions || (is_gcc && grafts == GRAFTS_APART))
    g_strv_builder_add_many(flags, "-fno-ipa-cp", "-fno-ipa-sra", NULL);
}

/* A section is taken whole or not at all. A `.comm` or `.set` counts as one of its own. */
typedef struct {
  GStrv lines;
  const char **sections; /* for each line, interned */
  GHashTable *defined;   /* a label -> its section */
  GHashTable *globals;
  GHashTable *namesakes; /* a stem -> the labels that have it, sorted */
} Assembly;

static void assembly_clear(Assembly *assembly) {
  g_strfreev(assembly->lines);
  g_free((gpointer)assembly->sections);
  g_hash_table_unref(assembly->defined);
  g_hash_table_unref(assembly->globals);
  g_hash_table_unref(assembly->namesakes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Assembly, assembly_clear)

static size_t name_length(const char *text) {
  size_t length = 0;
  while (g_ascii_isalnum(text[length]) || (guchar)text[length] > SCHAR_MAX ||
         (text[length] && strchr(length ? "_.$" : "_.", text[length])))
    length++;
  return length;
}

static const char *intern_start(const char *text, size_t length) {
  g_autofree char *start = g_strndup(text, length);
  return g_intern_string(start);
}

/* The first operand of `line`, if it is one of `directives`, each of which stands between spaces.
 */
static const char *operand_of(const char *line, const char *directives) {
  line += strspn(line, " \t");
  size_t length = *line == '.' ? name_length(line) : 0;
  const char *found = length ? memmem(directives, strlen(directives), line, length) : NULL;
  while (found && found[length] != ' ')
    found = memmem(found + 1, strlen(found + 1), line, length);
  line += length + strspn(line + length, " \t");
  return found ? intern_start(line, strcspn(line, ", \t")) : NULL;
}

static const char *label_on(const char *line) {
  size_t length = name_length(line);
  return length && line[length] == ':' && !g_ascii_isdigit(*line) ? intern_start(line, length)
                                                                  : NULL;
}

/* GCC numbers what has no name of its own in the file, as in `count.2`. */
static const char *stem_of(const char *label) {
  const char *dot = strrchr(label, '.');
  return dot && g_ascii_isdigit(dot[1]) ? intern_start(label, dot - label + 1) : label;
}

static int by_number(gconstpointer a, gconstpointer b) {
  return strverscmp(*(char *const *)a, *(char *const *)b);
}

static void sort_namesakes(gpointer stem G_GNUC_UNUSED, gpointer labels,
                           gpointer data G_GNUC_UNUSED) {
  g_ptr_array_sort(labels, by_number);
}

static void define(Assembly *assembly, const char *label, const char *section) {
  if (!g_hash_table_insert(assembly->defined, (gpointer)label, (gpointer)section) ||
      g_str_has_prefix(label, ".L") || strstr(section, ".rodata") || strstr(section, ".rel.ro"))
    return;
  gpointer stem = (gpointer)stem_of(label);
  if (!g_hash_table_contains(assembly->namesakes, stem))
    g_hash_table_insert(assembly->namesakes, stem, g_ptr_array_new());
  g_ptr_array_add(g_hash_table_lookup(assembly->namesakes, stem), (gpointer)label);
}

static Assembly assembly_of(const char *text) {
  Assembly assembly = {g_strsplit(text, "\n", -1), NULL, g_hash_table_new(NULL, NULL),
                       g_hash_table_new(NULL, NULL),
                       g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref)};
  assembly.sections = g_new(const char *, g_strv_length(assembly.lines));
  const char *section = g_intern_static_string(".text");
  for (guint i = 0; assembly.lines[i]; i++) {
    const char *line = assembly.lines[i];
    const char *named = operand_of(line, " .section ");
    if (named || operand_of(line, " .text .data .bss "))
      section = named ? named : intern_start(line + 1, name_length(line + 1));
    const char *alone = operand_of(line, " .local .comm .largecomm .tls_common .set ");
    assembly.sections[i] = alone ? alone : section;
    const char *label = alone ? alone : label_on(line);
    const char *global = operand_of(line, " .globl .weak ");
    /* A common symbol is global, unless `.local` has come first. */
    if (!global && alone && !operand_of(line, " .local .set ") &&
        !g_hash_table_contains(assembly.defined, alone))
      global = alone;
    if (global)
      g_hash_table_add(assembly.globals, (gpointer)global);
    if (label)
      define(&assembly, label, assembly.sections[i]);
  }
  g_hash_table_foreach(assembly.namesakes, sort_namesakes, NULL);
  return assembly;
}

typedef struct {
  const Assembly *host;
  Assembly donor;
  unsigned number;
  GHashTable *taken;  /* its sections */
  GPtrArray *waiting; /* of those, the ones whose lines are still to be written */
} Taking;

/* The host's name for what the donor calls `label`, or NULL if the donor is to keep its own. */
static const char *in_host(const Taking *taking, const char *label) {
  if (g_hash_table_contains(taking->donor.globals, label))
    return g_hash_table_contains(taking->host->defined, label) ||
                   g_hash_table_lookup(taking->donor.defined, label) == label
               ? label
               : NULL;
  GPtrArray *own = g_hash_table_lookup(taking->donor.namesakes, stem_of(label));
  const GPtrArray *others = g_hash_table_lookup(taking->host->namesakes, stem_of(label));
  guint rank = 0;
  return own && others && own->len == others->len && g_ptr_array_find(own, label, &rank)
             ? others->pdata[rank]
             : NULL;
}

static void take(Taking *taking, const char *label) {
  gpointer section = g_hash_table_lookup(taking->donor.defined, label);
  if (g_hash_table_add(taking->taken, section))
    g_ptr_array_add(taking->waiting, section);
}

static void append_own(GString *text, const Taking *taking, const char *label) {
  g_string_append_printf(text, "%s.bmoa%u", label, taking->number);
}

static void append_operands(GString *text, Taking *taking, const char *at) {
  for (size_t length = 0; *at; at += MAX(length, 1)) {
    length = name_length(at);
    const char *name = length && !strchr("%@", at[-1]) ? intern_start(at, length) : NULL;
    if (!name || !g_hash_table_contains(taking->donor.defined, name)) {
      g_string_append_len(text, at, (gssize)MAX(length, 1));
      continue;
    }
    const char *shared = in_host(taking, name);
    if (shared)
      g_string_append(text, shared);
    else
      append_own(text, taking, name);
    if (!shared || !g_hash_table_contains(taking->host->defined, shared))
      take(taking, name);
  }
}

/* Outside of its group, which the link may drop for another unit's. */
static char *section_without_group(const char *line) {
  g_autoptr(GRegex) group = g_regex_new("(,\"\\w*)G(\\w*\",.*),[^,]+,comdat", G_REGEX_RAW, 0, NULL);
  return g_regex_replace(group, line, -1, 0, "\\1\\2", 0, NULL);
}

/* NULL for a line that a copy does without. */
static char *line_taken(Taking *taking, const char *line) {
  if (operand_of(line,
                 " .globl .weak .hidden .protected .internal .type .size .loc .file .symver "))
    return NULL;
  if (operand_of(line, " .section "))
    return section_without_group(line);
  if (operand_of(line, " .string .ascii .asciz .ident "))
    return g_strdup(line);
  GString *text = g_string_new(NULL);
  const char *label = label_on(line);
  size_t start = strspn(line, " \t");
  start += MAX(name_length(line + start), line[start] != 0);
  if (label)
    append_own(text, taking, label);
  else
    g_string_append_len(text, line, (gssize)start);
  append_operands(text, taking, line + start);
  return g_string_free(text, FALSE);
}

/* A section -> the indices of its lines. */
static GHashTable *lines_by_section(const Assembly *assembly) {
  GHashTable *lines = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
  for (guint i = 0; assembly->lines[i]; i++) {
    gpointer section = (gpointer)assembly->sections[i];
    if (!g_hash_table_contains(lines, section))
      g_hash_table_insert(lines, section, g_array_new(FALSE, FALSE, sizeof(guint)));
    g_array_append_val(g_hash_table_lookup(lines, section), i);
  }
  return lines;
}

/* Adds to `replaced` the host's labels that now stand for the donor's functions. */
static void append_donor(GString *text, Taking *taking, const GPtrArray *functions,
                         GHashTable *replaced) {
  for (guint i = 0; i < functions->len; i++) {
    const char *label = g_intern_string(functions->pdata[i]);
    const char *shared = in_host(taking, label);
    if (!shared || !g_hash_table_add(replaced, (gpointer)shared))
      continue;
    take(taking, label);
    g_string_append_printf(text, "\t.set %s, ", shared);
    append_own(text, taking, label);
    g_string_append_c(text, '\n');
  }
  g_autoptr(GHashTable) sections = lines_by_section(&taking->donor);
  guint count = g_strv_length(taking->donor.lines);
  g_autofree char **lines = g_new0(char *, count);
  for (guint s = 0; s < taking->waiting->len; s++)
    FOR_EACH (const guint, i, g_hash_table_lookup(sections, taking->waiting->pdata[s]))
      lines[*i] = line_taken(taking, taking->donor.lines[*i]);
  for (guint i = 0; i < count; i++) {
    if (lines[i])
      g_string_append_c(g_string_append(text, lines[i]), '\n');
    g_free(lines[i]);
  }
}

/* A replaced body stays, without its label, since the debug information refers to it. */
char *graft(const char *host_text, const GArray *donors) {
  g_auto(Assembly) host = assembly_of(host_text);
  g_autoptr(GHashTable) replaced = g_hash_table_new(NULL, NULL);
  g_autoptr(GString) taken = g_string_new(NULL);
  unsigned number = 0;
  FOR_EACH (const Donor, donor, donors) {
    g_autoptr(GHashTable) sections = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    Taking taking = {&host, assembly_of(donor->assembly), ++number, sections, waiting};
    append_donor(taken, &taking, donor->functions, replaced);
    assembly_clear(&taking.donor);
  }
  GString *text = g_string_new(NULL);
  for (char **line = host.lines; *line; line++)
    if (!g_hash_table_contains(replaced, label_on(*line)) &&
        !g_hash_table_contains(replaced, operand_of(*line, " .size ")))
      g_string_append_c(g_string_append(text, *line), '\n');
  return g_string_free(g_string_append(text, taken->str), FALSE);
}
