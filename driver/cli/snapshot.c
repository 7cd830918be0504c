#include "cli/commands.h"
#include "snapshot/gate.h"
#include "snapshot/print.h"
#include "support/parallel.h"

#define DEFAULT_FOLDER "bmoa-snapshots"
#define DEFAULT_OUT "bmoa-out/snapshot"

static bool add_globs(Settings *given, ListKind kind, char *const *globs, GError **error) {
  for (; globs && *globs; globs++) {
    if (!**globs || strpbrk(*globs, "\r\n"))
      return fail(error, "--%s needs a pattern of one line", list_names[kind]);
    settings_add(given, kind, *globs);
  }
  return true;
}

static bool read_action(Request *request, int argc, char **argv, GError **error) {
  if (argc < 2 || (!g_str_equal(argv[1], "update") && !g_str_equal(argv[1], "check")))
    return fail(error, "say `bmoa snapshot update` or `bmoa snapshot check`");
  request->updates = g_str_equal(argv[1], "update");
  request->command = argv + 2;
  return (argc > 2) != (request->database != NULL) ||
         fail(error, "give either -p compile_commands.json or -- COMPILE COMMAND");
}

static int answer_request(const Request *request, bool as_json, GError **error) {
  g_autoptr(Gate) gate = gate_make(request, error);
  if (!gate)
    return STATUS_TROUBLE;
  g_autoptr(json_t) answer =
      request->updates ? gate_update(gate, request, error) : gate_check(gate, error);
  if (!answer)
    return STATUS_TROUBLE;
  if (as_json) {
    json_dumpf(answer, stdout, JSON_INDENT(2));
    putchar('\n');
  } else {
    snapshot_print(stdout, answer, gate->sources->root, request->updates);
  }
  return json_is_true(json_object_get(answer, "fails")) ? STATUS_DIFFERENT : STATUS_SAME;
}

int command_snapshot(int argc, char **argv, GError **error) {
  g_autofree char *folder = NULL;
  g_autofree char *database = NULL;
  g_autofree char *out = NULL;
  g_autofree char *mode = NULL;
  g_auto(GStrv) files = NULL;
  g_auto(GStrv) functions = NULL;
  g_auto(GStrv) advisory = NULL;
  g_auto(GStrv) twins = NULL;
  gboolean as_json = FALSE;
  int jobs = 0;
  const GOptionEntry entries[] = {
      OPTION_TEXT("dir", &folder, "DIR", "Where the snapshots are (default: " DEFAULT_FOLDER ")"),
      {"database", 'p', 0, G_OPTION_ARG_FILENAME, (void *)&database,
       "Take the commands from this compile_commands.json", "FILE"},
      OPTION_TEXTS("file", &files, "GLOB", "Watch only these files (repeatable)"),
      OPTION_TEXTS("function", &functions, "GLOB[@FILE]",
                   "Watch only these functions (repeatable)"),
      OPTION_TEXTS("advisory", &advisory, "GLOB[@FILE]", "Report these functions without failing"),
      OPTION_TEXTS("twin", &twins, "SCALAR=SIMD",
                   "These functions must agree bit for bit (repeatable)"),
      OPTION_TEXT("mode", &mode, "MODE", "Compare the dataflow (default), or the whole ir"),
      OPTION_TEXT("out", &out, "DIR", "For records and the cache (default: " DEFAULT_OUT ")"),
      OPTION_FLAG("json", &as_json, "Print the answer as JSON"),
      OPTION_NUMBER("jobs", INT, &jobs, "N", "Compile N files at once (default: one a core)"),
      G_OPTION_ENTRY_NULL};
  if (!parse_options(&argc, &argv, entries, "update|check (-p FILE | -- COMPILE COMMAND...)",
                     "Keeps a snapshot of each function's code and results, and finds drift.",
                     "bmoa snapshot check -p build/compile_commands.json", error))
    return STATUS_TROUBLE;

  g_autoptr(Settings) given = settings_new();
  Request request = {.folder = folder ? folder : DEFAULT_FOLDER,
                     .out = out ? out : DEFAULT_OUT,
                     .database = database,
                     .given = given};
  if (!read_action(&request, argc, argv, error) ||
      (mode && !settings_set_mode(given, mode, error)) ||
      !add_globs(given, LIST_FILES, files, error) ||
      !add_globs(given, LIST_FUNCTIONS, functions, error) ||
      !add_globs(given, LIST_ADVISORY, advisory, error) ||
      !add_globs(given, LIST_TWINS, twins, error) ||
      (jobs < 0 && !fail(error, "--jobs cannot be negative")))
    return STATUS_TROUBLE;
  parallel_set_jobs(jobs);
  return answer_request(&request, as_json, error);
}
