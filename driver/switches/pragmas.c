#include "switches/pragmas.h"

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

/* NULL if the file cannot be read, or a function of `edits` has no body there. */
static char *edited_text(const char *file, const SourceEdit *edits, guint count) {
  g_autofree char *original = NULL;
  if (!g_file_get_contents(file, &original, NULL, NULL))
    return NULL;
  g_autoptr(GString) text = g_string_new(original);
  for (guint i = 0; i < count; i++)
    if (edits[i].function->place.file == file && edits[i].pragmas &&
        !insert_pragmas(text, edits[i].function->place.line, edits[i].pragmas))
      return NULL;
  return g_string_free(g_steal_pointer(&text), FALSE);
}

/* It refuses where a rebuild is bound to fail. */
bool pragmas_advise(const Workpiece *piece, BmoaMechanisms off, SourceEdit *edit) {
  if (piece->unit->compiler->family != COMPILER_CLANG ||
      ((off & BMOA_ONLY(BMOA_CONTRACTION)) && flags_overrule_pragmas(piece->store, piece->unit)))
    return false;
  edit->pragmas = mechanisms_pragmas(off);
  g_autofree char *text = edit->pragmas ? edited_text(edit->function->place.file, edit, 1) : NULL;
  return text != NULL;
}

bool pragmas_apply(const Workpiece *piece, const GArray *edits, char *const *flags,
                   const Object **object, GError **error) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_addv(builder, (const char **)flags);
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  FOR_EACH (const SourceEdit, edit, edits) {
    const char *file = edit->function->place.file;
    g_autofree char *text = g_hash_table_add(seen, (gpointer)file)
                                ? edited_text(file, array_start(edits), edits->len)
                                : NULL;
    if (!text)
      continue;
    g_autofree char *copy = store_text(piece->store, "edited", text, error);
    if (!copy)
      return false;
    g_autofree char *mapping = g_strconcat(file, ";", copy, NULL);
    g_strv_builder_add_many(builder, "-Xclang", "-remap-file", "-Xclang", mapping, NULL);
  }
  g_auto(GStrv) all = g_strv_builder_end(builder);
  *object = edit_as_user(piece, all, NULL, error);
  return *object != NULL;
}
