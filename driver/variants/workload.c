#include "variants/workload.h"

#include "capture/binary.h"
#include "capture/paths.h"
#include "runs/status.h"
#include "support/files.h"
#include "support/process.h"
#include "variants/generated.h"

#define ADVICE_TO_INSTALL                                                                          \
  "If it is an installed copy, install it again as part of the build command"

static bool is_system_file(const char *path) {
  return g_str_has_prefix(path, "/usr/lib") || path_is_within(path, "/usr/bin");
}

typedef struct {
  Store *store;
  Runner *runner;
  double timeout;
} Scout;

static bool run_scout(const char *folder, void *data, GError **error) {
  const Scout *scout = data;
  g_autoptr(GHashTable) none = g_hash_table_new(g_str_hash, g_str_equal);
  g_autofree char *run = g_build_filename(folder, "run", NULL);
  RunStatus status = {0};
  store_count(scout->store, COST_RUNS);
  if (!make_directory(run, error) ||
      !runner_run(scout->runner, &(RunRequest){.replacements = none, .timeout = scout->timeout},
                  run, error) ||
      !run_status_read(run, &status, error) || !run_status_write(&status, folder, error))
    return false;
  return remove_tree(run, error);
}

/* Runs the command on the build's own files, once for each state of what it reads. Returns the
 * files that it read, and says whether it came to a good end, before which it might have read more.
 */
static GStrv files_of_run(Store *store, const WorkloadRequest *request, bool *is_whole,
                          GError **error) {
  g_autofree char *scratch = g_build_filename(request->setup.scratch, "scout", NULL);
  RunSetup setup = request->setup;
  setup.scratch = scratch;
  g_autoptr(Runner) runner = runner_new(&setup, error);
  if (!runner)
    return NULL;
  g_autofree char *state = runner_input_digest(runner);
  Scout scout = {store, runner, request->timeout};
  g_autofree char *folder =
      store_folder(store, "scouts", (char *[]){state, NULL}, run_scout, &scout, error);
  RunStatus status = {0};
  if (!folder || !run_status_read(folder, &status, error))
    return NULL;
  *is_whole = status.end != RUN_TIMED_OUT;
  /* Another time, or with a longer limit, it may come further. */
  return *is_whole || store_remove(store, folder, error) ? runner_files_read(runner) : NULL;
}

/* The files that the words of the command name, the first as a shell would find it. */
static GStrv files_named_by(const RunSetup *setup) {
  g_auto(GStrv) words = NULL;
  g_shell_parse_argv(setup->command, NULL, &words, NULL);
  g_autoptr(GStrvBuilder) files = g_strv_builder_new();
  for (char **word = words; word && *word; word++) {
    (*word)[strcspn(*word, ";&|<>")] = '\0';
    g_autofree char *found =
        word == words && !strchr(*word, '/') ? g_find_program_in_path(*word) : NULL;
    g_autofree char *path = path_resolve(found ? found : *word, setup->root);
    g_strv_builder_add(files, path);
  }
  return g_strv_builder_end(files);
}

static const Product *product_at(const Build *build, const char *path) {
  for (guint i = 0; i < build->products->len; i++) {
    const Product *product = build->products->pdata[i];
    if (product->kind != PRODUCT_ARCHIVE && g_str_equal(product->path, path))
      return product;
  }
  return NULL;
}

/* Installing strips a program or changes its run path, but keeps its name and its code. Sets
 * `product` to NULL if `path` is nothing of the build's. */
static bool adopt_installed(Build *build, const char *path, char *const *files,
                            const Product **product, GError **error) {
  *product = NULL;
  const Product *namesake = NULL;
  g_autofree char *code = NULL;
  for (guint i = 0; i < build->products->len; i++) {
    const Product *original = build->products->pdata[i];
    if (original->kind == PRODUCT_ARCHIVE ||
        !g_str_equal(strrchr(original->path, '/'), strrchr(path, '/')))
      continue;
    code = code ? code : binary_code_digest(path);
    g_autofree char *original_code = binary_code_digest(original->path);
    if (code && g_strcmp0(code, original_code) == 0) {
      *product = build_add_copy(build, original, path);
      return true;
    }
    if (code && !g_strv_contains((const char *const *)files, original->path))
      namesake = original;
  }
  return !namesake || is_system_file(path) ||
         fail(error, "--run uses %s, which differs from the build's %s. " ADVICE_TO_INSTALL ".",
              path, namesake->path);
}

static bool add_products_among(Build *build, char *const *files, GHashTable *products,
                               GError **error) {
  for (char *const *file = files; *file; file++) {
    const GError *refusal = g_hash_table_lookup(build->refusals, *file);
    if (refusal) {
      g_propagate_error(error, g_error_copy(refusal));
      return false;
    }
    const Product *product = product_at(build, *file);
    if (!product && **file == '/' && !adopt_installed(build, *file, files, &product, error))
      return false;
    if (product)
      g_hash_table_add(products, (gpointer)product);
  }
  return true;
}

/* For when it is not known what the command would load. */
static void add_all_products(const Build *build, GHashTable *products) {
  for (guint i = 0; i < build->products->len; i++) {
    const Product *product = build->products->pdata[i];
    if (product->kind != PRODUCT_ARCHIVE)
      g_hash_table_add(products, (gpointer)product);
  }
}

static bool has_one_program_alone(const Build *build) {
  guint count = g_hash_table_size(build->refusals);
  for (guint i = 0; i < build->products->len; i++)
    count += ((const Product *)build->products->pdata[i])->kind != PRODUCT_ARCHIVE;
  return count == 1;
}

static bool find_loaded(Store *store, Build *build, const WorkloadRequest *request,
                        GHashTable *products, bool *is_whole, GError **error) {
  g_auto(GStrv) named = files_named_by(&request->setup);
  g_auto(GStrv) files = has_one_program_alone(build)
                            ? g_strdupv(named)
                            : files_of_run(store, request, is_whole, error);
  if (!files || !add_products_among(build, files, products, error))
    return false;
  if (g_hash_table_size(products)) {
    /* What the command names may start only if an earlier program succeeds, as it may in strict. */
    for (char **file = named; *file; file++)
      if (product_at(build, *file))
        g_hash_table_add(products, (gpointer)product_at(build, *file));
    if (!*is_whole)
      add_all_products(build, products);
    return true;
  }
  if (*named && path_is_within(*named, build->root) && binary_kind(*named) == BINARY_PROGRAM &&
      build_count_programs(build))
    return fail(error,
                "--run starts %s, which the build command did not make. " ADVICE_TO_INSTALL
                ". If the build should have made it, remove it or clean the build.",
                *named);
  add_all_products(build, products);
  return true;
}

static char *in_words(const Generator *generator, const char *root) {
  g_autofree char *program = path_relative_to(generator->program->path, root);
  g_autofree char *output = generator->output ? path_relative_to(generator->output, root) : NULL;
  return g_strjoin(" > ", program, output, NULL);
}

/* They follow the user's command, so that they change nothing that it reads. */
static void add_generators(Workload *workload, const GPtrArray *generators, const char *root,
                           GHashTable *products) {
  g_autoptr(GStrvBuilder) names = g_strv_builder_new();
  g_autoptr(GString) commands = g_string_new(NULL);
  for (guint i = 0; i < generators->len; i++) {
    const Generator *generator = generators->pdata[i];
    g_autofree char *name = in_words(generator, root);
    g_strv_builder_add(names, name);
    g_string_append_printf(commands, "%s; ", generator->command);
    g_hash_table_add(products, (gpointer)generator->program);
  }
  workload->generators = g_strv_builder_end(names);
  g_autofree char *own = g_steal_pointer(&workload->command);
  workload->command = generators->len
                          ? g_strdup_printf("(%s\n); status=$?; %sexit $status", own, commands->str)
                          : g_strdup(own);
}

Workload *workload_find(Store *store, Build *whole, const WorkloadRequest *request,
                        GError **error) {
  g_autoptr(GHashTable) products = g_hash_table_new(NULL, NULL);
  bool is_whole = true;
  if (!find_loaded(store, whole, request, products, &is_whole, error))
    return NULL;
  g_autoptr(GPtrArray) generators = request->against_strict
                                        ? generators_affected(store, whole, request->timeout, error)
                                        : g_ptr_array_ref(whole->generators);
  if (!generators)
    return NULL;
  Workload *workload = g_new0(Workload, 1);
  workload->command = g_strdup(request->setup.command);
  workload->unchecked =
      is_whole ? g_strdup(whole->unchecked)
               : g_strdup_printf("the run on the build's own files did not end within %g s, so it "
                                 "may load more than was compared; allow more with --timeout",
                                 request->timeout);
  add_generators(workload, generators, whole->root, products);
  workload->build = build_part(whole, products);
  for (guint i = 0; !workload->unchecked && i < workload->build->products->len; i++)
    workload->unchecked = g_strdup(((Product *)workload->build->products->pdata[i])->unchecked);
  return workload;
}

void workload_free(Workload *workload) {
  build_free(workload->build);
  g_free(workload->command);
  g_free(workload->unchecked);
  g_strfreev(workload->generators);
  g_free(workload);
}
