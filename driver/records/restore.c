#include "records/restore.h"

#include "records/record.h"
#include "support/files.h"

#define FILE_NAME "restore.policy"
#define DIGEST_KEY "restore_policy"
#define OPTION "-bmoa-policy="

char *restore_policy_path(const Results *results) {
  return g_build_filename(results->directory, FILE_NAME, NULL);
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

static const char *heading_of(const char *policy) {
  return *policy ? "# Written by bmoa explain, which prints the flags that apply it.\n"
                 : "# The fix needs no policy, only the flags that bmoa explain printed.\n";
}

static bool update_file(const char *path, const Build *build, const char *policy, GError **error) {
  bool applied = build_applies(build, path);
  if (!policy)
    return applied || remove_tree(path, error);
  g_autofree char *earlier = NULL;
  if (applied && !g_file_get_contents(path, &earlier, NULL, error))
    return false;
  g_autofree char *text =
      g_strconcat(earlier ? earlier : "", earlier ? "\n" : heading_of(policy), policy, NULL);
  return write_text(path, text, error);
}

bool restore_policy_write(const Results *results, const Build *build, const char *policy,
                          json_t *program, GError **error) {
  g_autofree char *path = restore_policy_path(results);
  if (!update_file(path, build, policy, error))
    return false;
  g_autofree char *digest = digest_of_file(path, NULL);
  record_set_context(program, DIGEST_KEY, json_text(digest));
  return true;
}

static bool names_policy(const json_t *words) {
  g_autofree char *text = json_dumps(words, JSON_COMPACT);
  return text && strstr(text, OPTION);
}

/* Records without a digest have the fix's own entries. Those of a policy that the build applied may
 * stand before them. */
static bool matches_fix(const char *directory, const char *text, const json_t *program,
                        const json_t *fix) {
  const char *cited = json_string_value(record_evidence(program, "candidate_commands"));
  g_autofree char *path = g_build_filename(directory, cited, NULL);
  g_autoptr(json_t) commands = read_json(path, NULL);
  const char *policy = json_string_value(record_context(fix, "policy"));
  policy = policy ? policy : "";
  if (names_policy(commands))
    return !fix || (text && g_str_has_suffix(text, policy));
  g_autofree char *expected = fix ? g_strconcat(heading_of(policy), policy, NULL) : NULL;
  return g_strcmp0(text, expected) == 0;
}

bool restore_policy_check(const char *directory, const json_t *records, GError **error) {
  g_autoptr(json_t) programs = records_about(records, "program");
  g_autoptr(json_t) fixes = records_about(records, "fix");
  const json_t *program = json_array_get(programs, 0);
  const json_t *stored = record_context(program, DIGEST_KEY);
  g_autofree char *path = g_build_filename(directory, FILE_NAME, NULL);
  g_autofree char *digest = digest_of_file(path, NULL);
  g_autofree char *text = NULL;
  g_file_get_contents(path, &text, NULL, NULL);
  bool holds = stored ? g_strcmp0(digest, json_string_value(stored)) == 0
                      : !program || matches_fix(directory, text, program, json_array_get(fixes, 0));
  return holds ||
         fail(error, "%s %s", path, text ? "is not the policy that was verified" : "is missing");
}
