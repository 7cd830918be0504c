#include "variants/flags.h"

#include "support/files.h"
#include "support/process.h"

bool compiler_takes_plugin(const Compiler *compiler, GError **error) {
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  return compiler_add_plugin_flags(compiler, flags, error);
}

void flags_add_plugin_option(const Compiler *compiler, const char *name, const char *value,
                             GStrvBuilder *flags) {
  bool is_clang = compiler->family == COMPILER_CLANG;
  g_autofree char *option =
      g_strdup_printf("%s-bmoa-%s=%s", is_clang ? "-Xclang=" : "", name, value);
  g_strv_builder_add_many(flags, is_clang ? "-Xclang=-mllvm" : "-mllvm", option, NULL);
}

bool flags_add_policy(const Compiler *compiler, const char *path, const char *text,
                      GStrvBuilder *flags, GError **error) {
  if (!compiler_add_plugin_flags(compiler, flags, error))
    return false;
  flags_add_plugin_option(compiler, "policy", path, flags);
  /* ccache does not read the policy. This changes no code, but makes it miss when the policy has.
   */
  g_autofree char *digest = digest_of_texts((char *[]){(char *)text, NULL});
  g_autofree char *seed = g_strdup_printf("-frandom-seed=%.8s", digest);
  if (compiler->family == COMPILER_CLANG)
    g_strv_builder_add(flags, seed);
  return true;
}

static void add_words(const char *words, GStrvBuilder *flags) {
  g_auto(GStrv) split = g_strsplit(words, " ", -1);
  g_strv_builder_addv(flags, (const char **)split);
}

void flags_add_strict(const Compiler *compiler, GStrvBuilder *flags) {
  add_words("-fno-fast-math", flags);
  flags_add_off(compiler,
                BMOA_ONLY(BMOA_CONTRACTION) | BMOA_ONLY(BMOA_VECTORIZATION) |
                    mechanisms_of_stage(BMOA_STAGE_FRONT_END) |
                    mechanisms_of_stage(BMOA_STAGE_BACK_END),
                flags);
  if (compiler->family == COMPILER_CLANG)
    add_words("-fdenormal-fp-math=ieee", flags);
}

/* Where a compiler lacks clang's flag. */
static const struct {
  CompilerFamily family;
  BmoaMechanism mechanism;
  const char *words;
} dialects[] = {
    {COMPILER_FLANG, BMOA_FINITE_MATH, "-fhonor-nans -fhonor-infinities"},
    {COMPILER_FLANG, BMOA_MATH_ERRNO, ""},
    {COMPILER_FLANG, BMOA_VECTOR_LIBRARY, "-fveclib=NoLibrary"},
    {COMPILER_FLANG, BMOA_FLUSH_TO_ZERO, "-fno-fast-math -O3"},
    {COMPILER_GCC, BMOA_VECTORIZATION, "-fno-tree-vectorize -fno-tree-slp-vectorize"},
    {COMPILER_GCC, BMOA_APPROX_FUNC, "-fno-unsafe-math-optimizations"},
    {COMPILER_GCC, BMOA_COMPLEX_RANGE, "-fno-cx-limited-range"},
    {COMPILER_GCC, BMOA_VECTOR_LIBRARY, ""},
    {COMPILER_GCC, BMOA_FLUSH_TO_ZERO, "-fno-fast-math -fno-unsafe-math-optimizations -O3"},
};

void flags_add_off(const Compiler *compiler, BmoaMechanisms mechanisms, GStrvBuilder *flags) {
  FOR_EACH_MECHANISM (mechanism, mechanisms) {
    const char *words = mechanism_table[mechanism].off_flags;
    for (size_t i = 0; i < G_N_ELEMENTS(dialects); i++)
      if (dialects[i].family == compiler->family && dialects[i].mechanism == mechanism)
        words = dialects[i].words;
    add_words(words, flags);
  }
}

static void *ask_for_jobs(void *data, GError **error) {
  char **directory_and_command = data;
  char *jobs = NULL;
  run_tool(directory_and_command + 1, directory_and_command[0], NULL, &jobs, error);
  return jobs;
}

/* The jobs that the compiler would start: there its flags have been resolved and spelled out. */
static const char *jobs_of(Store *store, const Compiler *compiler, const char *directory,
                           char *const *flags, const char *more, GError **error) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add_many(builder, directory, compiler->path, "-###", "-w", NULL);
  g_strv_builder_addv(builder, (const char **)flags);
  add_words(more, builder);
  g_auto(GStrv) words = g_strv_builder_end(builder);
  g_autofree char *key = digest_of_texts(words);
  return store_remember(store, key, ask_for_jobs, (void *)words, g_free, error);
}

static const char *compile_job_of(Store *store, const Unit *unit, GError **error) {
  static const char *const empty_source[] = {[LANGUAGE_C] = "-x c -c /dev/null",
                                             [LANGUAGE_CXX] = "-x c++ -c /dev/null",
                                             [LANGUAGE_FORTRAN] = "-x f95 -c /dev/null"};
  return jobs_of(store, unit->compiler, unit->directory, unit->flags, empty_source[unit->language],
                 error);
}

static bool has_choice(const char *job, const char *option, const char *harmless) {
  const char *last = g_strrstr(job, option);
  return last && !g_str_has_prefix(last + strlen(option), harmless);
}

bool flags_enabled(Store *store, const Unit *unit, BmoaMechanisms *enabled, GError **error) {
  const char *job = compile_job_of(store, unit, error);
  if (!job)
    return false;
  bool is_clang = unit->compiler->family == COMPILER_CLANG;
  const bool on[BMOA_MECHANISM_COUNT] = {
      [BMOA_MATH_ERRNO] = is_clang && !strstr(job, "\"-fmath-errno\""),
      [BMOA_COMPLEX_RANGE] = has_choice(job, "\"-complex-range=", "full"),
      [BMOA_VECTOR_LIBRARY] = has_choice(job, "\"-fveclib=", "none"),
      [BMOA_SOURCE_MACRO] = strstr(job, "\"-ffast-math\"") || strstr(job, "__FAST_MATH__") ||
                            strstr(job, "\"-menable-no-nans\"")};
  *enabled = 0;
  FOR_EACH_MECHANISM (mechanism, BMOA_ALL_MECHANISMS)
    *enabled |= on[mechanism] ? BMOA_ONLY(mechanism) : 0;
  return true;
}

bool flags_overrule_pragmas(Store *store, const Unit *unit) {
  const char *job = compile_job_of(store, unit, NULL);
  return job && strstr(job, "\"-ffp-contract=fast\"");
}

bool flags_add_off_alone(Store *store, const Unit *unit, BmoaMechanisms mechanisms,
                         GStrvBuilder *flags, GError **error) {
  flags_add_off(unit->compiler, mechanisms, flags);
  if (!(mechanisms & BMOA_ONLY(BMOA_MATH_ERRNO)) || (mechanisms & BMOA_ONLY(BMOA_SOURCE_MACRO)))
    return true;
  /* With errno, clang no longer counts the build as fast math. */
  const char *job = compile_job_of(store, unit, error);
  if (job && strstr(job, "\"-ffast-math\""))
    g_strv_builder_add(flags, "-D__FAST_MATH__=1");
  return job != NULL;
}

bool flags_link_flushes(Store *store, const Product *product, const LinkEdit *edit, bool *flushes,
                        GError **error) {
  g_auto(GStrv) own = product_flags(product);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_addv(builder, (const char **)own);
  if (edit->flags)
    g_strv_builder_addv(builder, (const char **)edit->flags);
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  const char *job = jobs_of(store, product_linker(product, edit), product->directory, flags,
                            "-x none /dev/null", error);
  *flushes = job && strstr(job, "crtfastmath");
  return job != NULL;
}
