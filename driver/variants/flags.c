#include "variants/flags.h"

#include "support/files.h"
#include "support/process.h"
#include "variants/excess.h"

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

static void add_off_by_table(const Compiler *compiler, BmoaMechanisms mechanisms,
                             GStrvBuilder *flags) {
  FOR_EACH_MECHANISM (mechanism, mechanisms) {
    const MechanismInfo *info = &mechanism_table[mechanism];
    const char *const own[] = {
        [COMPILER_CLANG] = compiler->major < info->clang_since ? info->old_clang_flags : NULL,
        [COMPILER_FLANG] = info->flang_flags,
        [COMPILER_GCC] = info->gcc_flags};
    add_words(own[compiler->family] ? own[compiler->family] : info->clang_flags, flags);
  }
}

void flags_add_strict(const Compiler *compiler, GStrvBuilder *flags) {
  add_words("-fno-fast-math", flags);
  FOR_EACH_MECHANISM (mechanism, BMOA_ALL_MECHANISMS)
    if (mechanism_table[mechanism].outlasts_fast_math)
      add_off_by_table(compiler, BMOA_ONLY(mechanism), flags);
  if (compiler->family == COMPILER_CLANG)
    add_words("-fdenormal-fp-math=ieee", flags);
}

void flags_add_off(Store *store, const Unit *unit, BmoaMechanisms mechanisms, GStrvBuilder *flags) {
  add_off_by_table(unit->compiler, mechanisms & ~BMOA_ONLY(BMOA_EXCESS_PRECISION), flags);
  if (mechanisms & BMOA_ONLY(BMOA_EXCESS_PRECISION))
    excess_add_off(store, unit, flags);
}

bool compiler_ties_complex_range(const Compiler *compiler) {
  return compiler->family == COMPILER_CLANG &&
         compiler->major < mechanism_table[BMOA_COMPLEX_RANGE].clang_since;
}

void flags_add_off_only(Store *store, const Unit *unit, BmoaMechanisms mechanisms,
                        BmoaMechanisms enabled, GStrvBuilder *flags) {
  const Compiler *compiler = unit->compiler;
  flags_add_off(store, unit, mechanisms, flags);
  if (compiler_ties_complex_range(compiler) && mechanisms == BMOA_ONLY(BMOA_COMPLEX_RANGE))
    add_words("-Xclang -menable-no-infs", flags);
  if (compiler->family != COMPILER_GCC || !(mechanisms & BMOA_ONLY(BMOA_APPROX_FUNC)))
    return;
  FOR_EACH_MECHANISM (mechanism, enabled & ~mechanisms)
    if (mechanism_table[mechanism].gcc_on_flags)
      add_words(mechanism_table[mechanism].gcc_on_flags, flags);
}

void flags_add_link_off(const Compiler *linker, BmoaMechanisms mechanisms, GStrvBuilder *flags) {
  FOR_EACH_MECHANISM (mechanism, mechanisms)
    if (mechanism_table[mechanism].in_link_job)
      add_off_by_table(linker, BMOA_ONLY(mechanism), flags);
}

static void *ask_for_jobs(void *data, GError **error) {
  char **directory_and_command = data;
  char *jobs = NULL;
  run_tool(directory_and_command + 1, directory_and_command[0], NULL, &jobs, error);
  return jobs;
}

/* The jobs that the compiler would start: there its flags have been resolved and spelled out. */
static const char *jobs_of(Store *store, const Compiler *compiler, const char *directory,
                           char *const *flags, char *const *more, const char *last,
                           GError **error) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add_many(builder, directory, compiler->path, "-###", NULL);
  g_strv_builder_addv(builder, (const char **)flags);
  if (more)
    g_strv_builder_addv(builder, (const char **)more);
  add_words(last, builder);
  g_auto(GStrv) words = g_strv_builder_end(builder);
  g_autofree char *key = digest_of_texts(words);
  return store_remember(store, key, ask_for_jobs, (void *)words, g_free, error);
}

static const char *const empty_source[] = {[LANGUAGE_C] = "-x c -c /dev/null",
                                           [LANGUAGE_CXX] = "-x c++ -c /dev/null",
                                           [LANGUAGE_FORTRAN] = "-x f95 -c /dev/null"};

const char *compile_job_of(Store *store, const Unit *unit, GError **error) {
  return jobs_of(store, unit->compiler, unit->directory, unit->flags, (char *[]){"-w", NULL},
                 empty_source[unit->language], error);
}

static BmoaMechanisms mechanisms_in(const char *job, bool is_link) {
  BmoaMechanisms found = 0;
  FOR_EACH_MECHANISM (mechanism, BMOA_ALL_MECHANISMS) {
    const MechanismInfo *info = &mechanism_table[mechanism];
    const char *pattern = is_link ? info->in_link_job : info->in_job;
    if (job && pattern && g_regex_match_simple(pattern, job, G_REGEX_RAW, 0))
      found |= BMOA_ONLY(mechanism);
  }
  return found;
}

static void *ask_for_options(void *data, GError **error) {
  char **directory_and_command = data;
  char *options = NULL;
  run_tool(directory_and_command + 1, directory_and_command[0], &options, NULL, error);
  return options;
}

/* GCC's jobs do not spell -ffast-math out. */
static bool in_effect_for_gcc(Store *store, const Unit *unit, BmoaMechanisms *enabled,
                              GError **error) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add_many(builder, unit->directory, "env", "LC_ALL=C", unit->compiler->path, NULL);
  g_strv_builder_addv(builder, (const char **)unit->flags);
  add_words("-w -Q --help=optimizers -fsyntax-only", builder);
  add_words(empty_source[unit->language], builder);
  g_auto(GStrv) words = g_strv_builder_end(builder);
  g_autofree char *key = digest_of_texts(words);
  const char *options = store_remember(store, key, ask_for_options, (void *)words, g_free, error);
  *enabled = 0;
  FOR_EACH_MECHANISM (mechanism, options ? BMOA_ALL_MECHANISMS : 0) {
    const char *pattern = mechanism_table[mechanism].in_gcc_options;
    if (pattern && g_regex_match_simple(pattern, options, G_REGEX_RAW, 0))
      *enabled |= BMOA_ONLY(mechanism);
  }
  return options != NULL;
}

bool flags_in_effect(Store *store, const Unit *unit, BmoaMechanisms *enabled, GError **error) {
  if (unit->compiler->family == COMPILER_GCC)
    return in_effect_for_gcc(store, unit, enabled, error);
  const char *job = compile_job_of(store, unit, error);
  *enabled = mechanisms_in(job, false) | BMOA_ONLY(BMOA_VECTORIZATION);
  if (job && !strstr(job, "\"-ffp-contract=off\""))
    *enabled |= BMOA_ONLY(BMOA_CONTRACTION);
  return job != NULL;
}

bool flags_enabled(Store *store, const Unit *unit, BmoaMechanisms *enabled, GError **error) {
  bool known = flags_in_effect(store, unit, enabled, error);
  *enabled &= ~(BMOA_ONLY(BMOA_CONTRACTION) | BMOA_ONLY(BMOA_VECTORIZATION));
  return known;
}

bool flags_overrule_pragmas(Store *store, const Unit *unit) {
  const char *job = compile_job_of(store, unit, NULL);
  return job && strstr(job, "\"-ffp-contract=fast\"");
}

bool flags_add_off_alone(Store *store, const Unit *unit, BmoaMechanisms mechanisms,
                         GStrvBuilder *flags, GError **error) {
  flags_add_off(store, unit, mechanisms, flags);
  const char *job = mechanisms ? compile_job_of(store, unit, error) : "";
  if (!job)
    return false;
  BmoaMechanisms enabled = mechanisms_in(job, false);
  FOR_EACH_MECHANISM (mechanism, mechanisms & enabled)
    FOR_EACH_MECHANISM (lost, mechanism_table[mechanism].also_off & enabled)
      flags_add_plugin_option(unit->compiler, "permit", mechanism_table[lost].name, flags);
  /* With errno, clang no longer counts the build as fast math. */
  if ((mechanisms & BMOA_ONLY(BMOA_MATH_ERRNO)) && !(mechanisms & BMOA_ONLY(BMOA_SOURCE_MACRO)) &&
      strstr(job, "\"-ffast-math\""))
    g_strv_builder_add(flags, "-D__FAST_MATH__=1");
  return true;
}

bool flags_enabled_in_links(Store *store, const Build *build, const LinkEdit *edit,
                            BmoaMechanisms *enabled, GError **error) {
  *enabled = 0;
  for (guint i = 0; i < build->products->len; i++) {
    const Product *product = build->products->pdata[i];
    if (!product->linker)
      continue;
    g_auto(GStrv) flags = product_flags(product);
    const char *job = jobs_of(store, product->linker, product->directory, flags, edit->flags,
                              "-w -x none /dev/null", error);
    if (!job)
      return false;
    *enabled |= mechanisms_in(job, true) & ~edit->off;
  }
  return true;
}

/* Clang ends a warning with its group: [-Wname], or [-Werror,-Wname] and a failure. */
static void *ask_for_warnings(void *data, GError **error G_GNUC_UNUSED) {
  char **directory_and_command = data;
  g_auto(Ended) ended = {0};
  run_program(NULL, directory_and_command + 1, directory_and_command[0], &ended, NULL);
  g_autoptr(GRegex) group =
      g_regex_new("[\\[,]-W(overriding-[\\w-]+)]$", G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  GPtrArray *silencers = g_ptr_array_new_with_free_func(g_free);
  for (g_regex_match(group, ended.messages ? ended.messages : "", 0, &match);
       g_match_info_matches(match); g_match_info_next(match, NULL)) {
    g_autofree char *silencer = g_match_info_expand_references(match, "-Wno-\\1", NULL);
    if (!g_ptr_array_find_with_equal_func(silencers, silencer, g_str_equal, NULL))
      g_ptr_array_add(silencers, g_steal_pointer(&silencer));
  }
  return silencers;
}

void flags_add_silencers(Store *store, const Unit *unit, GStrvBuilder *flags) {
  g_auto(GStrv) ours = g_strv_builder_end(flags);
  g_strv_builder_addv(flags, (const char **)ours);
  if (!*ours || unit->compiler->family != COMPILER_CLANG)
    return;
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add_many(builder, unit->directory, unit->compiler->path, "-###", NULL);
  g_strv_builder_addv(builder, (const char **)unit->flags);
  g_strv_builder_addv(builder, (const char **)ours);
  add_words("-fno-color-diagnostics -fdiagnostics-show-option -Wno-fatal-errors", builder);
  add_words(empty_source[unit->language], builder);
  g_auto(GStrv) words = g_strv_builder_end(builder);
  g_autofree char *key = digest_of_texts(words);
  g_autoptr(GPtrArray) silencers =
      store ? g_ptr_array_ref(store_remember(store, key, ask_for_warnings, (void *)words,
                                             (GDestroyNotify)g_ptr_array_unref, NULL))
            : ask_for_warnings((void *)words, NULL);
  for (guint i = 0; i < silencers->len; i++)
    g_strv_builder_add(flags, silencers->pdata[i]);
  /* Only the optimizer could tell that errno keeps a loop scalar which a pragma wants vectorized.
   */
  if (g_strv_contains((const char *const *)ours, mechanism_table[BMOA_MATH_ERRNO].clang_flags) &&
      g_strv_contains((const char *const *)unit->flags, "-Werror"))
    g_strv_builder_add(flags, "-Wno-pass-failed");
}
