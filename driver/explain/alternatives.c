/* Looks for a plain flag or a pragma that does what the policy does, and records those that hold.
 */
#include "explain/plan.h"
#include "explain/rebuild.h"
#include "support/progress.h"

/* _Pragma keeps the lines where they are. A brace that opens no body fails to compile. */
static bool insert_pragmas(GString *text, int function_line, const json_t *pragmas) {
  const char *at = text->str;
  for (int line = 1; at && line < function_line; line++)
    at = (at = strchr(at, '\n')) ? at + 1 : NULL;
  const char *brace = at ? strchr(at, '{') : NULL;
  gssize position = brace ? brace + 1 - text->str : -1;
  for (size_t i = json_array_size(pragmas); brace && i-- > 0;) {
    g_autofree char *pragma =
        g_strdup_printf(" _Pragma(\"%s\") ", json_string_value(json_array_get(pragmas, i)));
    g_string_insert(text, position, pragma);
  }
  return brace != NULL;
}

static BmoaMechanisms off_in(const Plan *plan, const Function *function) {
  BmoaMechanisms off = 0;
  for (guint i = 0; i < plan->len; i++)
    if (plan_at(plan, i)->function == function)
      off |= plan_at(plan, i)->mechanisms;
  return off;
}

/* Spares a rebuild that is bound to fail. */
static bool can_take_pragmas(const Analysis *analysis, const Function *function) {
  const Workpiece *piece = &function->subject->pieces[SIDE_CANDIDATE];
  return piece->unit->compiler->family == COMPILER_CLANG &&
         !function_is_from_library(analysis, function) &&
         !((off_in(analysis->culprit_plan, function) & BMOA_ONLY(BMOA_CONTRACTION)) &&
           flags_overrule_pragmas(piece->store, piece->unit));
}

static void free_text(gpointer text) {
  g_string_free(text, TRUE);
}

/* Edits copies of the culprits' files, by path, and lists the edits. NULL if no pragma fits. */
static json_t *edit_sources(const Analysis *analysis, GHashTable *texts) {
  const Plan *plan = analysis->culprit_plan;
  g_autoptr(json_t) edits = json_array();
  for (guint i = 0; i < plan->len; i++) {
    const Function *function = plan_at(plan, i)->function;
    if (!function || (i > 0 && plan_at(plan, i - 1)->function == function))
      continue;
    g_auto(GStrv) texts_of_pragmas = mechanisms_pragmas(off_in(plan, function));
    g_autoptr(json_t) pragmas = texts_of_pragmas ? json_texts(texts_of_pragmas) : NULL;
    g_autofree char *original = NULL;
    if (!pragmas || !can_take_pragmas(analysis, function) ||
        !g_file_get_contents(function->file, &original, NULL, NULL))
      return NULL;
    if (!g_hash_table_contains(texts, function->file))
      g_hash_table_insert(texts, (gpointer)function->file, g_string_new(original));
    if (!insert_pragmas(g_hash_table_lookup(texts, function->file), function->line, pragmas))
      return NULL;
    json_array_append_new(edits, json_pack("{ss ss si sO}", "function", function->name, "file",
                                           analysis_short_path(analysis, function->file), "line",
                                           function->line, "pragmas", pragmas));
  }
  return json_array_size(edits) ? g_steal_pointer(&edits) : NULL;
}

static bool try_pragmas(Analysis *analysis, GError **error) {
  g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_text);
  g_autoptr(json_t) edits = edit_sources(analysis, texts);
  if (!edits)
    return true;
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  GHashTableIter files;
  g_hash_table_iter_init(&files, texts);
  for (gpointer file = NULL, text = NULL; g_hash_table_iter_next(&files, &file, &text);) {
    g_autofree char *copy =
        store_text(analysis->engine->store, "edited", ((GString *)text)->str, error);
    if (!copy)
      return false;
    g_autofree char *mapping = g_strconcat("-Xclang=", file, ";", copy, NULL);
    g_strv_builder_add_many(builder, "-Xclang=-remap-file", mapping, NULL);
  }
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  Remedy remedy = {.flags = flags,
                   .plan = analysis->culprit_plan,
                   .flags_off = plan_mechanisms(analysis->culprit_plan, SCOPE_EVERYWHERE)};
  /* A pragma that the compiler refuses there is just no alternative. */
  json_t *record = NULL;
  if (remedy_verify(analysis, &remedy, "alternative", &record, NULL) && record)
    record_set_context(record, "edits", g_steal_pointer(&edits));
  return true;
}

bool record_alternatives(Analysis *analysis, GError **error) {
  progress_step("looking for a fix without the plugin");
  json_t *record = NULL;
  Remedy by_flags = {.flags_off = analysis->needed, .suspects_only = true};
  if ((analysis->needed & mechanisms_of_stage(BMOA_STAGE_PLUGIN)) &&
      !remedy_verify(analysis, &by_flags, "alternative", &record, error))
    return false;
  return !analysis->culprit_plan || try_pragmas(analysis, error);
}
