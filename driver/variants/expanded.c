#include "variants/expanded.h"

#include "support/files.h"

/* The lines from one line marker to the next. */
typedef struct {
  int first, count;
  const char *text;
} Stretch;

struct Expanded {
  char *text;
  GHashTable *stretches; /* an interned path -> an array of Stretch */
};

static void expanded_free(gpointer data) {
  Expanded *expanded = data;
  g_hash_table_unref(expanded->stretches);
  g_free(expanded->text);
  g_free(expanded);
}

static const char *next_line(const char *line) {
  const char *end = strchrnul(line, '\n');
  return *end ? end + 1 : end;
}

bool expanded_read_marker(const char *line, const char *directory, Place *place) {
  if (line[0] != '#' || line[1] != ' ' || !g_ascii_isdigit(line[2]))
    return false;
  char *rest = NULL;
  int number = (int)strtol(line + 2, &rest, 10);
  const char *close = memrchr(rest, '"', next_line(line) - rest);
  if (!close || close < rest + 2)
    return false;
  g_autofree char *escaped = g_strndup(rest + 2, close - rest - 2);
  g_autofree char *name = g_strcompress(escaped);
  g_autofree char *path = g_canonicalize_filename(name, directory);
  *place = (Place){g_intern_string(path), number};
  return true;
}

/* NULL unless `line` is a marker. */
static Stretch *start_stretch(Expanded *expanded, const char *directory, const char *line) {
  Place place;
  if (!expanded_read_marker(line, directory, &place))
    return NULL;
  Stretch stretch = {place.line, 0, next_line(line)};
  gpointer file = (gpointer)place.file;
  if (!g_hash_table_contains(expanded->stretches, file))
    g_hash_table_insert(expanded->stretches, file, g_array_new(FALSE, FALSE, sizeof(Stretch)));
  GArray *stretches = g_array_append_val(g_hash_table_lookup(expanded->stretches, file), stretch);
  return &g_array_index(stretches, Stretch, stretches->len - 1);
}

static void *load_expanded(void *data, GError **error) {
  const Object *object = data;
  Expanded expanded = {0};
  if (!g_file_get_contents(object->path, &expanded.text, NULL, error))
    return NULL;
  expanded.stretches = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
  Stretch *current = NULL;
  for (const char *line = expanded.text; *line; line = next_line(line)) {
    Stretch *started = start_stretch(&expanded, object->directory, line);
    current = started ? started : current;
    if (current && !started)
      current->count++;
  }
  return g_memdup2(&expanded, sizeof expanded);
}

static const Object *preprocess(Store *store, const Unit *unit, char *const *flags,
                                GError **error) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_addv(builder, (const char **)flags);
  g_strv_builder_add(builder, "-E");
  g_auto(GStrv) words = g_strv_builder_end(builder);
  return compile_source(store, unit, words, error);
}

const Expanded *expanded_of(Store *store, const Unit *unit, char *const *flags, GError **error) {
  const Object *object = preprocess(store, unit, flags, error);
  g_autofree char *key = object ? g_strconcat("expanded ", object->path, NULL) : NULL;
  return key ? store_remember(store, key, load_expanded, (Object *)object, expanded_free, error)
             : NULL;
}

char *expanded_text_of(Store *store, const Unit *unit, char *const *flags, GError **error) {
  const Object *object = preprocess(store, unit, flags, error);
  char *text = NULL;
  return object && g_file_get_contents(object->path, &text, NULL, error) ? text : NULL;
}

static bool is_word(char c) {
  return g_ascii_isalnum(c) || c == '_' || c == '~';
}

/* The brace of the body that follows a declarator, or NULL. Among a constructor's initializers,
 * other braces follow a name. */
static const char *body_after(const char *at) {
  bool initializes = false;
  char last = 0;
  for (int depth = 0; *at && depth >= 0 && (depth || *at != ';'); at++) {
    if (*at == '{' && !depth && !(initializes && (is_word(last) || last == '>')))
      return at;
    initializes |= !depth && *at == ':' && at[1] != ':' && at[-1] != ':';
    depth += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
    if (!g_ascii_isspace(*at))
      last = *at;
  }
  return NULL;
}

/* Goes back over `Outer<T>::` before a name. */
static const char *qualified_start(const char *line, const char *at) {
  while (at - line >= 2 && at[-1] == ':' && at[-2] == ':') {
    at -= 2;
    for (int depth = 0; at > line && (depth || at[-1] == '>' || is_word(at[-1])); at--)
      depth += (at[-1] == '>') - (at[-1] == '<');
  }
  return at;
}

static const char *name_on(const char *line, const char *name) {
  size_t length = g_str_has_prefix(name, "operator") && !is_word(name[strlen("operator")])
                      ? strlen("operator")
                      : strcspn(name, "<");
  const char *end = next_line(line);
  for (const char *at = line; length && (at = memmem(at, end - at, name, length)); at++)
    if ((at == line || !is_word(at[-1])) && !is_word(at[length]) && body_after(at))
      return qualified_start(line, at);
  return NULL;
}

/* A macro of a system header cuts a line into several stretches. */
static const char *definition_of(const Expanded *expanded, const FunctionFacts *function) {
  const GArray *stretches = g_hash_table_lookup(expanded->stretches, function->place.file);
  FOR_EACH (const Stretch, stretch, stretches) {
    int skipped = function->place.line - stretch->first;
    if (skipped < 0 || skipped >= stretch->count)
      continue;
    const char *line = stretch->text;
    while (skipped-- > 0)
      line = next_line(line);
    const char *name = name_on(line, function->name);
    if (name)
      return name;
  }
  return NULL;
}

bool expanded_defines(const Expanded *expanded, const FunctionFacts *function) {
  return definition_of(expanded, function) != NULL;
}

typedef struct {
  const char *at;
  const Annotation *annotation;
} Insertion;

static int by_position(gconstpointer a, gconstpointer b) {
  const char *x = ((const Insertion *)a)->at;
  const char *y = ((const Insertion *)b)->at;
  return (x > y) - (x < y);
}

char *expanded_annotate(const Expanded *expanded, const GArray *annotations) {
  g_autoptr(GArray) insertions = g_array_new(FALSE, FALSE, sizeof(Insertion));
  FOR_EACH (const Annotation, annotation, annotations) {
    const char *name = definition_of(expanded, annotation->function);
    const char *at = name && !annotation->attribute ? body_after(name) : name;
    if (at)
      g_array_append_vals(insertions, &(Insertion){at + !annotation->attribute, annotation}, 1);
  }
  g_array_sort(insertions, by_position);
  GString *text = g_string_new(NULL);
  const char *copied = expanded->text;
  FOR_EACH (const Insertion, insertion, insertions) {
    const Annotation *annotation = insertion->annotation;
    g_string_append_len(text, copied, insertion->at - copied);
    copied = insertion->at;
    if (annotation->attribute)
      g_string_append_printf(text, " %s ", annotation->attribute);
    for (char *const *pragma = annotation->pragmas; pragma && *pragma; pragma++)
      g_string_append_printf(text, " _Pragma(\"%s\") ", *pragma);
  }
  return g_string_free(g_string_append(text, copied), FALSE);
}

static void unit_free(gpointer data) {
  Unit *unit = data;
  g_free(unit->source);
  g_strfreev(unit->flags);
  g_free(unit);
}

static void *copy_unit(void *data, GError **error G_GNUC_UNUSED) {
  Unit *unit = g_memdup2(data, sizeof(Unit));
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  g_strv_builder_addv(flags, (const char **)unit->flags);
  g_strv_builder_add_many(flags, "-x",
                          unit->language == LANGUAGE_CXX ? "c++-cpp-output" : "cpp-output", NULL);
  unit->flags = g_strv_builder_end(flags);
  unit->source = g_strdup(unit->source);
  return unit;
}

const Unit *expanded_unit(Store *store, const Unit *unit, const char *text, GError **error) {
  g_autofree char *path = store_text(store, "expanded", text, error);
  if (!path)
    return NULL;
  g_autofree char *flags = digest_of_texts(unit->flags);
  g_autofree char *key =
      digest_of_texts((char *[]){path, unit->compiler->path, unit->directory, flags, NULL});
  Unit model = {unit->compiler, unit->directory, path, unit->language, .flags = unit->flags};
  return store_remember(store, key, copy_unit, &model, unit_free, error);
}
