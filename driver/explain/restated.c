#include "explain/restated.h"

#include "compare/run_words.h"

/* Of Restatement: how the candidate's outputs change when it is run by `command`. */
static GArray *try_third_command(const Contrast *contrast, const ExplainOptions *options,
                                 const char *command, GError **error) {
  const Side *side = contrast->sides[CANDIDATE];
  g_autoptr(Runner) runner = runner_with(side->engine->runner, options->run, command, error);
  g_autoptr(Engine) engine =
      runner ? engine_derive(side->engine, side->engine->build, runner, error) : NULL;
  /* The other commands say little of its time: one more thread than there are cores may spin. */
  TrialRequest request = {side->objects, &side->link, .timeout = options->timeout};
  g_autoptr(Trial) third = engine ? engine_try(engine, &request, error) : NULL;
  g_auto(GStrv) words = run_words_of(options->run, command);
  return third ? run_words_find(contrast->goal.comparator, contrast->runs[CANDIDATE]->observation,
                                third->observation, words, &(bool){false})
               : NULL;
}

/* Its id in the candidate's own run, or NULL if it does not follow the command. */
static const char *id_if_following(const Restatement *seen, const GArray *third,
                                   char *const *words) {
  g_autofree char *varied = run_words_vary(seen->texts[1], words);
  if (g_str_equal(varied, seen->texts[1]))
    return seen->id;
  g_autofree char *id = run_words_take_out(seen->id, words);
  FOR_EACH (const Restatement, again, third) {
    g_autofree char *own_id = run_words_take_out(again->id, words);
    /* Only one of several ranks has a prefix. */
    if ((g_str_has_suffix(own_id, id) || g_str_has_suffix(id, own_id)) &&
        g_str_equal(again->texts[0], seen->texts[1]))
      return again->id;
  }
  return NULL;
}

GStrv restated_leave_out(const Contrast *contrast, Comparator *comparator,
                         const ExplainOptions *options, GError **error) {
  g_autoptr(GStrvBuilder) ids = g_strv_builder_new();
  if (!options->baseline_run || options->detect_only)
    return g_strv_builder_end(ids);
  g_auto(GStrv) words = run_words_of(options->baseline_run, options->run);
  bool others_differ = false;
  g_autoptr(GArray) found =
      run_words_find(comparator, contrast->runs[BASELINE]->observation,
                     contrast->runs[CANDIDATE]->observation, words, &others_differ);
  if (!found->len || !others_differ)
    return g_strv_builder_end(ids);
  g_autofree char *command = run_words_vary(options->run, words);
  bool has_numbers = !g_str_equal(command, options->run);
  g_autoptr(GArray) third =
      has_numbers ? try_third_command(contrast, options, command, error) : NULL;
  if (has_numbers && !third)
    return NULL;
  FOR_EACH (const Restatement, seen, found) {
    const char *own_id = id_if_following(seen, third, words);
    if (!own_id || strpbrk(seen->id, "*?") || strpbrk(own_id, "*?"))
      continue;
    comparator_ignore(comparator, seen->id);
    comparator_ignore(comparator, own_id);
    g_strv_builder_add(ids, seen->id);
  }
  return g_strv_builder_end(ids);
}
