#include "cli/commands.h"

bool parse_options(int *argc, char ***argv, const GOptionEntry *options, const char *usage,
                   const char *summary, const char *example, GError **error) {
  g_autofree char *name = g_strconcat("bmoa ", (*argv)[0], NULL);
  g_autofree char *description = g_strdup_printf("Example:\n  %s\n", example);
  g_set_prgname(name);
  g_autoptr(GOptionContext) context = g_option_context_new(usage);
  g_option_context_set_summary(context, summary);
  g_option_context_set_description(context, description);
  g_option_context_add_main_entries(context, options, NULL);
  if (!g_option_context_parse(context, argc, argv, error))
    return false;

  /* GLib keeps the separator when a word after it starts with a dash. */
  for (int i = 1; i < *argc; i++) {
    if (strcmp((*argv)[i], "--") == 0) {
      memmove(*argv + i, *argv + i + 1, (size_t)(*argc - i - 1) * sizeof **argv);
      --*argc;
      break;
    }
  }
  (*argv)[*argc] = NULL;
  return true;
}
