/* Writes a plan as a policy. */
#include "explain/catalog.h"
#include "explain/plan.h"

static char *section_of(BmoaMechanisms mechanisms) {
  if (mechanisms == mechanisms_of_stage(BMOA_STAGE_PLUGIN))
    return g_strdup("[*]\n");
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  FOR_EACH_MECHANISM (mechanism, mechanisms)
    g_strv_builder_add(builder, mechanism_table[mechanism].name);
  g_auto(GStrv) names = g_strv_builder_end(builder);
  g_autofree char *joined = g_strjoinv(",", names);
  return g_strdup_printf(names[1] ? "[{%s}]\n" : "[%s]\n", joined);
}

static void add_entry(GTree *sections, BmoaMechanisms mechanisms, const char *entry) {
  gpointer key = GUINT_TO_POINTER(mechanisms);
  GString *section = g_tree_lookup(sections, key);
  if (!section) {
    g_autofree char *header = section_of(mechanisms);
    section = g_string_new(header);
    g_tree_insert(sections, key, section);
  }
  g_string_append_printf(section, "%s\n", entry);
}

static int by_mechanisms(gconstpointer a, gconstpointer b) {
  return (int)GPOINTER_TO_UINT(a) - (int)GPOINTER_TO_UINT(b);
}

static gboolean move_section(gpointer key G_GNUC_UNUSED, gpointer section, gpointer policy) {
  g_autofree char *text = g_string_free(section, FALSE);
  g_string_append(policy, text);
  return FALSE;
}

char *plan_policy(const Analysis *analysis, const Plan *plan, BmoaMechanisms everywhere,
                  const Subject *subject) {
  BmoaMechanisms plugin = mechanisms_of_stage(BMOA_STAGE_PLUGIN);
  everywhere &= plugin;
  /* One text for all ways to switch everything off, so that they share one compile. */
  if (subject && everywhere && everywhere == (subject->present & plugin))
    return g_strdup(POLICY_ALL_OFF);

  g_autoptr(GTree) sections = g_tree_new(by_mechanisms);
  if (everywhere)
    add_entry(sections, everywhere, "src:*");
  for (guint i = 0; i < plan->len; i++) {
    const Toggle *toggle = plan_at(plan, i);
    if (!toggle->function || !(toggle->mechanisms & plugin) ||
        (subject && !subject_is_touched_by(subject, toggle)))
      continue;
    g_autofree char *entry = toggle->scope == SCOPE_LINE
                                 ? catalog_line_entry(analysis->catalog, toggle->file, toggle->line)
                                 : g_strdup(toggle->function->policy_entry);
    add_entry(sections, toggle->mechanisms & plugin, entry);
  }
  if (g_tree_nnodes(sections) == 0)
    return NULL;
  GString *policy = g_string_new(NULL);
  g_tree_foreach(sections, move_section, policy);
  return g_string_free(policy, FALSE);
}
