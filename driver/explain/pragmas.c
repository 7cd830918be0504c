#include "explain/pragmas.h"

#include "explain/source.h"
#include "support/progress.h"

/* _Pragma keeps the lines where they are. A brace that opens no body fails to compile. */
static bool insert_pragmas(GString *text, int function_line, char **pragmas) {
  const char *at = text->str;
  for (int line = 1; at && line < function_line; line++)
    at = (at = strchr(at, '\n')) ? at + 1 : NULL;
  const char *brace = at ? strchr(at, '{') : NULL;
  gssize position = brace ? brace + 1 - text->str : -1;
  for (guint i = g_strv_length(pragmas); brace && i-- > 0;) {
    g_autofree char *pragma = g_strdup_printf(" _Pragma(\"%s\") ", pragmas[i]);
    g_string_insert(text, position, pragma);
  }
  return brace != NULL;
}

/* Spares a rebuild that is bound to fail. */
static bool can_take_pragmas(const Contrast *contrast, const Function *function,
                             BmoaMechanisms off) {
  const Workpiece *piece = &contrast->sides[CANDIDATE]->pieces[function->unit];
  return piece->unit->compiler->family == COMPILER_CLANG &&
         !source_is_of_library(contrast, function) &&
         !((off & BMOA_ONLY(BMOA_CONTRACTION)) &&
           flags_overrule_pragmas(piece->store, piece->unit));
}

static void edit_clear(gpointer edit) {
  g_strfreev(((SourceEdit *)edit)->pragmas);
}

static void free_text(gpointer text) {
  g_string_free(text, TRUE);
}

/* Edits copies of the culprits' files, by path. NULL if no pragma fits. */
static GArray *edit_sources(const Contrast *contrast, const Culprits *culprits, GHashTable *texts) {
  g_autoptr(GArray) edits = g_array_new(FALSE, FALSE, sizeof(SourceEdit));
  g_array_set_clear_func(edits, edit_clear);
  FOR_EACH (const Culprit, culprit, culprits->list) {
    const Function *function = culprit->function;
    BmoaMechanisms off = plan_mechanisms_in(culprit->toggles, function) | culprit->spliced;
    g_auto(GStrv) pragmas = mechanisms_pragmas(off);
    g_autofree char *original = NULL;
    if (!function || !pragmas || !can_take_pragmas(contrast, function, off) ||
        !g_file_get_contents(function->facts->place.file, &original, NULL, NULL))
      return NULL;
    Place place = function->facts->place;
    if (!g_hash_table_contains(texts, place.file))
      g_hash_table_insert(texts, (gpointer)place.file, g_string_new(original));
    if (!insert_pragmas(g_hash_table_lookup(texts, place.file), place.line, pragmas))
      return NULL;
    if (*pragmas)
      g_array_append_vals(edits, &(SourceEdit){function, g_steal_pointer(&pragmas)}, 1);
  }
  return edits->len ? g_steal_pointer(&edits) : NULL;
}

Remedy *pragmas_try(const Broad *broad, const Culprits *culprits, GError **error) {
  const Contrast *contrast = &broad->contrast;
  g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_text);
  g_autoptr(GArray) edits =
      culprits->list->len <= FEW_CULPRITS ? edit_sources(contrast, culprits, texts) : NULL;
  if (!edits)
    return g_new0(Remedy, 1);
  progress_step("trying pragmas");
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  GHashTableIter files;
  g_hash_table_iter_init(&files, texts);
  for (gpointer file = NULL, text = NULL; g_hash_table_iter_next(&files, &file, &text);) {
    g_autofree char *copy = store_text(contrast->sides[CANDIDATE]->engine->store, "edited",
                                       ((GString *)text)->str, error);
    if (!copy)
      return NULL;
    g_autofree char *mapping = g_strconcat("-Xclang=", file, ";", copy, NULL);
    g_strv_builder_add_many(flags, "-Xclang=-remap-file", mapping, NULL);
  }
  Remedy model = {.flags_off = plan_mechanisms_in(culprits->rest, NULL) &
                               ~mechanisms_of_stage(BMOA_STAGE_FRONT_END),
                  .catalog = broad->catalog,
                  .edits = g_steal_pointer(&edits),
                  .edit_flags = g_strv_builder_end(flags)};
  return remedy_try(contrast, model, error);
}
