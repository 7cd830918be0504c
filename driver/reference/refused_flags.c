#include "reference/refused_flags.h"

#include "capture/options.h"
#include "support/files.h"
#include "support/process.h"

typedef struct {
  const FlagQuestion *question;
  char *const *flags;
  GArray *starts; /* of guint: the first word of each option, and then the number of words */
  bool *refused;
} Inquiry;

static void *run_question(void *data, GError **error G_GNUC_UNUSED) {
  char **directory_and_command = data;
  bool accepted = run_tool(directory_and_command + 1, directory_and_command[0], NULL, NULL, NULL);
  return g_memdup2(&accepted, sizeof accepted);
}

static bool accepts_the_rest(const Inquiry *inquiry) {
  const FlagQuestion *question = inquiry->question;
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add_many(builder, question->directory, question->asked->path, NULL);
  for (guint i = 0; inquiry->flags[i]; i++)
    if (!inquiry->refused[i])
      g_strv_builder_add(builder, inquiry->flags[i]);
  g_strv_builder_addv(builder, (const char **)question->task);
  g_auto(GStrv) words = g_strv_builder_end(builder);
  g_autofree char *digest = digest_of_texts(words);
  g_autofree char *key = g_strconcat("accepts ", digest, NULL);
  return *(bool *)store_remember(question->store, key, run_question, (void *)words, g_free, NULL);
}

static void mark(const Inquiry *inquiry, guint first, guint end, bool refused) {
  const guint *starts = (const guint *)inquiry->starts->data;
  for (guint word = starts[first]; word < starts[end]; word++)
    inquiry->refused[word] = refused;
}

/* Adds the options from `first` to `end` to those accepted so far: all at once, or else by halves.
 */
static void admit(const Inquiry *inquiry, guint first, guint end) {
  mark(inquiry, first, end, false);
  if (first == end || accepts_the_rest(inquiry))
    return;
  mark(inquiry, first, end, true);
  if (end - first > 1) {
    admit(inquiry, first, (first + end) / 2);
    admit(inquiry, (first + end) / 2, end);
  }
}

bool *flags_refused(const FlagQuestion *question, char *const *flags) {
  g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(guint));
  guint word = 0;
  while (flags[word]) {
    g_array_append_val(starts, word);
    bool has_value =
        *flags[word] == '-' && option_of_compiler(question->author, flags + word).words == 2;
    word += has_value ? 2 : 1;
  }
  guint count = starts->len;
  g_array_append_val(starts, word);
  Inquiry inquiry = {question, flags, starts, g_new0(bool, word + 1)};
  admit(&inquiry, 0, count);
  /* One may have needed a later one, as -include needs -I. */
  for (guint i = 0; i < count; i++)
    if (inquiry.refused[g_array_index(starts, guint, i)])
      admit(&inquiry, i, i + 1);
  return inquiry.refused;
}
