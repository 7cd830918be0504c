#include "variants/facts.h"

#include "support/files.h"

typedef bool (*Parser)(json_t *json, void *element, json_error_t *problem);

/* Appends to `array`. */
static bool parse_each(const json_t *list, Parser parse, GArray *array, json_error_t *problem) {
  for (size_t i = 0; i < json_array_size(list); i++) {
    g_array_set_size(array, array->len + 1);
    if (!parse(json_array_get(list, i), array->data + i * g_array_get_element_size(array), problem))
      return false;
  }
  return true;
}

static void intern_all(const char **const *texts, size_t count) {
  for (size_t i = 0; i < count; i++)
    *texts[i] = g_intern_string(*texts[i]);
}
#define INTERN(...)                                                                                \
  intern_all((const char **[]){__VA_ARGS__}, G_N_ELEMENTS(((const char **[]){__VA_ARGS__})))

static bool parse_line(json_t *json, void *element, json_error_t *problem) {
  LineFacts *line = element;
  json_t *mechanisms = NULL;
  if (json_unpack_ex(json, problem, 0, "{ss si so ss}", "file", &line->place.file, "line",
                     &line->place.line, "mechanisms", &mechanisms, "digest", &line->digest))
    return false;
  line->mechanisms = mechanisms_from_json(mechanisms);
  INTERN(&line->place.file, &line->digest);
  return true;
}

static bool parse_call(json_t *json, void *element, json_error_t *problem) {
  CallFacts *call = element;
  if (json_unpack_ex(json, problem, 0, "{ss ss si}", "symbol", &call->symbol, "file",
                     &call->place.file, "line", &call->place.line))
    return false;
  INTERN(&call->symbol, &call->place.file);
  return true;
}

static bool parse_function(json_t *json, void *element, json_error_t *problem) {
  FunctionFacts *function = element;
  function->lines = g_array_new(FALSE, TRUE, sizeof(LineFacts));
  function->calls = g_array_new(FALSE, TRUE, sizeof(CallFacts));
  json_t *mechanisms = NULL;
  json_t *lines = NULL;
  json_t *calls = NULL;
  int math_calls = 0;
  int escapes = 0;
  int helper = 0;
  if (json_unpack_ex(json, problem, 0, "{ss ss ss ss si so sb sb sb si si so so}", "symbol",
                     &function->symbol, "name", &function->name, "digest", &function->digest,
                     "file", &function->place.file, "line", &function->place.line, "mechanisms",
                     &mechanisms, "math_calls", &math_calls, "escapes", &escapes, "helper", &helper,
                     "instructions", &function->instructions, "operations", &function->operations,
                     "lines", &lines, "calls", &calls))
    return false;
  function->mechanisms = mechanisms_from_json(mechanisms);
  function->math_calls = math_calls;
  function->escapes = escapes;
  function->helper = helper;
  INTERN(&function->symbol, &function->name, &function->digest, &function->place.file);
  return parse_each(lines, parse_line, function->lines, problem) &&
         parse_each(calls, parse_call, function->calls, problem);
}

static void function_clear(gpointer data) {
  FunctionFacts *function = data;
  g_array_unref(function->lines);
  g_array_unref(function->calls);
}

Facts *facts_new(void) {
  Facts *facts = g_new0(Facts, 1);
  facts->functions = g_array_new(FALSE, TRUE, sizeof(FunctionFacts));
  g_array_set_clear_func(facts->functions, function_clear);
  return facts;
}

Facts *facts_read(const char *path, GError **error) {
  g_autoptr(json_t) json = read_json(path, error);
  if (!json)
    return NULL;
  Facts *facts = facts_new();
  json_t *functions = NULL;
  int complex_calls = 0;
  json_error_t problem;
  if (json_unpack_ex(json, &problem, 0, "{so si sb sO}", "functions", &functions, "instructions",
                     &facts->instructions, "complex_calls", &complex_calls, "outputs",
                     &facts->outputs) ||
      !parse_each(functions, parse_function, facts->functions, &problem)) {
    fail(error, "%s is not from this version's plugin: %s", path, problem.text);
    facts_free(facts);
    return NULL;
  }
  facts->complex_calls = complex_calls;
  return facts;
}

void facts_free(Facts *facts) {
  g_array_unref(facts->functions);
  json_decref(facts->outputs);
  g_free(facts);
}

const LineFacts *facts_line_at(const FunctionFacts *function, Place place) {
  FOR_EACH (const LineFacts, line, function ? function->lines : NULL)
    if (place_equal(line->place, place))
      return line;
  return NULL;
}

static bool parse_rewrite(json_t *json, void *element, json_error_t *problem) {
  Rewrite *rewrite = element;
  rewrite->partners = g_ptr_array_new();
  const json_t *partners = json_object_get(json, "partners");
  for (size_t i = 0; i < json_array_size(partners); i++)
    g_ptr_array_add(rewrite->partners,
                    (gpointer)g_intern_string(json_string_value(json_array_get(partners, i))));
  json_t *mechanisms = NULL;
  if (json_unpack_ex(json, problem, 0, "{ss ss ss si so s?s s?s s?s}", "symbol", &rewrite->symbol,
                     "pass", &rewrite->pass, "file", &rewrite->place.file, "line",
                     &rewrite->place.line, "mechanisms", &mechanisms, "before", &rewrite->before,
                     "after", &rewrite->after, "remark", &rewrite->remark))
    return false;
  rewrite->mechanisms = mechanisms_from_json(mechanisms);
  INTERN(&rewrite->symbol, &rewrite->pass, &rewrite->place.file, &rewrite->before, &rewrite->after,
         &rewrite->remark);
  return true;
}

static void rewrite_clear(gpointer rewrite) {
  g_ptr_array_unref(((Rewrite *)rewrite)->partners);
}

GArray *rewrites_new(void) {
  GArray *rewrites = g_array_new(FALSE, TRUE, sizeof(Rewrite));
  g_array_set_clear_func(rewrites, rewrite_clear);
  return rewrites;
}

GArray *rewrites_from_json(const json_t *trail, GError **error) {
  g_autoptr(GArray) rewrites = rewrites_new();
  json_error_t problem;
  if (parse_each(trail, parse_rewrite, rewrites, &problem))
    return g_steal_pointer(&rewrites);
  fail(error, "a trail is not from this version's plugin: %s", problem.text);
  return NULL;
}

json_t *rewrite_to_json(const Rewrite *rewrite) {
  return json_pack("{ss ss si ss so ss* ss* ss*}", "symbol", rewrite->symbol, "file",
                   rewrite->place.file, "line", rewrite->place.line, "pass", rewrite->pass,
                   "mechanisms", mechanisms_to_json(rewrite->mechanisms), "before", rewrite->before,
                   "after", rewrite->after, "remark", rewrite->remark);
}
