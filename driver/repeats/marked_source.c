#include "repeats/marked_source.h"

#include "repeats/statements.h"

/* One side's source. The sets hold hashes. */
typedef struct {
  Statements all;
  GHashTable *hashes;  /* of its statements */
  GHashTable *strings; /* in those that the other side lacks */
  GHashTable *shapes;  /* of those, each to a GPtrArray of such Statements in their order */
} Source;

typedef struct {
  Source own, other;
  GHashTable *switches; /* names that are given a constant once, which differs between the sides */
  GHashTable *tested;   /* those of them that stand as a condition */
  MarkRules rules;
  GString *text;
  const char *copied;
} Marking;

static gpointer key_of(guint64 hash) {
  return GSIZE_TO_POINTER(hash);
}

static gpointer key_of_token(const Token *token) {
  return key_of(hash_span(HASH_START, token->text));
}

static const Statement *statement_at(const Source *source, guint index) {
  return &g_array_index(source->all.statements, Statement, index);
}

static const Token *tokens_in(const Source *source, const Statement *statement) {
  return &g_array_index(source->all.tokens, Token, statement->first);
}

static Source source_of(Span text) {
  Source source = {statements_of(text), g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                   g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref)};
  for (guint i = 0; i < source.all.statements->len; i++)
    g_hash_table_add(source.hashes, key_of(statement_at(&source, i)->hash));
  return source;
}

static void source_clear(Source *source) {
  statements_clear(&source->all);
  g_hash_table_unref(source->hashes);
  g_hash_table_unref(source->strings);
  g_hash_table_unref(source->shapes);
}

static bool lacks(const Source *source, const Statement *statement) {
  return !g_hash_table_contains(source->hashes, key_of(statement->hash));
}

static void find_differences(Source *source, const Source *other) {
  for (guint i = 0; i < source->all.statements->len; i++) {
    const Statement *statement = statement_at(source, i);
    if (!lacks(other, statement))
      continue;
    if (!g_hash_table_contains(source->shapes, key_of(statement->shape)))
      g_hash_table_insert(source->shapes, key_of(statement->shape), g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(source->shapes, key_of(statement->shape)),
                    (gpointer)statement);
    for (const Token *token = tokens_in(source, statement), *end = token + statement->count;
         token < end; token++)
      if (token->kind == TOKEN_STRING)
        g_hash_table_add(source->strings, key_of_token(token));
  }
}

/* How many statements of this shape that only its side has come before it. */
static guint rank_of(const Marking *marking, const Statement *statement) {
  GPtrArray *alike = g_hash_table_lookup(marking->own.shapes, key_of(statement->shape));
  guint rank = 0;
  return alike && g_ptr_array_find(alike, statement, &rank) ? rank : 0;
}

/* The other side's statement of this shape, or NULL. It `is_sure` if both have equally many. */
static const Statement *twin_of(const Marking *marking, const Statement *statement, bool *is_sure) {
  const GPtrArray *own = g_hash_table_lookup(marking->own.shapes, key_of(statement->shape));
  const GPtrArray *other = g_hash_table_lookup(marking->other.shapes, key_of(statement->shape));
  *is_sure = own && other && own->len == other->len && lacks(&marking->other, statement);
  return other ? other->pdata[*is_sure ? rank_of(marking, statement) : 0] : NULL;
}

/* Whether the other side has this statement with another constant at `index`. */
static bool constant_differs(const Marking *marking, const Statement *statement, guint index) {
  const Statement *twin = twin_of(marking, statement, &(bool){false});
  const Token *token = &tokens_in(&marking->own, statement)[index];
  return twin && twin->count == statement->count && token_is_constant(token) &&
         lacks(&marking->other, statement) &&
         span_compare(token->text, tokens_in(&marking->other, twin)[index].text) != 0;
}

static void find_switches(Marking *marking) {
  g_autoptr(GHashTable) assigned = g_hash_table_new(NULL, NULL);
  for (guint s = 0; s < marking->own.all.statements->len; s++) {
    const Statement *statement = statement_at(&marking->own, s);
    const Token *tokens = tokens_in(&marking->own, statement);
    for (guint i = 0; i + 3 < statement->count; i++) {
      if (tokens[i].kind != TOKEN_NAME || !token_is(&tokens[i + 1], "="))
        continue;
      bool is_first = g_hash_table_add(assigned, key_of_token(&tokens[i]));
      if (is_first && constant_differs(marking, statement, i + 2) &&
          strchr(";,", *tokens[i + 3].text.data))
        g_hash_table_add(marking->switches, key_of_token(&tokens[i]));
      else
        g_hash_table_remove(marking->switches, key_of_token(&tokens[i]));
    }
  }
}

/* The one token of the condition that ends before `end`, if the build fixes its value; or NULL. */
static const Token *fixed_condition(const Marking *marking, const Token *first, const Token *end) {
  int parentheses = 0;
  for (; end > first && token_is(end - 1, ")"); end--)
    parentheses++;
  const Token *value = end > first ? end - 1 : NULL;
  if (!value ||
      !(token_is_constant(value) || g_hash_table_contains(marking->switches, key_of_token(value))))
    return NULL;
  const Token *start = value;
  for (; start > first && (token_is(start - 1, "!") || (parentheses && token_is(start - 1, "(")));
       start--)
    parentheses -= token_is(start - 1, "(");
  static const char *const before[] = {"(", ",", "=", "<<", "return", "if", "constexpr"};
  for (size_t i = 0; !parentheses && start > first && i < G_N_ELEMENTS(before); i++)
    if (token_is(start - 1, before[i]))
      return value;
  return !parentheses && start == first ? value : NULL;
}

static const Token *past_parentheses(const Token *token, const Token *end) {
  for (int depth = 0; token < end; token++) {
    depth += token_is(token, "(") - token_is(token, ")");
    if (!depth && token_is(token, ")"))
      return token + 1;
  }
  return end;
}

/* What decides the course of a statement. */
typedef struct {
  bool at_run_time;
  const Token *fixed; /* a condition that the build fixes, or NULL */
} Course;

/* Whether the other side has this statement with the same tokens up to `end`. */
static bool starts_alike(const Marking *marking, const Statement *statement, const Token *end) {
  if (!lacks(&marking->other, statement))
    return true;
  const Statement *twin = twin_of(marking, statement, &(bool){false});
  const Token *tokens = tokens_in(&marking->own, statement);
  bool alike = twin && twin->count == statement->count;
  for (guint i = 0; alike && tokens + i < end; i++)
    alike = span_compare(tokens[i].text, tokens_in(&marking->other, twin)[i].text) == 0;
  return alike;
}

/* If `is_free`, an `if` that both sides make, such as for the first rank, is passed over. */
static Course course_of(const Marking *marking, const Statement *statement, bool is_free) {
  /* The strings of the last three are for the compiler. */
  static const char *const untouched[] = {"for", "while", "switch",  "&&",
                                          "||",  "asm",   "__asm__", "__attribute__"};
  const Token *first = tokens_in(&marking->own, statement);
  const Token *end = first + statement->count;
  Course course = {0};
  for (const Token *token = first; token < end; token++) {
    for (size_t i = 0; i < G_N_ELEMENTS(untouched); i++)
      course.at_run_time |= token_is(token, untouched[i]);
    if (!token_is(token, "?") && !token_is(token, "if"))
      continue;
    const Token *past = token_is(token, "?") ? token : past_parentheses(token, end);
    const Token *fixed = fixed_condition(marking, first, past);
    if (!fixed && past > token && is_free && !course.fixed &&
        starts_alike(marking, statement, past)) {
      token = past - 1;
      continue;
    }
    course.at_run_time |= !fixed;
    if (fixed && !course.fixed &&
        (!token_is_constant(fixed) || constant_differs(marking, statement, (guint)(fixed - first))))
      course.fixed = fixed;
  }
  return course;
}

static void copy_up_to(Marking *marking, const Token *token) {
  g_string_append_len(marking->text, marking->copied, token->text.data - marking->copied);
  marking->copied = span_end(token->text);
}

/* What a fixed condition chooses has no counterpart, as the other side does not choose it. */
static unsigned tag_of(const Marking *marking, const Statement *statement, guint index,
                       bool is_chosen) {
  bool is_sure = false;
  const Statement *twin = twin_of(marking, statement, &is_sure);
  const Token *other =
      is_sure && twin->count == statement->count ? &tokens_in(&marking->other, twin)[index] : NULL;
  bool has_counterpart = !is_chosen && other && other->kind == TOKEN_STRING &&
                         !g_hash_table_contains(marking->own.strings, key_of_token(other));
  guint64 number = hash_number(marking->rules.salt, is_sure ? statement->shape : statement->hash);
  number = (number >> 16U) + ((guint64)rank_of(marking, statement) * statement->count) + index;
  return (unsigned)(number % (TAG_COUNT / 2) * 2) + has_counterpart;
}

/* Marks end before each line feed and each conversion of printf, and start again after it. */
static void mark_string(Marking *marking, const Token *token, unsigned tag) {
  static const char mark[] = "\\177";
  if (marking->rules.is_result[tag])
    return;
  guchar code[TAG_SIZE];
  g_unichar_to_utf8(FIRST_TAG_CODE + tag, (char *)code);
  g_autofree char *opening = g_strdup_printf("%s\\%o\\%o", mark, code[0], code[1]);
  copy_up_to(marking, token);
  g_string_append_printf(marking->text, "\"%s", opening);
  const char *end = span_end(token->text) - 1;
  bool inside = true;
  for (const char *p = token->text.data + 1, *next; p < end; p = next) {
    next = p + 1 + (*p == '\\');
    if (*p == '%')
      next = MIN(end, next + strspn(next, "-+#0123456789.*$hlLzjt'") + 1);
    bool is_text = *p != '%' && !(*p == '\\' && p[1] == 'n');
    if (is_text != inside)
      g_string_append(marking->text, is_text ? opening : mark);
    inside = is_text;
    g_string_append_len(marking->text, p, next - p);
  }
  g_string_append_printf(marking->text, "%s\"", inside ? mark : "");
}

static void mark_integer(Marking *marking, const Token *token) {
  char *suffix;
  guint64 value = g_ascii_strtoull(token->text.data, &suffix, 0);
  copy_up_to(marking, token);
  g_string_append_printf(marking->text, "%" G_GUINT64_FORMAT "%.*s", value + BUILD_MARK_NUMBER,
                         (int)(span_end(token->text) - suffix), suffix);
}

/* `chosen` is the first token that only a fixed condition lets run, or NULL. */
static void mark_statement(Marking *marking, const Statement *statement, const Token *chosen) {
  const Token *tokens = tokens_in(&marking->own, statement);
  bool differs = lacks(&marking->other, statement);
  bool has_marked_string = false;
  for (guint i = 0; i < statement->count; i++) {
    const Token *token = &tokens[i];
    bool is_tested = (chosen && token == chosen) ||
                     (i >= 2 && g_hash_table_contains(marking->tested, key_of_token(token - 2)));
    if (token->kind == TOKEN_STRING &&
        ((chosen && token >= chosen) ||
         (differs && !g_hash_table_contains(marking->other.strings, key_of_token(token))))) {
      mark_string(marking, token, tag_of(marking, statement, i, chosen && token >= chosen));
      has_marked_string = true;
    } else if (token->kind == TOKEN_INTEGER && marking->rules.marks_integers && differs &&
               !is_tested &&
               (constant_differs(marking, statement, i) ||
                (has_marked_string && (token_is(token - 1, ",") || token_is(token - 1, "<<"))))) {
      mark_integer(marking, token);
    }
  }
}

/* A block runs as the statement that opens it decides, and an `else` as the one before it. */
static void mark_statements(Marking *marking) {
  typedef enum { FREE, BY_BUILD, BY_RUN } Guard;
  g_autoptr(GByteArray) blocks = g_byte_array_new();
  Guard previous = FREE;
  for (guint s = 0; s < marking->own.all.statements->len; s++) {
    const Statement *statement = statement_at(&marking->own, s);
    const Token *first = tokens_in(&marking->own, statement);
    Guard outer = blocks->len ? blocks->data[blocks->len - 1] : FREE;
    Guard guard = MAX(outer, token_is(first, "else") ? previous : FREE);
    Course course = course_of(marking, statement, guard == FREE);
    if (!course.at_run_time && guard != BY_RUN)
      mark_statement(marking, statement, guard == BY_BUILD ? first : course.fixed);
    if (course.at_run_time && guard != BY_RUN)
      guard = guard == BY_BUILD || lacks(&marking->other, statement) ? BY_RUN : FREE;
    else if (course.fixed)
      guard = MAX(guard, BY_BUILD);
    const Token *last = first + statement->count - 1;
    previous = token_is(last, "}") ? outer : guard;
    if (token_is(last, "{"))
      g_byte_array_append(blocks, &(guint8){(guint8)guard}, 1);
    else if (token_is(last, "}") && blocks->len)
      g_byte_array_set_size(blocks, blocks->len - 1);
  }
}

char *mark_source(Span own, Span other, MarkRules rules) {
  g_autoptr(GHashTable) switches = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) tested = g_hash_table_new(NULL, NULL);
  g_autoptr(GString) text = g_string_new(NULL);
  Marking marking = {source_of(own), source_of(other), switches, tested, rules, text, own.data};
  find_differences(&marking.own, &marking.other);
  find_differences(&marking.other, &marking.own);
  find_switches(&marking);
  for (guint i = 0; i < marking.own.all.statements->len; i++) {
    const Token *fixed = course_of(&marking, statement_at(&marking.own, i), true).fixed;
    if (fixed && fixed->kind == TOKEN_NAME)
      g_hash_table_add(tested, key_of_token(fixed));
  }
  mark_statements(&marking);
  source_clear(&marking.own);
  source_clear(&marking.other);
  if (marking.copied == own.data)
    return NULL;
  g_string_append_len(text, marking.copied, span_end(own) - marking.copied);
  return g_string_free(g_steal_pointer(&text), FALSE);
}
