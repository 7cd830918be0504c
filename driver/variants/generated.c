#include "variants/generated.h"

#include "capture/binary.h"
#include "support/files.h"
#include "support/parallel.h"
#include "support/tree.h"
#include "variants/edit.h"
#include "variants/engine.h"
#include "variants/machine.h"

/* The runs of one generator: its own build comes before the strict one, and again after it. */
enum { OWN, STRICT, OWN_AGAIN, RUN_COUNT };

typedef struct {
  const char *at, *end;
} Cursor;

static bool is_part_of_word(char byte) {
  return g_ascii_isalnum(byte) || byte == '.';
}

/* A run of letters, digits and points with what stands before it, so that its sign is included. */
static Cursor next_word(Cursor *text) {
  const char *start = text->at;
  while (text->at < text->end && !is_part_of_word(*text->at))
    text->at++;
  while (text->at < text->end && is_part_of_word(*text->at))
    text->at++;
  return (Cursor){start, text->at};
}

static bool same_bytes(Cursor left, Cursor right) {
  return left.end - left.at == right.end - right.at &&
         (left.at == left.end || memcmp(left.at, right.at, (size_t)(left.end - left.at)) == 0);
}

/* Whether strict has a word of its own where the other two runs agree. */
static bool file_is_affected(char *const *folders, unsigned count, const char *name) {
  g_autoptr(GPtrArray) contents = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  Cursor texts[RUN_COUNT];
  for (unsigned run = 0; run < RUN_COUNT; run++) {
    g_autofree char *path = g_build_filename(folders[run < count ? run : OWN], name, NULL);
    GBytes *content = binary_read(path, NULL);
    gsize size = 0;
    const char *data = content ? g_bytes_get_data(content, &size) : NULL;
    texts[run] = size ? (Cursor){data, data + size} : (Cursor){0};
    g_ptr_array_add(contents, content);
  }
  while (texts[OWN].at != texts[OWN].end || texts[STRICT].at != texts[STRICT].end) {
    Cursor own = next_word(&texts[OWN]);
    Cursor strict = next_word(&texts[STRICT]);
    if (same_bytes(own, next_word(&texts[OWN_AGAIN])) && !same_bytes(own, strict))
      return true;
  }
  return false;
}

static Visit add_name(const char *path G_GNUC_UNUSED, const char *relative,
                      const struct stat *status, void *names, GError **error G_GNUC_UNUSED) {
  if (S_ISREG(status->st_mode))
    g_ptr_array_add(names, g_strconcat("files", relative, NULL));
  return VISIT_NEXT;
}

static bool runs_are_affected(char *const *folders, unsigned count) {
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(names, g_strdup("stdout"));
  for (unsigned run = OWN; run <= STRICT; run++) {
    g_autofree char *files = g_build_filename(folders[run], "files", NULL);
    tree_walk(files, add_name, names, NULL);
  }
  for (guint i = 0; i < names->len; i++)
    if (file_is_affected(folders, count, names->pdata[i]))
      return true;
  return false;
}

/* A generator's program, with the libraries that it needs. */
typedef struct {
  Store *store;
  Build *build;
  const Object **strict; /* one for each unit */
  LinkEdit strict_link;
  gint differs; /* from the build's own */
} Program;

static const Object *compile_with_strict_flags(Store *store, const Unit *unit, GError **error) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  flags_add_strict(unit->compiler, builder);
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  return compile_source(store, unit, flags, error);
}

static bool compile_strict(unsigned index, void *data, GError **error) {
  Program *program = data;
  const Unit *unit = program->build->units->pdata[index];
  const Object *strict =
      compiler_takes_plugin(unit->compiler, NULL)
          ? edit_strict(&(Workpiece){.store = program->store, .unit = unit}, error)
          : compile_with_strict_flags(program->store, unit, error);
  const Object *own = strict ? compile_as_built(program->store, unit, error) : NULL;
  program->strict[index] = strict;
  if (own && !g_str_equal(own->digest, strict->digest))
    g_atomic_int_set(&program->differs, true);
  return own != NULL;
}

static void program_free(gpointer data) {
  Program *program = data;
  build_free(program->build);
  g_free((gpointer)program->strict);
  g_free(program);
}

static Program *program_new(Store *store, const Build *build, const Product *product,
                            GError **error) {
  g_autoptr(GHashTable) products = g_hash_table_new(NULL, NULL);
  g_hash_table_add(products, (gpointer)product);
  Program *program = g_new0(Program, 1);
  program->store = store;
  program->build = build_part(build, products);
  program->strict = g_new0(const Object *, program->build->units->len);
  BmoaMechanisms in_links = 0;
  if (!parallel_for(program->build->units->len, compile_strict, program, error) ||
      !flags_enabled_in_links(store, program->build, &program->strict_link, &in_links, error)) {
    program_free(program);
    return NULL;
  }
  program->strict_link.off = in_links;
  program->differs |= in_links != 0;
  return program;
}

static bool succeeded(const Trial *trial) {
  return trial->status.end == RUN_EXITED && trial->status.code == 0;
}

static bool try_generator(const Program *program, const Generator *generator, double timeout,
                          bool *affected, GError **error) {
  g_autofree char *scratch = store_path(program->store, "scratch", NULL);
  RunSetup setup = {
      .command = generator->command, .root = program->build->root, .scratch = scratch};
  g_autoptr(Runner) runner = runner_new(&setup, error);
  g_autoptr(Engine) engine =
      runner ? engine_new(program->store, program->build, runner, timeout, error) : NULL;
  if (!engine)
    return false;
  TrialRequest request = {.objects = engine->candidate, .patient = true};
  g_autoptr(Trial) own = engine_try(engine, &request, error);
  if (own && !succeeded(own)) {
    g_autofree char *end = run_status_text(&own->status);
    return fail(error, "it ends with %s when it is started again", end);
  }
  TrialRequest other = {.objects = program->strict, .link = &program->strict_link, .patient = true};
  g_autoptr(Trial) strict = own ? engine_try(engine, &other, error) : NULL;
  if (!strict)
    return false;
  char *folders[RUN_COUNT] = {own->folder, strict->folder};
  *affected = !succeeded(strict) || runs_are_affected(folders, OWN_AGAIN);
  if (!*affected || !succeeded(strict))
    return true;
  /* Not as a repeat, whose other clock would make all vary that is seeded with the time. */
  request.environment = (char *[]){"BMOA_AGAIN=1", NULL};
  g_autoptr(Trial) again = engine_try(engine, &request, error);
  folders[OWN_AGAIN] = again ? again->folder : NULL;
  *affected = again && runs_are_affected(folders, RUN_COUNT);
  return again != NULL;
}

static bool arithmetic_of(Store *store, const Object *object, guint32 *checksum) {
  const GArray *functions =
      object ? machine_functions(store, object->path, object->digest, NULL) : NULL;
  MachineCounts sum = {0};
  FOR_EACH (const MachineFunction, function, functions)
    machine_add(&sum, function);
  *checksum = sum.marks[MARK_ARITHMETIC];
  return functions != NULL;
}

/* Without the plugin, whose fences change the code and not the results. */
static bool has_strict_arithmetic(const Program *program) {
  for (guint i = 0; i < program->build->units->len; i++) {
    const Unit *unit = program->build->units->pdata[i];
    guint32 own = 0;
    guint32 strict = 0;
    if (!arithmetic_of(program->store, compile_as_built(program->store, unit, NULL), &own) ||
        !arithmetic_of(program->store, compile_with_strict_flags(program->store, unit, NULL),
                       &strict) ||
        own != strict)
      return false;
  }
  return true;
}

/* One that cannot be repeated is no obstacle if its flags changed none of its arithmetic. */
static bool check_generator(const Program *program, const Generator *generator, double timeout,
                            bool *affected, GError **error) {
  g_autoptr(GError) problem = NULL;
  if (try_generator(program, generator, timeout, affected, &problem))
    return true;
  *affected = false;
  if (error_is(problem, ERROR_DISK_FULL)) {
    g_propagate_error(error, g_steal_pointer(&problem));
    return false;
  }
  return has_strict_arithmetic(program) ||
         fail(error,
              "the build ran %s, whose output may depend on its flags, and BMOA cannot check that: "
              "%s\n"
              "Let the build keep the files that it reads, or generate its output beforehand.",
              generator->program->path, problem->message);
}

GPtrArray *generators_affected(Store *store, const Build *build, double timeout, GError **error) {
  g_autoptr(GHashTable) programs = g_hash_table_new_full(NULL, NULL, NULL, program_free);
  g_autoptr(GPtrArray) affected = g_ptr_array_new();
  for (guint i = 0; i < build->generators->len; i++) {
    const Generator *generator = build->generators->pdata[i];
    Program *program = g_hash_table_lookup(programs, generator->program);
    if (!program) {
      program = program_new(store, build, generator->program, error);
      if (!program) {
        g_prefix_error(error, "cannot check what %s generated: ", generator->program->path);
        return NULL;
      }
      g_hash_table_insert(programs, (gpointer)generator->program, program);
    }
    bool differs = false;
    if (program->differs && !check_generator(program, generator, timeout, &differs, error))
      return NULL;
    if (differs)
      g_ptr_array_add(affected, (gpointer)generator);
  }
  return g_steal_pointer(&affected);
}
