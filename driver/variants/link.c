#include "variants/link.h"

#include "compare/observation.h"
#include "support/files.h"
#include "support/process.h"
#include "variants/flags.h"
#include "variants/link_job.h"

/* Longer commands go through a response file. */
enum { MAX_DIRECT_ARGUMENTS = 1000 };

typedef struct {
  Store *store;
  const LinkEdit *edit;
  const char *salt;
  GHashTable *paths;   /* Unit or Product -> its file in this variant */
  GHashTable *digests; /* Unit or Product -> the digest of that file */
} Linker;

typedef struct {
  const Linker *linker;
  const Product *product;
} ProductLink;

static char *output_path(const Product *product, const char *folder) {
  g_autofree char *name = g_path_get_basename(product->path);
  return g_build_filename(folder, name, NULL);
}

/* The Unit or Product that an argument stands for, or NULL for plain text. */
static gconstpointer input_at(const Product *product, guint index) {
  const Argument *argument = &g_array_index(product->arguments, Argument, index);
  return argument->unit ? (gconstpointer)argument->unit : argument->product;
}

/* `names` says what to write for the build's own objects and libraries. */
static GStrv command_of(const ProductLink *link, GHashTable *names, const char *output,
                        GError **error) {
  const Product *product = link->product;
  const LinkEdit *edit = link->linker->edit;
  const Compiler *compiler = product->linker;
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  if (compiler)
    g_strv_builder_add_many(words, compiler->path, "-w", "-o", output, NULL);
  else
    g_strv_builder_add_many(words, product->archiver, "qcsD", output, NULL);

  for (guint i = 0; i < product->arguments->len; i++) {
    const Argument *argument = &g_array_index(product->arguments, Argument, i);
    gconstpointer input = input_at(product, i);
    g_strv_builder_add(words, input ? g_hash_table_lookup(names, input) : argument->text);
  }
  if (compiler) {
    if (edit->flags)
      g_strv_builder_addv(words, (const char **)edit->flags);
    flags_add_link_off(compiler, edit->off, words);
    g_auto(GStrv) flags = product_flags(product);
    g_autofree char *processor = compiler_target_processor(compiler, flags);
    if (!observation_add_link_flags(processor, words, error))
      return NULL;
  }
  return g_strv_builder_end(words);
}

/* Unlike a shell, these tools read a backslash as an escape inside any quotes. */
static char *response_file_of(char *const *words) {
  GString *text = g_string_new(NULL);
  for (; *words; words++) {
    g_autoptr(GString) word = g_string_new(*words);
    g_string_replace(word, "\\", "\\\\", 0);
    g_string_replace(word, "\"", "\\\"", 0);
    g_string_append_printf(text, "\"%s\"\n", word->str);
  }
  return g_string_free(text, FALSE);
}

/* The linker's own command behind `command`, which command_of made; or NULL. */
static GStrv shortcut_of(const ProductLink *link, GHashTable *names, const char *output,
                         char **command) {
  const Product *product = link->product;
  const Compiler *compiler = product->linker;
  if (!command || !compiler || g_strv_length(command) > MAX_DIRECT_ARGUMENTS)
    return NULL;
  g_autoptr(GPtrArray) files = g_ptr_array_new_null_terminated(1, NULL, TRUE);
  g_ptr_array_add(files, (gpointer)output);
  for (guint i = 0; i < product->arguments->len; i++)
    if (input_at(product, i))
      g_ptr_array_add(files, g_hash_table_lookup(names, input_at(product, i)));
  return link_job_of(link->linker->store, compiler, product->directory, command,
                     (char **)files->pdata);
}

static bool run_linker(const char *folder, void *data, GError **error) {
  const ProductLink *link = data;
  g_autofree char *output = output_path(link->product, folder);
  g_auto(GStrv) command = command_of(link, link->linker->paths, output, error);
  if (!command)
    return false;
  store_count(link->linker->store, COST_LINKS);
  /* A link that fails is repeated, so that the error quotes a command that the user knows. */
  g_auto(GStrv) shortcut = shortcut_of(link, link->linker->paths, output, command);
  if (shortcut && run_tool(shortcut, link->product->directory, NULL, NULL, NULL))
    return true;
  if (g_strv_length(command) <= MAX_DIRECT_ARGUMENTS)
    return run_tool(command, link->product->directory, NULL, NULL, error);

  g_autofree char *arguments = response_file_of(command + 1);
  g_autofree char *response = g_strconcat("@", output, ".arguments", NULL);
  char *short_command[] = {command[0], response, NULL};
  return write_text(response + 1, arguments, error) &&
         run_tool(short_command, link->product->directory, NULL, NULL, error);
}

static bool link_product(Linker *linker, const Product *product, Linked *linked, GError **error) {
  ProductLink link = {linker, product};
  g_autofree char *place = g_strjoin(" ", linker->salt, product->directory, product->path, NULL);
  g_auto(GStrv) key = command_of(&link, linker->digests, place, error);
  /* Flags that make no difference to the linker make none to the store. */
  g_auto(GStrv) plain_key = shortcut_of(&link, linker->digests, place, key);
  g_autofree char *folder =
      key ? store_folder(linker->store, "products", plain_key ? plain_key : key, run_linker, &link,
                         error)
          : NULL;
  if (!folder)
    return false;
  char *path = output_path(product, folder);
  g_hash_table_insert(linker->paths, (gpointer)product, path);
  const char *digest = store_file_digest(linker->store, path, error);
  g_auto(GStrv) command = digest ? command_of(&link, linker->paths, path, error) : NULL;
  if (!command)
    return false;
  g_hash_table_insert(linker->digests, (gpointer)product, (gpointer)digest);

  json_array_append_new(linked->commands,
                        json_pack("{so so}", "directory", json_text(product->directory), "command",
                                  json_texts(command)));
  if (product->kind != PRODUCT_ARCHIVE) {
    g_hash_table_insert(linked->replacements, g_strdup(product->path), g_strdup(path));
    g_autofree char *so_far = linked->digest;
    linked->digest = digest_of_texts((char *[]){so_far, (char *)digest, NULL});
  }
  return true;
}

Linked *link_products(Store *store, const Build *build, const Object *const *objects,
                      const LinkEdit *edit, const char *salt, GError **error) {
  g_autoptr(GHashTable) paths = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_autoptr(GHashTable) digests = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < build->units->len; i++) {
    g_hash_table_insert(paths, build->units->pdata[i], g_strdup(objects[i]->path));
    g_hash_table_insert(digests, build->units->pdata[i], objects[i]->digest);
  }

  g_autoptr(Linked) linked = g_new0(Linked, 1);
  linked->replacements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  linked->digest = g_strdup("");
  linked->commands = json_array();
  const LinkEdit unchanged = {0};
  Linker linker = {store, edit ? edit : &unchanged, salt, paths, digests};
  for (guint i = 0; i < build->products->len; i++)
    if (!link_product(&linker, build->products->pdata[i], linked, error))
      return NULL;
  return g_steal_pointer(&linked);
}

Linked *linked_copy(const Linked *linked) {
  Linked copy = {g_hash_table_ref(linked->replacements), g_strdup(linked->digest),
                 json_incref(linked->commands)};
  return g_memdup2(&copy, sizeof copy);
}

void linked_free(Linked *linked) {
  g_hash_table_unref(linked->replacements);
  g_free(linked->digest);
  json_decref(linked->commands);
  g_free(linked);
}
