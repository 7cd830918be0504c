#include "matrix/design.h"

#include <sys/utsname.h>

static bool refuse_size(GError **error) {
  return fail(error,
              "that is more than %d instances; choose fewer seeds, or narrow the study with "
              "--kernel, --input or --configuration",
              MAX_INSTANCES);
}

/* Adds "7" or "1-20" to `seeds` (of guint32), unless `seen` has them. */
static bool add_seed_range(const char *text, GArray *seeds, GHashTable *seen, GError **error) {
  g_auto(GStrv) ends = g_strsplit(text, "-", 2);
  guint64 first = 0;
  guint64 last = 0;
  if (!ends[0] ||
      !g_ascii_string_to_unsigned(g_strstrip(ends[0]), 10, 0, G_MAXUINT32, &first, NULL) ||
      !g_ascii_string_to_unsigned(g_strstrip(ends[ends[1] ? 1 : 0]), 10, first, G_MAXUINT32, &last,
                                  NULL))
    return fail(
        error, "--seeds takes numbers below 2^32 and rising ranges, as in 1-20,42; not '%s'", text);
  if (last - first + seeds->len >= MAX_INSTANCES)
    return refuse_size(error);
  for (guint64 seed = first; seed <= last; seed++)
    if (g_hash_table_add(seen, GSIZE_TO_POINTER(seed)))
      g_array_append_vals(seeds, &(guint32){(guint32)seed}, 1);
  return true;
}

static GArray *parse_seeds(const char *text, GError **error) {
  g_autoptr(GArray) seeds = g_array_new(FALSE, FALSE, sizeof(guint32));
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_auto(GStrv) ranges = g_strsplit(text, ",", -1);
  for (char **range = ranges; *range; range++)
    if (!add_seed_range(*range, seeds, seen, error))
      return NULL;
  return *ranges || add_seed_range(text, seeds, seen, error) ? g_steal_pointer(&seeds) : NULL;
}

static const char *default_target(void) {
#ifdef __x86_64__
  return __builtin_cpu_supports("fma") && __builtin_cpu_supports("avx2") ? "x86-64-v3" : "x86-64";
#else
  return "aarch64";
#endif
}

static bool choose_type(Design *design, const char *name, GError **error) {
  static const struct {
    const char *name, *alias;
    size_t size;
  } types[] = {{"float32", "float", sizeof(float)}, {"float64", "double", sizeof(double)}};
  for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
    if (!name || !g_ascii_strcasecmp(name, types[i].name) ||
        !g_ascii_strcasecmp(name, types[i].alias)) {
      design->type = types[i].name;
      design->value_size = types[i].size;
      return true;
    }
  }
  return fail(error, "--type must be float32 or float64, not '%s'", name);
}

void design_add_flags(const StudyFlags *own, const Compiler *compiler, GStrvBuilder *flags) {
  g_strv_builder_addv(
      flags,
      (const char **)(compiler->family == COMPILER_GCC && own->gcc ? own->gcc : own->common));
}

static bool add_compiler(Design *design, const char *name, GError **error) {
  const Compiler *compiler = compiler_find(name, NULL, error);
  if (!compiler)
    return false;
  if (compiler->family == COMPILER_FLANG)
    return fail(error, "%s does not compile C, which the kernels are written in", name);
  if (g_ptr_array_find(design->compilers, compiler, NULL))
    return fail(error, "--cc names %s twice", compiler->path);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  design_add_flags(&design->target->flags, compiler, builder);
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  g_autofree char *processor = compiler_target_processor(compiler, flags);
  if (strcmp(processor, design->target->processor) != 0)
    return fail(error, "%s builds for %s, not for the target %s; name a cross compiler with --cc",
                name, processor, design->target->entry.name);
  g_ptr_array_add(design->compilers, (gpointer)compiler);
  return true;
}

static void add_once(GPtrArray *entries, const void *entry) {
  if (!g_ptr_array_find(entries, entry, NULL))
    g_ptr_array_add(entries, (gpointer)entry);
}

/* Adds the entries that `names` asks for, or else the default ones. */
static bool choose(const Design *design, EntryKind kind, char *const *names, GPtrArray *chosen,
                   GError **error) {
  const GPtrArray *all = design->study->entries[kind];
  for (guint i = 0; i < all->len && !names; i++) {
    const StudyEntry *entry = all->pdata[i];
    if (entry->by_default &&
        (kind != KIND_KERNEL || !design->corpus || ((const Kernel *)entry)->corpus))
      add_once(chosen, entry);
  }
  for (; names && *names; names++) {
    const StudyEntry *entry = study_find(design->study, kind, *names, error);
    if (!entry)
      return false;
    add_once(chosen, entry);
  }
  return true;
}

unsigned design_instances_in_a_case(const Design *design) {
  return design->compilers->len * design->configurations->len;
}

int design_configuration(const Design *design, const char *name) {
  for (guint i = 0; i < design->configurations->len; i++)
    if (g_str_equal(((const StudyEntry *)design->configurations->pdata[i])->name, name))
      return (int)i;
  return -1;
}

static bool choose_configurations(Design *design, char *const *names, GError **error) {
  GPtrArray *chosen = design->configurations;
  add_once(chosen, study_find(design->study, KIND_CONFIGURATION, STRICT_CONFIGURATION, NULL));
  if (!choose(design, KIND_CONFIGURATION, names, chosen, error))
    return false;
  for (guint i = 0; i < chosen->len; i++)
    add_once(chosen, study_find(design->study, KIND_CONFIGURATION,
                                ((const Configuration *)chosen->pdata[i])->pair, NULL));
  return true;
}

static bool names_input(const Kernel *kernel, const Input *input) {
  return kernel->inputs && g_strv_contains((const char *const *)kernel->inputs, input->entry.name);
}

static bool is_named_by_a_kernel(const Study *study, const Input *input) {
  for (guint i = 0; i < study->entries[KIND_KERNEL]->len; i++)
    if (names_input(study->entries[KIND_KERNEL]->pdata[i], input))
      return true;
  return false;
}

/* An input that someone added without naming it anywhere would otherwise never run. */
static bool is_paired(const Design *design, const Kernel *kernel, const Input *input) {
  return design->corpus || !kernel->inputs || names_input(kernel, input) ||
         (input->entry.by_default && !is_named_by_a_kernel(design->study, input));
}

static void sample_free(gpointer data) {
  Sample *sample = data;
  g_free(sample->name);
  g_free(sample->file);
  g_free(sample->hash);
  g_free(sample);
}

static bool add_cases(Design *design, const Kernel *kernel, const Input *input, const GArray *seeds,
                      GHashTable *samples, GError **error) {
  for (guint i = 0; i < (input->generator ? seeds->len : 1); i++) {
    guint32 seed = g_array_index(seeds, guint32, i);
    g_autofree char *name = input->generator ? g_strdup_printf("%s.%u", input->entry.name, seed)
                                             : g_strdup(input->entry.name);
    Sample *sample = g_hash_table_lookup(samples, name);
    if (!sample) {
      sample = g_memdup2(&(Sample){.input = input, .seed = seed, .name = g_strdup(name)},
                         sizeof *sample);
      g_ptr_array_add(design->samples, sample);
      g_hash_table_insert(samples, sample->name, sample);
    }
    g_array_append_vals(design->cases, &(Case){kernel, sample}, 1);
  }
  return (size_t)design->cases->len * design_instances_in_a_case(design) <= MAX_INSTANCES ||
         refuse_size(error);
}

static bool choose_cases(Design *design, const DesignRequest *request, GError **error) {
  g_autoptr(GArray) seeds = parse_seeds(request->seeds ? request->seeds : "1", error);
  g_autoptr(GPtrArray) named = g_ptr_array_new();
  if (!seeds || !choose(design, KIND_KERNEL, request->kernels, design->kernels, error) ||
      !choose(design, KIND_INPUT, request->inputs, named, error))
    return false;
  const GPtrArray *inputs = request->inputs ? named : design->study->entries[KIND_INPUT];
  g_autoptr(GHashTable) samples = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint k = 0; k < design->kernels->len; k++) {
    const Kernel *kernel = design->kernels->pdata[k];
    guint before = design->cases->len;
    for (guint i = 0; i < inputs->len; i++)
      if ((request->inputs || is_paired(design, kernel, inputs->pdata[i])) &&
          !add_cases(design, kernel, inputs->pdata[i], seeds, samples, error))
        return false;
    if (design->cases->len == before)
      return fail(error, "[kernel %s]: it has no inputs", kernel->entry.name);
  }
  return design->cases->len || fail(error, "no kernel is chosen; name one with --kernel");
}

Design *design_new(const DesignRequest *request, GError **error) {
  g_autoptr(Design) design = g_new(Design, 1);
  *design = (Design){
      .study = study_load(request->studies, error),
      .corpus = request->corpus,
      .compiler_names =
          g_strdupv(request->compilers ? request->compilers : (char *[]){BMOA_CLANG, NULL}),
      .compilers = g_ptr_array_new(),
      .kernels = g_ptr_array_new(),
      .configurations = g_ptr_array_new(),
      .samples = g_ptr_array_new_with_free_func(sample_free),
      .cases = g_array_new(FALSE, FALSE, sizeof(Case)),
  };
  if (!design->study || !choose_type(design, request->type, error))
    return NULL;
  design->target = study_find(design->study, KIND_TARGET,
                              request->target ? request->target : default_target(), error);
  if (!design->target)
    return NULL;
  for (char **name = design->compiler_names; *name; name++)
    if (!add_compiler(design, *name, error))
      return NULL;
  if (!choose_configurations(design, request->configurations, error) ||
      !choose_cases(design, request, error))
    return NULL;
  return g_steal_pointer(&design);
}

void design_free(Design *design) {
  g_array_unref(design->cases);
  g_ptr_array_unref(design->samples);
  g_ptr_array_unref(design->configurations);
  g_ptr_array_unref(design->kernels);
  g_ptr_array_unref(design->compilers);
  g_strfreev(design->compiler_names);
  g_clear_pointer(&design->study, study_free);
  g_free(design);
}

static json_t *entries_to_json(const GPtrArray *entries) {
  json_t *json = json_array();
  for (guint i = 0; i < entries->len; i++)
    json_array_append_new(json, study_entry_to_json(entries->pdata[i]));
  return json;
}

json_t *design_to_json(const Design *design) {
  json_t *compilers = json_array();
  for (guint i = 0; i < design->compilers->len; i++) {
    json_t *compiler = compiler_to_json(design->compilers->pdata[i]);
    json_object_set_new(compiler, "name", json_text(design->compiler_names[i]));
    json_array_append_new(compilers, compiler);
  }
  json_t *inputs = json_object();
  for (guint i = 0; i < design->samples->len; i++) {
    const Sample *sample = design->samples->pdata[i];
    json_object_set_new(inputs, sample->input->entry.name,
                        study_entry_to_json(&sample->input->entry));
  }
  struct utsname host = {0};
  uname(&host);
  return json_pack("{ss s{ss ss ss} so ss sb so so so so}", "version", BMOA_VERSION, "host",
                   "system", host.sysname, "release", host.release, "processor", host.machine,
                   "target", study_entry_to_json(&design->target->entry), "type", design->type,
                   "corpus", design->corpus, "compilers", compilers, "kernels",
                   entries_to_json(design->kernels), "inputs", inputs, "configurations",
                   entries_to_json(design->configurations));
}
