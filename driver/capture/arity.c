/* The tool gets each option followed by a probe, an option that no tool knows. It complains of the
 * probes that it read as options; the others were taken as values. */
#include "capture/arity.h"

#include "capture/questions.h"

#define PROBE "--bmoa-probe-"

static GMutex mutex;
static GHashTable *answers; /* a tool's identity and an option -> whether it takes a word */

typedef struct {
  const char *identity;
  const char *path, *dry_run; /* the option that keeps it from doing anything */
} Tool;

static char *complaints_of(const Tool *tool, char *const *options, guint count) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add_many(builder, tool->path, tool->dry_run, NULL);
  /* Without an input, gfortran stops at -o. */
  if (tool->dry_run)
    g_strv_builder_add(builder, "/dev/null");
  for (guint i = 0; i <= count; i++) {
    g_autofree char *probe = g_strdup_printf(PROBE "%u", i);
    if (i < count)
      g_strv_builder_add(builder, options[i]);
    g_strv_builder_add(builder, probe);
  }
  g_auto(GStrv) command = g_strv_builder_end(builder);
  g_auto(Reply) reply = compiler_ask((Question){.command = command});
  return g_steal_pointer(&reply.messages);
}

static bool is_refused(const char *complaints, guint probe) {
  g_autofree char *pattern =
      g_strdup_printf("(unknown argument:?|unsupported option|unrecognized (command.line )?option) "
                      "\\S*'(\\e\\[[\\d;]*[mK])*" PROBE "%u\\b",
                      probe);
  return g_regex_match_simple(pattern, complaints, G_REGEX_RAW, 0);
}

static char *key_of(const Tool *tool, const char *option) {
  return g_strconcat(tool->identity, " ", option, NULL);
}

/* A last probe follows no option. If that is not refused, the tool has stopped early: at a value
 * that it could not use, or at an option such as -dumpversion. Then it is asked in halves. */
static void ask(const Tool *tool, char *const *options, guint count) {
  g_autofree char *complaints = complaints_of(tool, options, count);
  bool is_whole = is_refused(complaints, count);
  if (!is_whole && count > 1) {
    ask(tool, options, count / 2);
    ask(tool, options + count / 2, count - count / 2);
    return;
  }
  for (guint i = 0; i < count; i++) {
    bool takes = !is_refused(complaints, i) && (is_whole || strstr(complaints, PROBE "0"));
    g_hash_table_insert(answers, key_of(tool, options[i]), GINT_TO_POINTER(takes));
  }
}

/* These hold their value in every tool, and many are new in each command of a build. */
static bool is_joined(const char *word) {
  return word[1] && word[2] && strchr("DUILW", word[1]);
}

static bool takes_word(const Tool *tool, char *const *words) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
  if (!answers)
    answers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *first = key_of(tool, *words);
  if (!g_hash_table_contains(answers, first)) {
    g_autoptr(GPtrArray) options = g_ptr_array_new();
    for (; *words; words++) {
      g_autofree char *key = key_of(tool, *words);
      if (**words == '-' && (*words)[strspn(*words, "-")] && !is_joined(*words) &&
          !g_hash_table_contains(answers, key) &&
          !g_ptr_array_find_with_equal_func(options, *words, g_str_equal, NULL))
        g_ptr_array_add(options, *words);
    }
    if (options->len)
      ask(tool, (char **)options->pdata, options->len);
  }
  return g_hash_table_lookup(answers, first) != NULL;
}

bool compiler_option_takes_word(const Compiler *compiler, char *const *words) {
  return !is_joined(*words) &&
         takes_word(&(Tool){compiler->identity, compiler->path, "-###"}, words);
}

/* The linker stops at the first option that it does not know, before it opens any file. */
bool linker_option_takes_word(const char *option) {
  return !is_joined(option) &&
         takes_word(&(Tool){"ld", "ld", NULL}, (char *[]){(char *)option, NULL});
}
