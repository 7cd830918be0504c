/* What the terminal says of a culprit's pass. */
#include "abi/steps.h"
#include "records/pass.h"
#include "reports/terminal.h"

static bool has_role(const json_t *pair, PassRole role) {
  return g_str_equal(shown_text(pair, "role"), pass_role_names[role]);
}

/* Between two builds, whose pass it is matters. */
static char *name_in_words(const json_t *pair, const json_t *culprit, const json_t *program) {
  GString *text = g_string_new(NULL);
  const char *side = shown_text(pair, "side");
  bool is_front_end = pass_stage_named(json_get_text(pair, "stage")) == PASS_FRONT_END;
  if (json_get_text(culprit, "side"))
    g_string_printf(text, "the %s side's ", terminal_side(program, side));
  else if (is_front_end)
    g_string_assign(text, "the ");
  g_string_append(text, shown_text(pair, "pass"));
  if (json_get_text(pair, "argument"))
    g_string_append_printf(text, " (%s)", shown_text(pair, "argument"));
  const char *symbol = shown_text(pair, "symbol");
  if (!is_front_end && *symbol && !g_str_equal(symbol, shown_text(culprit, "symbol")))
    g_string_append_printf(text, " on @%.100s", symbol);
  return g_string_free(text, FALSE);
}

static void print_lines(FILE *stream, const json_t *change, const char *key, const char *heading,
                        size_t most) {
  const json_t *lines = json_object_get(change, key);
  g_autofree char *count_key = g_strconcat(key, "_lines", NULL);
  size_t count = (size_t)json_get_int(change, count_key);
  size_t shown = MIN(json_array_size(lines), count == most + 1 ? count : most);
  bool is_gone = g_str_equal(key, "before");
  bool stays = is_gone && json_is_true(json_object_get(change, "before_stays"));
  char sign = stays ? ' ' : is_gone ? '-' : '+';
  if (shown && heading)
    styled(stream, STYLE_FAINT, "    %s\n", heading);
  for (size_t i = 0; i < shown; i++)
    styled(stream,
           stays     ? STYLE_PLAIN
           : is_gone ? STYLE_BAD
                     : STYLE_GOOD,
           "    %c %.200s\n", sign,
           json_is_string(json_array_get(lines, i)) ? json_string_value(json_array_get(lines, i))
                                                    : "");
  if (count > shown && shown)
    styled(stream, STYLE_FAINT, "    %c and %zu more lines\n", sign, count - shown);
}

static void print_change(FILE *stream, const json_t *pair, size_t most) {
  bool selects = g_str_equal(shown_text(pair, "pass"), BMOA_STEPS_SELECTION);
  print_lines(stream, json_object_get(pair, "change"), "before",
              selects ? "selected strictly:" : NULL, most);
  print_lines(stream, json_object_get(pair, "change"), "after", selects ? "as built:" : NULL, most);
}

static void print_stages(FILE *stream, const json_t *culprit) {
  const json_t *stages = json_object_get(culprit, "stages");
  g_autoptr(json_t) plurals = json_array();
  for (size_t i = 0; i < json_array_size(stages); i++)
    if (json_is_string(json_array_get(stages, i)))
      json_array_append_new(plurals,
                            json_sprintf("the %ss", json_string_value(json_array_get(stages, i))));
  g_autofree char *words = list_in_words(plurals, NULL, PASS_STAGES);
  if (*words)
    styled(stream, STYLE_PLAIN, "  with the two compilers crossed, %s make the difference\n",
           words);
}

static void print_pair(FILE *stream, const json_t *pair, const json_t *culprit,
                       const json_t *program) {
  g_autofree char *name = name_in_words(pair, culprit, program);
  const char *rewriter =
      shown_text(json_array_get(json_object_get(culprit, "pass_pairs"), 0), "pass");
  bool is_named = json_is_true(json_object_get(pair, "named"));
  Style style = is_named ? STYLE_BOLD : STYLE_PLAIN;
  if (has_role(pair, PASS_REWRITES))
    styled(stream, style, "  the result changes at %s\n", name);
  else if (has_role(pair, PASS_REWRITES_INSTEAD))
    styled(stream, style, "  and in another way at %s\n", name);
  else if (has_role(pair, PASS_REWRITES_AGAIN))
    styled(stream, style, "  it changes again at %s\n", name);
  else if (is_named)
    styled(stream, style, "  the compilers part at %s, which decides what %s finds\n", name,
           rewriter);
  else if (has_role(pair, PASS_PREPARES))
    styled(stream, style, "  %s only prepares the ground for %s\n", name, rewriter);
  else
    styled(stream, style, "  %s keeps %s from changing the result there\n", name, rewriter);
}

void terminal_passes(FILE *stream, const json_t *culprit, const json_t *program,
                     size_t most_lines) {
  const json_t *pairs = json_object_get(culprit, "pass_pairs");
  if (most_lines)
    print_stages(stream, culprit);
  if (json_get_text(culprit, "pass_unknown"))
    styled(stream, STYLE_DOUBT, "  no pass can be shown: %s\n",
           shown_text(culprit, "pass_unknown"));
  for (int named_turn = 1; named_turn >= !most_lines; named_turn--)
    for (size_t i = 0; i < json_array_size(pairs); i++) {
      const json_t *pair = json_array_get(pairs, i);
      if (json_is_true(json_object_get(pair, "named")) != named_turn)
        continue;
      print_pair(stream, pair, culprit, program);
      if (most_lines &&
          (named_turn || has_role(pair, PASS_REWRITES) || has_role(pair, PASS_REWRITES_INSTEAD)))
        print_change(stream, pair, most_lines);
    }
}
