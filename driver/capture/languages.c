/* A dry run on an empty file with the same suffix shows which front end would read it. */
#include "capture/languages.h"

#include "capture/binary.h"
#include "capture/paths.h"
#include "capture/questions.h"

/* Clang and flang tell their front end the language, and GCC has a program for each. */
static const char *const front_ends[] = {[LANGUAGE_C] =
                                             "\"-x\" \"(c|cpp-output)\"|^ \\S*/cc1 (?!.*-lang-asm)",
                                         [LANGUAGE_CXX] = "\"-x\" \"c\\+\\+|^ \\S*/cc1plus ",
                                         [LANGUAGE_FORTRAN] = "\"-x\" \"f(77|95)|^ \\S*/f951 "};

static bool has_job(const char *jobs, const char *pattern) {
  return g_regex_match_simple(pattern, jobs, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

static char *dry_run(const Compiler *compiler, const char *suffix, const char *forced) {
  g_autofree char *input = g_strconcat("input", suffix, NULL);
  char *command[] = {compiler->path, "-###", "-c", "-x", forced ? (char *)forced : "none", NULL};
  g_auto(Reply) reply = compiler_ask((Question){command, .empty_input = input});
  return g_strdup(reply.succeeded ? reply.messages : "");
}

static const char *jobs_for(const Compiler *compiler, const char *suffix, const char *forced) {
  static GMutex mutex;
  static GHashTable *known;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
  if (!known)
    known = g_hash_table_new(g_str_hash, g_str_equal);
  g_autofree char *key = g_strjoin("\n", compiler->path, suffix, forced, NULL);
  if (!g_hash_table_contains(known, key))
    g_hash_table_insert(known, g_strdup(key), dry_run(compiler, suffix, forced));
  return g_hash_table_lookup(known, key);
}

void language_of_input(const Compiler *compiler, const char *directory, Word *input) {
  const char *forced = input->forced_language;
  const char *suffix = strrchr(input->text, '.');
  g_autofree char *path = path_resolve(input->text, directory);
  input->role = forced ? WORD_OTHER_SOURCE : WORD_FILE;
  if (!forced && (!suffix || strchr(suffix, '/') || binary_kind(path) != BINARY_NONE))
    return;
  const char *jobs = jobs_for(compiler, forced ? "" : suffix, forced);
  if (has_job(jobs, "^ "))
    input->role = WORD_OTHER_SOURCE;
  input->is_header = has_job(jobs, "-emit-pch|--output-pch");
  for (Language language = 0; language < G_N_ELEMENTS(front_ends); language++)
    if (!input->is_header && !g_str_equal(input->text, "-") &&
        has_job(jobs, front_ends[language])) {
      input->role = WORD_SOURCE;
      input->language = language;
    }
}
