#include "capture/build.h"

#include "capture/call.h"
#include "capture/generators.h"
#include "capture/words.h"
#include "support/process.h"

#include <stdio.h>

static void unit_free(void *data) {
  Unit *unit = data;
  g_free(unit->directory);
  g_free(unit->source);
  g_strfreev(unit->flags);
  g_free(unit->object);
  g_free(unit);
}

/* A preprocessor begins with a line marker that names its input. NULL if there is none. */
static char *preprocessed_from(const char *path) {
  char line[PATH_MAX] = "";
  FILE *file = fopen(path, "re");
  if (!file)
    return NULL;
  bool has_line = fgets(line, sizeof line, file);
  fclose(file);
  g_auto(GStrv) parts = g_regex_split_simple("^#(?: [01]|line) \"(.+)\"(?: 1)?$",
                                             has_line ? line : "", G_REGEX_RAW, 0);
  return parts[0] && parts[1] ? g_strcompress(parts[1]) : NULL;
}

const char *unit_path(const Unit *unit) {
  g_autofree char *own = g_canonicalize_filename(unit->source, unit->directory);
  g_autofree char *marked = preprocessed_from(own);
  g_autofree char *path = g_canonicalize_filename(marked ? marked : own, unit->directory);
  return g_intern_string(path);
}

GStrv product_flags(const Product *product) {
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  for (guint i = 0; i < product->arguments->len; i++) {
    const Argument *argument = &g_array_index(product->arguments, Argument, i);
    if (argument->text)
      g_strv_builder_add(flags, argument->text);
  }
  return g_strv_builder_end(flags);
}

void product_drop_flags(Product *product, const bool *dropped) {
  for (guint i = 0; i < product->arguments->len;)
    if (g_array_index(product->arguments, Argument, i).text && *dropped++)
      g_array_remove_index(product->arguments, i);
    else
      i++;
}

void product_add_texts(Product *product, char *const *texts) {
  for (; texts && *texts; texts++)
    g_array_append_vals(product->arguments, &(Argument){.text = g_strdup(*texts)}, 1);
}

void product_free(Product *product) {
  g_free(product->path);
  g_free(product->directory);
  g_free(product->archiver);
  g_free(product->unchecked);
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
  build->generators = g_ptr_array_new_with_free_func((GDestroyNotify)generator_free);
  build->refusals =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_error_free);
  return build;
}

void build_free(Build *build) {
  g_hash_table_unref(build->refusals);
  g_ptr_array_unref(build->generators);
  g_free(build->root);
  g_free(build->unchecked);
  g_ptr_array_unref(build->products);
  g_ptr_array_unref(build->units);
  g_free(build);
}

void build_note_unchecked(Build *build, const char *why) {
  if (build->unchecked)
    return;
  build->unchecked =
      g_strconcat("the build ran a program whose output cannot be checked: ", why, NULL);
  fprintf(stderr, "bmoa: note: %s\n", build->unchecked);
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
    product_add_texts(product, texts);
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

Build *build_part(const Build *build, GHashTable *products) {
  g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
  for (guint i = build->products->len; i-- > 0;) {
    const Product *product = build->products->pdata[i];
    if (!g_hash_table_contains(products, product) && !g_hash_table_contains(used, product))
      continue;
    g_hash_table_add(used, (gpointer)product);
    for (guint j = 0; j < product->arguments->len; j++) {
      const Argument *argument = &g_array_index(product->arguments, Argument, j);
      g_hash_table_add(used,
                       argument->unit ? (gpointer)argument->unit : (gpointer)argument->product);
    }
  }
  Build *part = build_new(build->root);
  const GPtrArray *const all[] = {build->units, build->products};
  GPtrArray *const kept[] = {part->units, part->products};
  for (size_t list = 0; list < G_N_ELEMENTS(all); list++) {
    g_ptr_array_set_free_func(kept[list], NULL);
    for (guint i = 0; i < all[list]->len; i++)
      if (g_hash_table_contains(used, all[list]->pdata[i]))
        g_ptr_array_add(kept[list], all[list]->pdata[i]);
  }
  return part;
}

const Product *build_add_copy(Build *build, const Product *original, const char *path) {
  Product *copy = product_new(original->kind, path, original->directory);
  copy->linker = original->linker;
  copy->archiver = g_strdup(original->archiver);
  copy->unchecked = g_strdup(original->unchecked);
  for (guint i = 0; i < original->arguments->len; i++) {
    Argument argument = g_array_index(original->arguments, Argument, i);
    argument.text = g_strdup(argument.text);
    g_array_append_val(copy->arguments, argument);
  }
  g_ptr_array_add(build->products, copy);
  return copy;
}

Build *build_copy(const Build *build) {
  Build *copy = build_new(build->root);
  g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < build->units->len; i++) {
    const Unit *own = build->units->pdata[i];
    Unit *unit = build_add_unit(copy, own->compiler, own->directory, own->source, own->language);
    unit->flags = g_strdupv(own->flags);
    unit->object = g_strdup(own->object);
    unit->is_remembered = own->is_remembered;
    g_hash_table_insert(copies, (gpointer)own, unit);
  }
  for (guint i = 0; i < build->products->len; i++) {
    const Product *own = build->products->pdata[i];
    const Product *product = build_add_copy(copy, own, own->path);
    g_hash_table_insert(copies, (gpointer)own, (gpointer)product);
    FOR_EACH (Argument, argument, product->arguments) {
      argument->unit = g_hash_table_lookup(copies, argument->unit);
      argument->product = g_hash_table_lookup(copies, argument->product);
    }
  }
  return copy;
}

void build_forget_objects(Build *build) {
  for (guint i = 0; i < build->units->len; i++)
    g_clear_pointer(&((Unit *)build->units->pdata[i])->object, g_free);
}

const Unit *build_counterpart(const Build *build, const Build *other, guint index) {
  const char *path = unit_path(other->units->pdata[index]);
  const Unit *namesake = NULL;
  /* Mostly it has the same index. */
  for (guint i = 0; i < build->units->len; i++) {
    const Unit *unit = build->units->pdata[(index + i) % build->units->len];
    const char *own = unit_path(unit);
    if (own == path)
      return unit;
    if (!namesake && g_str_equal(strrchr(own, '/'), strrchr(path, '/')))
      namesake = unit;
  }
  return namesake;
}

guint build_count_programs(const Build *build) {
  guint count = 0;
  for (guint i = 0; i < build->products->len; i++)
    count += ((const Product *)build->products->pdata[i])->kind == PRODUCT_EXECUTABLE;
  return count;
}

static bool is_generator(const Build *build, const Product *product) {
  for (guint i = 0; i < build->generators->len; i++)
    if (((const Generator *)build->generators->pdata[i])->program == product)
      return true;
  return false;
}

const Product *build_only_program(const Build *build) {
  bool is_alone = build_count_programs(build) == 1;
  const Product *program = NULL;
  for (guint i = 0; i < build->products->len; i++) {
    const Product *product = build->products->pdata[i];
    if (product->kind != PRODUCT_EXECUTABLE || (!is_alone && is_generator(build, product)))
      continue;
    if (program)
      return NULL;
    program = product;
  }
  return program;
}
