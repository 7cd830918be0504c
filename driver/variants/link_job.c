#include "variants/link_job.h"

#include "capture/paths.h"
#include "support/files.h"
#include "support/process.h"

/* Stands for a file in the job, with the file's number after it. */
#define MARK "bmoa-linked-file-"

/* A wrapper may do more than its jobs show, and so does gcc. */
static bool is_clang_itself(const Compiler *compiler) {
  g_autofree char *real = path_resolve(compiler->path, NULL);
  g_autofree char *name = g_path_get_basename(real);
  g_autoptr(GMappedFile) file = g_mapped_file_new(real, FALSE, NULL);
  return compiler->family == COMPILER_CLANG && g_str_has_prefix(name, "clang") && file &&
         g_mapped_file_get_length(file) >= 4 &&
         memcmp(g_mapped_file_get_contents(file), "\177ELF", 4) == 0;
}

/* NULL unless there is one job, and it uses each file only as a whole word. */
static GStrv only_job(const char *listing) {
  const char *start = strstr(listing, "\n \"");
  g_autofree char *line = start ? g_strndup(start + 1, strcspn(start + 1, "\n")) : NULL;
  g_auto(GStrv) job = NULL;
  if (!line || strstr(start + 1, "\n \"") || !g_shell_parse_argv(line, NULL, &job, NULL))
    return NULL;
  for (char **word = job; *word; word++)
    if (strstr(*word, MARK) &&
        !(g_str_has_prefix(*word, MARK) &&
          g_ascii_string_to_unsigned(*word + strlen(MARK), 10, 0, G_MAXUINT, NULL, NULL)))
      return NULL;
  return g_steal_pointer(&job);
}

typedef struct {
  const Compiler *compiler;
  const char *directory;
  char **command;
} Question;

/* An empty job stands for none, so that the store remembers that too. */
static void *ask(void *data, GError **error G_GNUC_UNUSED) {
  const Question *question = data;
  g_autofree char *listing = NULL;
  GStrv job = is_clang_itself(question->compiler) &&
                      run_tool(question->command, question->directory, NULL, &listing, NULL)
                  ? only_job(listing)
                  : NULL;
  return (void *)(job ? job : g_new0(char *, 1));
}

GStrv link_job_of(Store *store, const Compiler *compiler, const char *directory,
                  char *const *command, char *const *files) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  unsigned count = 0;
  for (; *command; command++) {
    /* As linker arguments, inputs need not exist. */
    bool is_file = g_strcmp0(*command, files[count]) == 0;
    g_autofree char *mark =
        is_file ? g_strdup_printf("%s" MARK "%u", count ? "-Wl," : "", count) : NULL;
    g_strv_builder_add(builder, is_file ? mark : *command);
    count += is_file;
  }
  g_strv_builder_add(builder, "-###");
  g_auto(GStrv) shape = g_strv_builder_end(builder);
  g_autofree char *digest = digest_of_texts(shape);
  g_autofree char *key = g_strconcat("link job ", digest, directory, NULL);
  char **job = (char **)store_remember(store, key, ask, &(Question){compiler, directory, shape},
                                       (GDestroyNotify)g_strfreev, NULL);
  if (!*job)
    return NULL;
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  for (; *job; job++) {
    unsigned long number =
        g_str_has_prefix(*job, MARK) ? strtoul(*job + strlen(MARK), NULL, 10) : count;
    g_strv_builder_add(words, number < count ? files[number] : *job);
  }
  return g_strv_builder_end(words);
}
