#include "compare/run_words.h"

#include "compare/changes.h"

/* More than this many are no description of a run. */
enum { MAX_RESTATEMENTS = 100 };

/* Words stand at even places, and what is between them at odd ones. */
static GStrv split(const char *text) {
  return g_regex_split_simple("([^[:alnum:]\\x80-\\xff]+)", text, G_REGEX_RAW, 0);
}

static bool is_among(const char *word, char *const *words) {
  return g_strv_contains((const char *const *)words, word);
}

GStrv run_words_of(const char *command, const char *other) {
  g_auto(GStrv) first = split(command);
  g_auto(GStrv) second = split(other);
  char **const parts[] = {first, second};
  g_autoptr(GStrvBuilder) own = g_strv_builder_new();
  for (int side = 0; side < 2; side++)
    for (guint i = 0; parts[side][i]; i++)
      if (i % 2 == 0 && *parts[side][i] && !is_among(parts[side][i], parts[!side]))
        g_strv_builder_add(own, parts[side][i]);
  return g_strv_builder_end(own);
}

char *run_words_take_out(const char *text, char *const *words) {
  g_auto(GStrv) parts = split(text);
  for (char **part = parts; *part; part++)
    if (is_among(*part, words))
      **part = '\0';
  return g_strjoinv("", parts);
}

/* A smaller number asks for no more of the machine, so that comes first. */
static char *another_number(guint64 number, char *const *words) {
  for (guint64 other = number > 1 ? number - 1 : number + 1;; other++) {
    g_autofree char *text = g_strdup_printf("%" G_GUINT64_FORMAT, other);
    if (!is_among(text, words))
      return g_steal_pointer(&text);
  }
}

char *run_words_vary(const char *text, char *const *words) {
  g_auto(GStrv) parts = split(text);
  for (char **part = parts; *part; part++) {
    guint64 number = 0;
    if (is_among(*part, words) &&
        g_ascii_string_to_unsigned(*part, 10, 0, G_MAXUINT32, &number, NULL)) {
      g_free(*part);
      *part = another_number(number, words);
    }
  }
  return g_strjoinv("", parts);
}

/* Blanks may pad a number, so only words count. */
static bool differ_only_in(const char *a, const char *b, char *const *words) {
  g_auto(GStrv) first = split(a);
  g_auto(GStrv) second = split(b);
  guint count = g_strv_length(first);
  bool differ = false;
  for (guint i = 0; count == g_strv_length(second) && i < count; i += 2) {
    if (g_str_equal(first[i], second[i]))
      continue;
    if (!is_among(first[i], words) || !is_among(second[i], words))
      return false;
    differ = true;
  }
  return differ;
}

typedef struct {
  const Alignment *alignment;
  char *const *words;
  GArray *found;
  bool others_differ;
} Lookout;

static void restatement_clear(gpointer data) {
  Restatement *restatement = data;
  g_free(restatement->id);
  g_free(restatement->texts[0]);
  g_free(restatement->texts[1]);
}

static bool consider(const Change *change, void *data) {
  Lookout *work = data;
  if (change->tolerated)
    return true;
  bool is_exact = change->text || (change->kind == CHANGE_VALUE && change->match->count == 1 &&
                                   bmoa_is_integer(change->values[0].type));
  if (!is_exact || work->found->len == MAX_RESTATEMENTS) {
    work->others_differ = true;
    return true;
  }
  Restatement one = {
      change_id(change),
      {change_text(change, work->alignment, 0), change_text(change, work->alignment, 1)}};
  if (one.texts[0] && one.texts[1] && differ_only_in(one.texts[0], one.texts[1], work->words)) {
    g_array_append_val(work->found, one);
  } else {
    restatement_clear(&one);
    work->others_differ = true;
  }
  return true;
}

GArray *run_words_find(const Comparator *comparator, const Observation *base,
                       const Observation *changed, char *const *words, bool *others_differ) {
  g_autoptr(Alignment) alignment = alignment_new(base, changed);
  Lookout work = {alignment, words, g_array_new(FALSE, FALSE, sizeof(Restatement)), false};
  g_array_set_clear_func(work.found, restatement_clear);
  walk_changes(&(Walk){comparator, alignment, comparator->tolerance, consider, .context = &work});
  *others_differ = work.others_differ;
  return work.found;
}
