/* What the terminal says of the two sides themselves. */
#include "records/record.h"
#include "reports/terminal.h"

static const json_t *side_in(const json_t *program, const char *side) {
  return json_object_get(record_context(program, "sides"), side);
}

static bool sides_share(const json_t *program, const char *key) {
  return json_equal(json_object_get(side_in(program, "baseline"), key),
                    json_object_get(side_in(program, "candidate"), key));
}

char *terminal_baseline(const json_t *program) {
  static const char *const keys[] = {"baseline_build", "baseline", "baseline_run"};
  g_autoptr(GString) words = g_string_new(NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
    const char *text = json_string_value(record_context(program, keys[i]));
    if (text)
      g_string_append_printf(words, "%s%s", words->len ? "; " : "", text);
  }
  return words->len ? g_strdup_printf("the baseline (%s)", words->str)
                    : g_strdup("the strict build");
}

const char *terminal_side(const json_t *program, const char *side) {
  static const char *const processors[][2] = {
      {"aarch64", "AArch64"}, {"x86_64", "x86-64"}, {"i386", "32-bit x86"}};
  const char *processor = shown_text(side_in(program, side), "processor");
  for (size_t i = 0; i < G_N_ELEMENTS(processors) && !sides_share(program, "processor"); i++)
    if (g_str_equal(processor, processors[i][0]))
      return processors[i][1];
  return side;
}

char *terminal_untried(const json_t *program) {
  const json_t *candidate = side_in(program, "candidate");
  if (!candidate)
    return NULL;
  const char *level =
      json_string_value(json_array_get(json_object_get(candidate, "optimization"), 0));
  bool is_optimized = level && !g_str_equal(level, "-O0");
  bool is_arm = g_str_equal(shown_text(candidate, "processor"), "aarch64");
  const struct {
    bool is_same;
    const char *what, *option;
  } rows[] = {{sides_share(program, "optimization"), "optimization level",
               is_optimized ? "--baseline=-O0" : "--baseline=-O2"},
              {sides_share(program, "processor") && sides_share(program, "target_flags"), "target",
               is_arm ? "--baseline=--target=x86_64-linux-gnu" : "--baseline=-march=CPU"},
              {!record_context(program, "baseline_run"), "threads", "--baseline-run COMMAND"}};
  g_autoptr(json_t) same = json_array();
  g_autoptr(json_t) options = json_array();
  for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
    if (rows[i].is_same) {
      json_array_append_new(same, json_string(rows[i].what));
      json_array_append_new(options, json_string(rows[i].option));
    }
  g_autofree char *what = list_in_words(same, NULL, G_N_ELEMENTS(rows));
  g_autofree char *how = list_in_words(options, NULL, G_N_ELEMENTS(rows));
  return *what ? g_strdup_printf("both had the same %s; try others with %s", what, how) : NULL;
}

char *terminal_result_of_fix(const json_t *fix) {
  const json_t *gives = json_object_get(fix, "gives");
  if (!gives)
    return NULL;
  const char *ending = json_get_int(gives, "exit_status") ? ", and still fail" : "";
  return json_get_text(gives, "side")
             ? g_strdup_printf("both then give the %s's outputs%s", json_get_text(gives, "side"),
                               ending)
             : g_strdup_printf(
                   "both then give %.80s = %.80s; the outputs as a whole are new to both%s",
                   shown_text(gives, "id"), shown_text(gives, "value"), ending);
}
