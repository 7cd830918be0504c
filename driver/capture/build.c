#include "capture/build.h"

#include "capture/binary.h"
#include "capture/call.h"
#include "capture/paths.h"
#include "capture/words.h"
#include "support/files.h"
#include "support/process.h"

static void unit_free(void *data) {
  Unit *unit = data;
  g_free(unit->directory);
  g_free(unit->source);
  g_strfreev(unit->flags);
  g_free(unit->object);
  g_free(unit);
}

void product_free(Product *product) {
  g_free(product->path);
  g_free(product->directory);
  g_free(product->archiver);
  g_array_unref(product->arguments);
  g_free(product);
}

static void clear_argument(void *argument) {
  g_free(((Argument *)argument)->text);
}

Build *build_new(const char *root) {
  Build *build = g_new0(Build, 1);
  build->root = g_strdup(root);
  build->units = g_ptr_array_new_with_free_func(unit_free);
  build->products = g_ptr_array_new_with_free_func((GDestroyNotify)product_free);
  return build;
}

void build_free(Build *build) {
  g_free(build->root);
  g_ptr_array_unref(build->products);
  g_ptr_array_unref(build->units);
  g_free(build);
}

Product *product_new(ProductKind kind, const char *path, const char *directory) {
  Product *product = g_new0(Product, 1);
  product->kind = kind;
  product->path = g_strdup(path);
  product->directory = g_strdup(directory);
  product->arguments = g_array_new(FALSE, FALSE, sizeof(Argument));
  g_array_set_clear_func(product->arguments, clear_argument);
  return product;
}

Unit *build_add_unit(Build *build, const Compiler *compiler, const char *directory,
                     const char *source, Language language) {
  Unit *unit = g_new0(Unit, 1);
  unit->compiler = compiler;
  unit->directory = g_strdup(directory);
  unit->source = g_strdup(source);
  unit->language = language;
  g_ptr_array_add(build->units, unit);
  return unit;
}

static Unit *add_unit(Build *build, const Call *call, const Word *source) {
  Unit *unit =
      build_add_unit(build, call->compiler, call->directory, source->text, source->language);
  unit->flags = call_unit_flags(call, source);
  return unit;
}

static void add_link(Build *build, const Call *call) {
  g_autofree char *path = call_output(call, NULL);
  ProductKind kind = call->kind == CALL_LINK_SHARED ? PRODUCT_SHARED : PRODUCT_EXECUTABLE;
  Product *product = product_new(kind, path, call->directory);
  g_ptr_array_add(build->products, product);
  product->linker = call->compiler;
  FOR_EACH_WORD (word, call) {
    if (word->role == WORD_SOURCE) {
      g_array_append_vals(product->arguments, &(Argument){.unit = add_unit(build, call, word)}, 1);
      continue;
    }
    g_auto(GStrv) texts = word_link_arguments(word);
    for (char **text = texts; *text; text++)
      g_array_append_vals(product->arguments, &(Argument){.text = g_strdup(*text)}, 1);
  }
}

Build *build_from_compiler_call(char *const *argv, const char *directory, GError **error) {
  g_autoptr(Call) call = call_parse(argv, directory, words_user_environment(), error);
  if (!call)
    return NULL;
  if (call->kind == CALL_NO_CODE) {
    g_autofree char *command = shell_join(argv);
    fail(error, "this command compiles nothing:\n  %s", command);
    return NULL;
  }
  Build *build = build_new(call->directory);
  if (call->kind == CALL_LINK_EXECUTABLE || call->kind == CALL_LINK_SHARED)
    add_link(build, call);
  else
    FOR_EACH_WORD (word, call)
      if (word->role == WORD_SOURCE)
        add_unit(build, call, word);
  return build;
}

bool build_check_run(const Build *build, const char *run, GError **error) {
  g_autoptr(GHashTable) executables = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < build->products->len; i++) {
    const Product *product = build->products->pdata[i];
    if (product->kind == PRODUCT_EXECUTABLE)
      g_hash_table_add(executables, product->path);
  }
  g_auto(GStrv) words = NULL;
  g_autofree char *stranger = NULL;
  g_shell_parse_argv(run, NULL, &words, NULL);
  for (char **word = words; word && *word; word++) {
    (*word)[strcspn(*word, ";&|<>")] = '\0';
    g_autofree char *path = path_resolve(*word, build->root);
    if (g_hash_table_contains(executables, path))
      return true;
    if (word == words && strchr(*word, '/') && path_is_within(path, build->root) &&
        binary_kind(path) == BINARY_PROGRAM)
      stranger = g_steal_pointer(&path);
  }
  return !stranger || !g_hash_table_size(executables) ||
         fail(error,
              "--run starts %s, which the build command did not make. If it should have, "
              "remove that file or clean the build, and run this command again.",
              stranger);
}
