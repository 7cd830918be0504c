#include "records/restore.h"

#include "support/files.h"

#define OPTION "-bmoa-policy="

char *restore_policy_path(const Results *results) {
  return g_build_filename(results->directory, "restore.policy", NULL);
}

static bool build_applies(const Build *build, const char *policy_path) {
  for (guint i = 0; i < build->units->len; i++) {
    const Unit *unit = build->units->pdata[i];
    for (char **flag = unit->flags; *flag; flag++) {
      const char *option = strstr(*flag, OPTION);
      g_autofree char *path =
          option ? g_canonicalize_filename(option + strlen(OPTION), unit->directory) : NULL;
      if (g_strcmp0(path, policy_path) == 0)
        return true;
    }
  }
  return false;
}

bool restore_policy_write(const Results *results, const Build *build, const char *policy,
                          GError **error) {
  g_autofree char *path = restore_policy_path(results);
  bool applied = build_applies(build, path);
  if (!policy)
    return applied || remove_tree(path, error);
  g_autofree char *earlier = NULL;
  if (applied && !g_file_get_contents(path, &earlier, NULL, error))
    return false;
  const char *comment =
      *policy ? "# Written by bmoa explain, which prints the flags that apply it.\n"
              : "# The fix needs no policy, only the flags that bmoa explain printed.\n";
  g_autofree char *text =
      g_strconcat(earlier ? earlier : "", earlier ? "\n" : comment, policy, NULL);
  return write_text(path, text, error);
}
