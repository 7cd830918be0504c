#include "divergence/library.h"

#include "capture/binary.h"

#include <math.h>

/* Addresses, integers and text all look like extreme numbers. A sign may be a library's choice. */
static bool are_other_numbers(Value base, Value changed) {
  static const long double ordinary = 1e60;
  static const long double rounding = 1e-3;
  long double a = fabsl(value_approximate(base));
  long double b = fabsl(value_approximate(changed));
  return fminl(a, b) > 1 / ordinary && fmaxl(a, b) < ordinary &&
         fabsl(a - b) > rounding * fmaxl(a, b);
}

/* NAME=VALUE, unless the value is a data file or a fraction. */
static bool is_setting(const char *word, const char *root) {
  if (!g_regex_match_simple("^[A-Z_][A-Z0-9_]*=(?![-+]?[0-9]*[.][0-9]+([edED][-+]?[0-9]+)?$)", word,
                            G_REGEX_RAW, 0))
    return false;
  g_autofree char *path = g_canonicalize_filename(strchr(word, '=') + 1, root);
  return !g_file_test(path, G_FILE_TEST_IS_REGULAR) || binary_kind(path) != BINARY_NONE;
}

/* The words of a side's run command, without the build's own programs. */
static GStrv input_words(const Traced *traced, bool with_settings) {
  const Engine *engine = traced->side->engine;
  g_auto(GStrv) words = g_strsplit_set(runner_command(engine->runner), " \t\n", -1);
  g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
  for (char **word = words; *word; word++) {
    g_autofree char *path = g_canonicalize_filename(*word, engine->build->root);
    bool is_plumbing = !**word || g_str_equal(*word, "env") ||
                       (!with_settings && is_setting(*word, engine->build->root)) ||
                       g_hash_table_contains(traced->plain->linked->replacements, path);
    if (!is_plumbing)
      g_strv_builder_add(kept, *word);
  }
  return g_strv_builder_end(kept);
}

bool have_same_words(const TracedPair *pair, bool with_settings) {
  g_auto(GStrv) base = input_words(pair->builds[BASELINE], with_settings);
  g_auto(GStrv) changed = input_words(pair->builds[CANDIDATE], with_settings);
  return g_strv_equal((const char *const *)base, (const char *const *)changed);
}

static bool have_one_command(const TracedPair *pair) {
  return g_str_equal(runner_command(pair->builds[BASELINE]->side->engine->runner),
                     runner_command(pair->builds[CANDIDATE]->side->engine->runner));
}

/* A call that parses input rounds too. Where the commands differ only in the environment, that may
 * still name other input: then the results are far apart. */
static bool may_have_other_input(const TracedPair *pair, const BmoaDetail *calls, Shape result) {
  return !have_same_words(pair, false) ||
         (!have_one_command(pair) &&
          are_other_numbers(shape_lane(result, calls[BASELINE].result, 0),
                            shape_lane(result, calls[CANDIDATE].result, 0)));
}

/* A call that only fetches its result, from a file, a clock or another process, rounds nothing. */
static Sign sign_of_call(const TracedPair *pair, const BmoaDetail *calls, Shape result, Sign sign) {
  bool computes_alike = ((calls[BASELINE].flags | calls[CANDIDATE].flags) & BMOA_HAS_ROUNDED) &&
                        memcmp(calls[0].operands, calls[1].operands, sizeof calls->operands) == 0 &&
                        !may_have_other_input(pair, calls, result);
  for (size_t i = 0; i < BMOA_TRACE_ADDRESSES; i++)
    computes_alike &=
        !are_other_numbers(value_from_bytes(BMOA_TYPE_DOUBLE, &calls[BASELINE].pointees[i]),
                           value_from_bytes(BMOA_TYPE_DOUBLE, &calls[CANDIDATE].pointees[i]));
  return computes_alike ? sign : SIGN_OTHER_INPUT;
}

void library_watch(Order *order, const Clue *clue) {
  order->head.watched_bytes = shape_bytes(clue->shape);
  memcpy(order->watched, clue->origins, sizeof order->watched);
}

void library_blame_writer(const TracedPair *pair, const Traces *traces, BmoaStream stream,
                          const Clue *clue, Diagnosis *diagnosis) {
  BmoaDetail writers[SIDE_COUNT];
  for (SideIndex side = 0; side < SIDE_COUNT; side++) {
    const Stream *own = trace_stream(traces->of[side], stream);
    if (!own || !own->head->writer.at.site ||
        memcmp(own->head->writer.result, clue->bytes[side], shape_bytes(clue->shape)) != 0)
      return;
    writers[side] = own->head->writer;
  }
  if (writers[BASELINE].at.site != writers[CANDIDATE].at.site)
    return;
  diagnosis->sign = sign_of_call(pair, writers, clue->shape, SIGN_WRITTEN);
  diagnosis->written = clue->shape;
  memcpy(diagnosis->blamed, writers, sizeof writers);
}

bool library_find_maker(Order *order, const Clue *clue, Diagnosis *diagnosis, GError **error) {
  unsigned bytes = shape_bytes(clue->shape);
  if (bytes != sizeof(float) && bytes != sizeof(double))
    return true;
  order->head.watched_bytes = bytes;
  for (SideIndex side = 0; side < SIDE_COUNT; side++) {
    order->watched[side] = (BmoaAddress){BMOA_ANYWHERE, 0};
    memcpy(&order->watched[side].offset, clue->bytes[side], bytes);
  }
  g_auto(Traces) traces = {0};
  if (!order_run_both(order, &traces, error))
    return false;
  library_blame_writer(order->pair, &traces, order->head.mark_stream, clue, diagnosis);
  return true;
}

void library_blame_callee(const TracedPair *pair, const TraceMismatch *call, Diagnosis *diagnosis) {
  const TraceSite *site = site_at(pair->sites, call->site);
  if (site->kind == BMOA_SITE_CALL && call->same_operands &&
      !((call->details[BASELINE].flags | call->details[CANDIDATE].flags) & BMOA_RAN_OWN_CODE))
    diagnosis->sign = sign_of_call(pair, call->details, site->result, SIGN_RETURNED);
}

/* The processor, and the words of the links that can choose a library. */
static char *choice_of_libraries(const Side *side) {
  g_autofree char *processor = side_processor(side);
  GString *choice = g_string_new(processor);
  const GPtrArray *products = side->engine->build->products;
  for (guint i = 0; i < products->len; i++) {
    g_auto(GStrv) flags = product_flags(products->pdata[i]);
    for (char **flag = flags; *flag; flag++)
      if (g_regex_match_simple("^([^-]|-l|-L|-Wl,|-static|--sysroot)", *flag, G_REGEX_RAW, 0))
        g_string_append_printf(choice, " %s", *flag);
  }
  return g_string_free(choice, FALSE);
}

static bool have_one_libm(const TracedPair *pair) {
  g_autofree char *base = choice_of_libraries(pair->builds[BASELINE]->side);
  g_autofree char *changed = choice_of_libraries(pair->builds[CANDIDATE]->side);
  return g_str_equal(base, changed) && have_one_command(pair);
}

Sign library_sign_of_math(const TracedPair *pair, const TraceMismatch *call) {
  unsigned base = call->details[BASELINE].flags;
  unsigned changed = call->details[CANDIDATE].flags;
  if ((base | changed) & BMOA_IS_FOLDED)
    return SIGN_FOLDED;
  return ((base | changed) & BMOA_HAS_KNOWN_OPERAND) && have_one_libm(pair) ? SIGN_REPLACED
                                                                            : SIGN_RETURNED;
}
