#include "cli/commands.h"
#include "reports/html.h"
#include "reports/sarif.h"
#include "support/files.h"

#include <errno.h>
#include <sys/stat.h>

static bool is_stdout(const char *path) {
  return strcmp(path, "-") == 0;
}

static bool are_one_file(const char *one, const char *other) {
  g_autofree char *first = g_canonicalize_filename(one, NULL);
  g_autofree char *second = g_canonicalize_filename(other, NULL);
  struct stat a;
  struct stat b;
  return strcmp(first, second) == 0 || (stat(one, &a) == 0 && stat(other, &b) == 0 &&
                                        a.st_dev == b.st_dev && a.st_ino == b.st_ino);
}

static bool check_target(const char *path, const char *directory, GError **error) {
  if (!path)
    return true;
  if (!*path || g_file_test(path, G_FILE_TEST_IS_DIR))
    return fail(error, "'%s' is not the name of a file to write", path);
  for (const char *const *name = (const char *[]){"records.jsonl", "restore.policy", NULL}; *name;
       name++) {
    g_autofree char *result = g_build_filename(directory, *name, NULL);
    if (are_one_file(path, result))
      return fail(error, "the report would overwrite %s", result);
  }
  return true;
}

/* A file is replaced at once or not at all. A pipe, a device or a link is written through. */
static bool write_report(const char *path, const char *text, GError **error) {
  struct stat status;
  if (is_stdout(path)) {
    fputs(text, stdout);
    return true;
  }
  if (lstat(path, &status) != 0 || S_ISREG(status.st_mode)) {
    g_autofree char *folder = g_path_get_dirname(path);
    return make_directory(folder, error) && write_text(path, text, error);
  }
  FILE *stream = fopen(path, "we");
  bool written = stream && fputs(text, stream) >= 0;
  return (stream && fclose(stream) == 0 && written) ||
         fail_with_errno(error, "cannot write %s", path);
}

/* Both are made before either is written, so that a refusal leaves no half of the job. */
static bool write_reports(const Answer *answer, const char *html, const char *sarif,
                          GError **error) {
  g_autofree char *log = sarif ? sarif_report(answer, error) : NULL;
  if (sarif && !log)
    return false;
  g_autofree char *folder = html ? g_path_get_dirname(html) : NULL;
  g_autofree char *page = html ? html_report(answer, folder, error) : NULL;
  return (!html || (page && write_report(html, page, error))) &&
         (!sarif || write_report(sarif, log, error));
}

int command_report(int argc, char **argv, GError **error) {
  g_autofree char *html = NULL;
  g_autofree char *sarif = NULL;
  const GOptionEntry entries[] = {
      OPTION_TEXT("html", &html, "FILE", "Write one self-contained web page (- for stdout)"),
      OPTION_TEXT("sarif", &sarif, "FILE", "Write a SARIF 2.1.0 log (- for stdout)"),
      G_OPTION_ENTRY_NULL};
  if (!parse_options(&argc, &argv, entries, "DIR",
                     "Shows the result folder of explain, matrix or snapshot check. Without an "
                     "option, it\nprints the answer again.",
                     "bmoa report bmoa-out --html report.html", error) ||
      (argc != 2 && !fail(error, "name one result folder, as in: bmoa report bmoa-out")) ||
      !check_target(html, argv[1], error) || !check_target(sarif, argv[1], error) ||
      (html && sarif && are_one_file(html, sarif) &&
       !fail(error, "--html and --sarif name the same file")))
    return STATUS_TROUBLE;

  g_autoptr(Answer) answer = answer_read(argv[1], error);
  if (answer && !html && !sarif)
    answer_print(stdout, answer);
  return answer && write_reports(answer, html, sarif, error) ? STATUS_SAME : STATUS_TROUBLE;
}
