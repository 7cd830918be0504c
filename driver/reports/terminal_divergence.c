/* What the terminal says of an operation at which the strict builds part. */
#include "records/record.h"
#include "reports/terminal.h"
#include "support/causes.h"
#include "support/sides.h"

enum { SHOWN_CALLERS = 2 };

static bool is_at(const json_t *place, const json_t *culprit) {
  const json_t *lines = json_object_get(culprit, "lines");
  bool has_line = false;
  for (size_t i = 0; i < json_array_size(lines); i++)
    has_line |= json_equal(json_array_get(lines, i), json_object_get(place, "line"));
  return has_line && json_equal(json_object_get(place, "file"), json_object_get(culprit, "file"));
}

static const char *symbol_of(const char *operation) {
  static const char *const symbols[][2] = {
      {"fadd", "+"}, {"fsub", "-"}, {"fmul", "*"}, {"fdiv", "/"}};
  for (size_t i = 0; i < G_N_ELEMENTS(symbols); i++)
    if (g_str_equal(operation, symbols[i][0]))
      return symbols[i][1];
  return NULL;
}

static const char *operand_at(const json_t *execution, size_t index) {
  const char *text =
      json_string_value(json_array_get(json_object_get(execution, "operands"), index));
  return text ? text : "";
}

/* Such as "0.1 + 0.2", "tanhf(0.7)" or "cblas_ddot(200, 1, 1, and 2 pointers)". */
static char *operation_in_words(const json_t *execution) {
  const char *operation = shown_text(execution, "operation");
  if (symbol_of(operation))
    return g_strdup_printf("%s %s %s", operand_at(execution, 0), symbol_of(operation),
                           operand_at(execution, 1));
  GString *words = g_string_new(g_str_has_prefix(operation, "fpto") ? "to integer" : operation);
  g_string_append_c(words, '(');
  size_t count = json_array_size(json_object_get(execution, "operands"));
  for (size_t i = 0; i < count; i++)
    g_string_append_printf(words, "%s%s", i ? ", " : "", operand_at(execution, i));
  int pointers = json_get_int(execution, "pointers");
  if (pointers)
    g_string_append_printf(words, "%s%d pointer%s", count ? " and " : "", pointers,
                           pointers > 1 ? "s" : "");
  return g_string_free(g_string_append_c(words, ')'), FALSE);
}

/* A value that is only passed on is its own operand. */
static bool only_passes_on(const json_t *execution) {
  const char *operation = shown_text(execution, "operation");
  return g_str_equal(operation, "return") || g_str_equal(operation, "copy") ||
         g_str_has_prefix(operation, "argument of ");
}

static char *side_label(const json_t *divergence, const char *side) {
  const json_t *fills = json_object_get(divergence, "fills");
  return fills ? g_strdup_printf("fill 0x%02x", json_get_int(fills, side)) : g_strdup(side);
}

static void print_where(FILE *stream, const json_t *record, const json_t *execution) {
  const json_t *divergence = record_context(record, "divergence");
  styled(stream, STYLE_FAINT, "  (execution %" JSON_INTEGER_FORMAT,
         json_integer_value(json_object_get(execution, "execution")));
  if (json_get_int(divergence, "rank"))
    styled(stream, STYLE_FAINT, " in rank %d", json_get_int(divergence, "rank"));
  if (json_get_int(divergence, "thread"))
    styled(stream, STYLE_FAINT, " in thread %d", json_get_int(divergence, "thread"));
  if (!is_at(execution, record_whole_context(record)))
    styled(stream, STYLE_FAINT, " at %s:%d", shown_text(execution, "file"),
           json_get_int(execution, "line"));
  styled(stream, STYLE_FAINT, ")\n");
}

static bool is_folded(const json_t *execution) {
  return json_is_true(json_object_get(execution, "folded"));
}

/* One execution, as both sides had it. */
static void print_both(FILE *stream, const json_t *record, const char *lead, const json_t *both) {
  const json_t *own = json_object_get(both, "candidate");
  bool same_operands = json_equal(json_object_get(own, "operands"),
                                  json_object_get(json_object_get(both, "baseline"), "operands"));
  g_autofree char *shared = operation_in_words(own);
  styled(stream, STYLE_PLAIN, "  %s", lead);
  if (same_operands || only_passes_on(own))
    styled(stream, STYLE_PLAIN, ": %.200s", same_operands ? shared : shown_text(own, "operation"));
  print_where(stream, record, own);
  /* What an invalid conversion gives with a fill is the trace's own doing. */
  if (same_operands && json_object_get(record_context(record, "divergence"), "fills"))
    return;
  for (size_t i = 0; i < SIDE_COUNT; i++) {
    const json_t *execution = json_object_get(both, side_names[i]);
    g_autofree char *label = side_label(record_context(record, "divergence"), side_names[i]);
    g_autofree char *words = operation_in_words(execution);
    styled(stream, STYLE_PLAIN, "    %-10s ", label);
    if (!same_operands && !only_passes_on(own))
      styled(stream, STYLE_PLAIN, "%.200s = ", words);
    styled(stream, STYLE_PLAIN, "%.200s", shown_text(execution, "result"));
    styled(stream, STYLE_FAINT, "%s\n",
           !is_folded(json_object_get(both, "baseline")) && !is_folded(own) ? ""
           : is_folded(execution) ? "  (evaluated by the compiler)"
                                  : "  (from libm)");
  }
}

/* From the operation up to the culprit's line; or if it stands there, that function's callers. */
static void print_callers(FILE *stream, const json_t *record, const json_t *execution) {
  const json_t *context = record_whole_context(record);
  const json_t *callers = json_object_get(execution, "callers");
  size_t inside = 0;
  for (const json_t *place = execution; !is_at(place, context) && inside < json_array_size(callers);
       inside++)
    place = json_array_get(callers, inside);
  if (inside > 0)
    styled(stream, STYLE_FAINT, "  inside '%.100s', %zu call%s below this line\n",
           shown_text(execution, "function"), inside, inside > 1 ? "s" : "");
  for (size_t i = inside, shown = 0; i < json_array_size(callers) && shown < SHOWN_CALLERS; i++) {
    const json_t *caller = json_array_get(callers, i);
    if (json_is_true(json_object_get(caller, "in_library")) ||
        json_equal(json_object_get(caller, "function"), json_object_get(context, "function")))
      continue;
    styled(stream, STYLE_FAINT, "  called from '%.100s', %s:%d\n", shown_text(caller, "function"),
           shown_text(caller, "file"), json_get_int(caller, "line"));
    shown++;
  }
}

static void print_own_operations(FILE *stream, const json_t *blamed) {
  for (size_t i = 0; i < SIDE_COUNT; i++) {
    const json_t *execution = json_object_get(blamed, side_names[i]);
    if (json_is_object(execution))
      styled(stream, STYLE_PLAIN, "  the %s's own code: %s in '%.60s', %s:%d\n", side_names[i],
             shown_text(execution, "operation"), shown_text(execution, "function"),
             shown_text(execution, "file"), json_get_int(execution, "line"));
  }
}

static void print_evidence(FILE *stream, const json_t *record, Sign sign) {
  const json_t *divergence = record_context(record, "divergence");
  const json_t *blamed = json_object_get(divergence, "blamed");
  const json_t *threads = json_object_get(divergence, "threads");
  if (sign == SIGN_SAME_TERMS)
    styled(stream, STYLE_PLAIN,
           "  threads or ranks that share these terms: %d in the baseline, %d in the candidate\n",
           json_get_int(threads, "baseline"), json_get_int(threads, "candidate"));
  if (sign == SIGN_OTHER_OPERATIONS)
    print_own_operations(stream, blamed);
  bool is_written =
      sign == SIGN_WRITTEN ||
      (sign == SIGN_OTHER_INPUT && !json_equal(blamed, json_object_get(divergence, "first")));
  print_both(stream, record, is_written ? "first difference, written by" : "first difference",
             is_written ? blamed : json_object_get(divergence, "first"));
}

void terminal_divergence(FILE *stream, const json_t *record) {
  static const char *const remarks[SIGN_COUNT] = {
      [SIGN_NONE] = "no earlier operation differs: look at integers, indices and input",
      [SIGN_OTHER_INPUT] = "the call may have been given other input on each side",
      [SIGN_PROCESSOR] = "the processors, or their modes, give other bits for this instruction",
      [SIGN_REPLACED] =
          "for its constant argument, the compiler puts other code in the call's place",
      [SIGN_OTHER_CONSTANT] = "the source gives this operation another constant on each side",
      [SIGN_OTHER_INTEGER] =
          "the integer differs already: look at the sign of char, the width of long, and overflow",
      [SIGN_OUT_OF_RANGE] = "the number does not fit the integer type",
      [SIGN_FOLLOWS_FILL] = "the value depends on memory that was never set"};
  if (record_context(record, "folded_call"))
    print_both(stream, record, "first difference", record_context(record, "folded_call"));
  const json_t *divergence = record_context(record, "divergence");
  if (!divergence)
    return;
  const json_t *blamed = json_object_get(divergence, "blamed");
  const json_t *own = json_object_get(blamed, "candidate");
  Sign sign = sign_named(json_get_text(divergence, "sign"));
  print_evidence(stream, record, sign);
  print_callers(stream, record, json_is_object(own) ? own : json_object_get(blamed, "baseline"));
  const char *sanitizer = json_get_text(divergence, "sanitizer");
  if (remarks[sign])
    styled(stream, sanitizer ? STYLE_BAD : STYLE_PLAIN, "  %s\n", remarks[sign]);
  if (!sanitizer)
    return;
  styled(stream, STYLE_PLAIN, "  this is not rounding, and neither result is right; ");
  if (!json_object_get(divergence, "fortran"))
    styled(stream, STYLE_PLAIN, "%s shows it\n", sanitizer);
  else
    styled(stream, STYLE_PLAIN, "Fortran has no %s, but %s shows it\n", sanitizer,
           sign == SIGN_FOLLOWS_FILL ? "valgrind" : "gfortran's -ffpe-trap=invalid");
}

bool terminal_causes(FILE *stream, const json_t *summary) {
  const json_t *names = json_object_get(summary, "causes");
  for (size_t i = 0; i < json_array_size(names); i++) {
    const CauseInfo *cause = &cause_table[cause_named(json_string_value(json_array_get(names, i)))];
    styled(stream, STYLE_BOLD, "cause: ");
    styled(stream, STYLE_PLAIN, "%s (%s)\n", cause->name, cause->meaning);
  }
  return json_array_size(names) > 0;
}
