/* Whether two sides that agree do so in any result. */
#include "compare/file_pairs.h"
#include "compare/learning.h"
#include "compare/samples.h"
#include "compare/text_scan.h"

typedef struct {
  bool selected; /* any output is */
  bool steady;   /* one of them does not vary */
  bool has_value, has_real, has_stdout, has_stderr, has_file;
} Survey;

/* `opening` and `closing` stand around the number of a part, as in "name[3]" and "name:3". */
static bool selects_any_part(const Comparator *comparator, const char *name, size_t count,
                             const char *opening, const char *closing) {
  bool selected = comparator_selects(comparator, name, name);
  for (size_t i = 0; !selected && i <= count && comparator_selects_parts(comparator); i++) {
    g_autofree char *id = g_strdup_printf("%s%s%zu%s", name, opening, i, closing);
    selected = comparator_selects(comparator, name, id);
  }
  return selected;
}

static void survey_values(const Comparator *comparator, const Observation *run,
                          const Observation *repeat, Survey *survey) {
  g_autoptr(Alignment) runs = alignment_new(run, repeat);
  for (guint i = 0; i < runs->matches->len; i++) {
    const Match *match = runs->matches->pdata[i];
    const Series *series = match->base;
    if (!series || !series->count)
      continue;
    survey->has_value = true;
    survey->has_real |= !bmoa_is_integer(series->site.type);
    if (!survey->steady && selects_any_part(comparator, series->id, series->count - 1, "[", "]")) {
      survey->selected = true;
      survey->steady = series->count > count_unjudged(comparator, match);
    }
  }
}

static bool agree_closely(Span a, Span b) {
  for (Span x, y; next_number(&a, &x) && next_number(&b, &y);)
    if (!(difference_between(value_of_text(x), value_of_text(y)).relative <= ROUNDING_LIKE) ||
        (span_compare(x, y) != 0 && !memchr(x.data, '.', x.size)))
      return false;
  return true;
}

static bool has_steady_line(Span a, Span b) {
  for (Span x, y; span_take_line(&a, &x) && span_take_line(&b, &y);)
    if (without_padding(x).size &&
        (span_compare(x, y) == 0 || (wording_hash(x) == wording_hash(y) && agree_closely(x, y))))
      return true;
  return false;
}

static void survey_files(const Comparator *comparator, const Observation *run,
                         const Observation *repeat, Survey *survey) {
  g_autoptr(GArray) pairs = pair_files(run, repeat, comparator->variation.names, NULL);
  for (guint i = 0; i < pairs->len; i++) {
    const PathPair *pair = &g_array_index(pairs, PathPair, i);
    if (!pair->paths[0])
      continue;
    g_autoptr(GBytes) own = observation_file(run, pair->paths[0]);
    g_autoptr(GBytes) other = pair->paths[1] ? observation_file(repeat, pair->paths[1]) : NULL;
    Span content = span_of(own);
    bool is_stream = !strchr(pair->paths[0], '/');
    survey->has_stdout |= content.size && g_str_equal(pair->paths[0], "stdout");
    survey->has_stderr |= content.size && g_str_equal(pair->paths[0], "stderr");
    survey->has_file |= !is_stream;
    bool binary = is_binary(content);
    if (survey->steady || !selects_any_part(comparator, file_name(pair->paths[0]),
                                            binary ? content.size : count_newlines(content) + 1,
                                            binary ? "@" : ":", ""))
      continue;
    survey->selected = true;
    const Spot *words = variation_spot(&comparator->variation, hash_number(pair->key, SPOT_WORDS));
    if (binary)
      survey->steady = other && (!words || words->unjudged < content.size / WORD_SIZE);
    else if (content.size)
      survey->steady = has_steady_line(content, span_of(other)) ||
                       variation_spot(&comparator->variation, hash_number(pair->key, SPOT_ORDER));
    else
      survey->steady = !is_stream && !pair->alias;
  }
}

/* It printed its usage, or could not find its input. */
static bool failed_at_once(const Observation *run, const Survey *survey) {
  if (run->status.code == 0 || survey->has_real || survey->has_file)
    return false;
  bool never_rounded = true;
  for (guint i = 0; i < run->processes->len; i++)
    never_rounded &= ((const Process *)run->processes->pdata[i])->header.never_rounded != 0;
  return survey->has_stdout || survey->has_value ? never_rounded : survey->has_stderr;
}

bool comparator_check_compared(const Comparator *comparator, const Observation *run,
                               const Observation *repeat, GError **error) {
  Survey survey = {0};
  survey_values(comparator, run, repeat, &survey);
  survey_files(comparator, run, repeat, &survey);
  bool has_status = comparator_selects(comparator, STATUS_NAME, STATUS_NAME);
  if (!survey.selected && !has_status)
    return fail(error, "nothing was compared: --only and --ignore leave no output of the program");
  /* If the user asks for the exit status alone, that is the result. */
  if (survey.selected && failed_at_once(run, &survey))
    return fail(error,
                "nothing was compared: both builds exit with status %d without putting out a "
                "result; if the program needs arguments or input, give its command with --run",
                run->status.code);
  Sample status = sample_of_status();
  bool status_is_result =
      has_status && !variation_allows(&comparator->variation, &status) &&
      (!survey.selected || !(survey.has_value || survey.has_stdout || survey.has_file));
  bool is_silent = has_status && !g_hash_table_size(comparator->variation.spots) &&
                   !g_hash_table_size(comparator->variation.texts);
  return survey.steady || status_is_result || is_silent ||
         fail(error, "nothing was compared: every output varies from run to run. Fix the "
                     "program's seeds or any read of memory that was never set, name results with "
                     "--return or bmoa.h, or compare only the "
                     "exit status with --only 'exit status'");
}
