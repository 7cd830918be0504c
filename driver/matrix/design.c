#include "matrix/design.h"

#include "matrix/study.h"

#include <sys/utsname.h>

#define NAME_OF(entry) json_get_text(entry, "name")

static bool refuse_size(GError **error) {
  return fail(error,
              "that is more than %d instances; choose fewer seeds, or narrow the study with "
              "--kernel, --input or --configuration",
              MAX_INSTANCES);
}

/* Adds "7" or "1-20" to `seeds`, an object that serves as an ordered set. */
static bool add_seed_range(const char *text, json_t *seeds, GError **error) {
  g_auto(GStrv) ends = g_strsplit(text, "-", 2);
  guint64 first = 0;
  guint64 last = 0;
  if (!ends[0] ||
      !g_ascii_string_to_unsigned(g_strstrip(ends[0]), 10, 0, G_MAXUINT32, &first, NULL) ||
      !g_ascii_string_to_unsigned(g_strstrip(ends[ends[1] ? 1 : 0]), 10, first, G_MAXUINT32, &last,
                                  NULL))
    return fail(
        error, "--seeds takes numbers below 2^32 and rising ranges, as in 1-20,42; not '%s'", text);
  if (last - first + json_object_size(seeds) >= MAX_INSTANCES)
    return refuse_size(error);
  for (guint64 seed = first; seed <= last; seed++) {
    g_autofree char *key = g_strdup_printf("%" G_GUINT64_FORMAT, seed);
    json_object_set_new(seeds, key, json_integer((json_int_t)seed));
  }
  return true;
}

static json_t *parse_seeds(const char *text, GError **error) {
  g_autoptr(json_t) seeds = json_object();
  g_auto(GStrv) ranges = g_strsplit(text, ",", -1);
  for (char **range = ranges; *range; range++)
    if (!add_seed_range(*range, seeds, error))
      return NULL;
  return *ranges || add_seed_range(text, seeds, error) ? g_steal_pointer(&seeds) : NULL;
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

void design_add_flags(const json_t *entry, const Compiler *compiler, GStrvBuilder *flags) {
  const json_t *dialect =
      compiler->family == COMPILER_GCC ? json_object_get(entry, "gcc-flags") : NULL;
  const json_t *words = dialect ? dialect : json_object_get(entry, "flags");
  for (size_t i = 0; i < json_array_size(words); i++)
    g_strv_builder_add(flags, json_string_value(json_array_get(words, i)));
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
  design_add_flags(design->target, compiler, builder);
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  g_autofree char *processor = compiler_target_processor(compiler, flags);
  if (strcmp(processor, json_get_text(design->target, "processor")) != 0)
    return fail(error, "%s builds for %s, not for the target %s; name a cross compiler with --cc",
                name, processor, NAME_OF(design->target));
  g_ptr_array_add(design->compilers, (gpointer)compiler);
  return true;
}

/* The entries that `names` asks for, or else those that have `key` set. An object by name. */
static json_t *choose(const json_t *study, const char *kind, char *const *names, const char *key,
                      GError **error) {
  g_autoptr(json_t) chosen = json_object();
  const char *name = NULL;
  json_t *entry = NULL;
  json_object_foreach (json_object_get(study, kind), name, entry)
    if (!names && json_is_true(json_object_get(entry, "default")) &&
        json_is_true(json_object_get(entry, key)))
      json_object_set(chosen, name, entry);
  for (; names && *names; names++) {
    entry = study_find(study, kind, *names, error);
    if (!entry)
      return NULL;
    json_object_set(chosen, NAME_OF(entry), entry);
  }
  return g_steal_pointer(&chosen);
}

unsigned design_instances_in_a_case(const Design *design) {
  return design->compilers->len * json_array_size(design->configurations);
}

int design_configuration(const Design *design, const char *name) {
  for (size_t i = 0; i < json_array_size(design->configurations); i++)
    if (strcmp(NAME_OF(json_array_get(design->configurations, i)), name) == 0)
      return (int)i;
  return -1;
}

static void add_configuration(Design *design, const char *name) {
  if (design_configuration(design, name) < 0)
    json_array_append(design->configurations,
                      study_find(design->study, "configuration", name, NULL));
}

static bool choose_configurations(Design *design, char *const *names, GError **error) {
  g_autoptr(json_t) chosen = choose(design->study, "configuration", names, "default", error);
  add_configuration(design, STRICT_CONFIGURATION);
  const char *name = NULL;
  json_t *entry = NULL;
  json_object_foreach (chosen, name, entry)
    add_configuration(design, name);
  for (size_t i = 0; i < json_array_size(design->configurations); i++)
    add_configuration(design, json_get_text(json_array_get(design->configurations, i), "pair"));
  return chosen != NULL;
}

static bool is_named_by_a_kernel(const json_t *study, const char *input) {
  const char *name = NULL;
  json_t *kernel = NULL;
  json_object_foreach (json_object_get(study, "kernel"), name, kernel)
    if (study_lists(kernel, "inputs", input))
      return true;
  return false;
}

/* An input that someone added without naming it anywhere would otherwise never run. */
static bool is_paired(const Design *design, const json_t *kernel, const json_t *input) {
  return design->corpus || !json_object_get(kernel, "inputs") ||
         study_lists(kernel, "inputs", NAME_OF(input)) ||
         (json_is_true(json_object_get(input, "default")) &&
          !is_named_by_a_kernel(design->study, NAME_OF(input)));
}

static void sample_free(gpointer data) {
  Sample *sample = data;
  json_decref(sample->seed);
  json_decref(sample->evidence);
  g_free(sample->name);
  g_free(sample);
}

static bool add_cases(Design *design, const json_t *kernel, const json_t *input, json_t *seeds,
                      GHashTable *samples, GError **error) {
  g_autoptr(json_t) no_seed = json_pack("{sn}", "");
  json_t *wanted = json_object_get(input, "generator") ? seeds : no_seed;
  const char *suffix = NULL;
  json_t *seed = NULL;
  json_object_foreach (wanted, suffix, seed) {
    g_autofree char *name = g_strconcat(NAME_OF(input), *suffix ? "." : "", suffix, NULL);
    Sample *sample = g_hash_table_lookup(samples, name);
    if (!sample) {
      sample = g_memdup2(&(Sample){input, json_incref(seed), g_strdup(name), NULL}, sizeof *sample);
      g_ptr_array_add(design->samples, sample);
      g_hash_table_insert(samples, sample->name, sample);
    }
    g_array_append_vals(design->cases, &(Case){kernel, sample}, 1);
  }
  return (size_t)design->cases->len * design_instances_in_a_case(design) <= MAX_INSTANCES ||
         refuse_size(error);
}

static bool choose_cases(Design *design, const DesignRequest *request, GError **error) {
  g_autoptr(json_t) seeds = parse_seeds(request->seeds ? request->seeds : "1", error);
  g_autoptr(json_t) kernels = seeds ? choose(design->study, "kernel", request->kernels,
                                             design->corpus ? "corpus" : "default", error)
                                    : NULL;
  g_autoptr(json_t) named =
      kernels ? choose(design->study, "input", request->inputs, "default", error) : NULL;
  if (!named)
    return false;
  json_t *inputs = request->inputs ? named : json_object_get(design->study, "input");
  g_autoptr(GHashTable) samples = g_hash_table_new(g_str_hash, g_str_equal);
  const char *name = NULL;
  json_t *kernel = NULL;
  json_object_foreach (kernels, name, kernel) {
    guint before = design->cases->len;
    const char *input_name = NULL;
    json_t *input = NULL;
    json_object_foreach (inputs, input_name, input)
      if ((request->inputs || is_paired(design, kernel, input)) &&
          !add_cases(design, kernel, input, seeds, samples, error))
        return false;
    if (design->cases->len == before)
      return fail(error, "[kernel %s]: it has no inputs", name);
    json_array_append(design->kernels, kernel);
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
      .kernels = json_array(),
      .configurations = json_array(),
      .samples = g_ptr_array_new_with_free_func(sample_free),
      .cases = g_array_new(FALSE, FALSE, sizeof(Case)),
  };
  if (!design->study || !choose_type(design, request->type, error))
    return NULL;
  design->target = study_find(design->study, "target",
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
  json_decref(design->configurations);
  json_decref(design->kernels);
  g_ptr_array_unref(design->compilers);
  g_strfreev(design->compiler_names);
  json_decref(design->study);
  g_free(design);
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
    json_object_set(inputs, NAME_OF(sample->input), (json_t *)sample->input);
  }
  struct utsname host = {0};
  uname(&host);
  return json_pack("{ss s{ss ss ss} sO ss sb so sO so sO}", "version", BMOA_VERSION, "host",
                   "system", host.sysname, "release", host.release, "processor", host.machine,
                   "target", design->target, "type", design->type, "corpus", design->corpus,
                   "compilers", compilers, "kernels", design->kernels, "inputs", inputs,
                   "configurations", design->configurations);
}
