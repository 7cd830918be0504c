#include "repeats/statements.h"

#include "compare/text_scan.h"

bool token_is(const Token *token, const char *text) {
  return span_compare(token->text, span_of_text(text)) == 0;
}

bool token_is_constant(const Token *token) {
  return token->kind == TOKEN_INTEGER || token_is(token, "true") || token_is(token, "false");
}

void statements_clear(Statements *statements) {
  g_array_unref(statements->tokens);
  g_array_unref(statements->statements);
}

static bool is_in_name(char c) {
  return g_ascii_isalnum(c) || c == '_' || c == '$' || (guchar)c >= 0x80;
}

static bool is_one_of(char c, const char *characters) {
  return c && strchr(characters, c);
}

static Token number_at(const char *start, const char *end) {
  const char *p = start;
  while (p < end && g_ascii_isdigit(*p))
    p++;
  while (p < end && is_one_of(*p, "uUlL"))
    p++;
  const char *integer_end = p;
  while (p < end && (is_in_name(*p) || is_one_of(*p, ".'") ||
                     (is_one_of(*p, "+-") && is_one_of(p[-1], "eEpP"))))
    p++;
  return (Token){p == integer_end ? TOKEN_INTEGER : TOKEN_OTHER, span_between(start, p)};
}

// NOLINTNEXTLINE(misc-no-recursion): once, for the string after a prefix
static Token token_at(const char *start, const char *end) {
  const char *p = start + 1;
  if (g_ascii_isdigit(*start) || (*start == '.' && p < end && g_ascii_isdigit(*p)))
    return number_at(start, end);
  if (*start == '"' || *start == '\'') {
    while (p < end && *p != *start)
      p += *p == '\\' && p + 1 < end ? 2 : 1;
    return (Token){*start == '"' && p < end ? TOKEN_STRING : TOKEN_OTHER,
                   span_between(start, MIN(p + 1, end))};
  }
  if (is_in_name(*start)) {
    while (p < end && is_in_name(*p))
      p++;
    /* Raw and wide strings are left alone. */
    if (p < end && *p == '"')
      return (Token){TOKEN_OTHER, span_between(start, span_end(token_at(p, end).text))};
    return (Token){TOKEN_NAME, span_between(start, p)};
  }
  p += p < end && is_one_of(*start, "<>=!&|+-*/%^:") && (*p == '=' || *p == *start);
  return (Token){TOKEN_OTHER, span_between(start, p)};
}

/* Follows `# LINE "FILE" FLAGS`. GCC also gives flag 3 to a system macro in the user's file. */
static bool is_in_system_header(Span marker, GHashTable *system_files) {
  const char *name = memchr(marker.data, '"', marker.size);
  Span file = token_at(name, span_end(marker)).text;
  gpointer key = GSIZE_TO_POINTER(hash_span(HASH_START, file));
  if (g_strstr_len(span_end(file), span_end(marker) - span_end(file), " 1 3"))
    g_hash_table_add(system_files, key);
  return g_hash_table_contains(system_files, key);
}

static GArray *tokens_of(Span text) {
  GArray *tokens = g_array_new(FALSE, FALSE, sizeof(Token));
  g_autoptr(GHashTable) system_files = g_hash_table_new(NULL, NULL);
  bool skips = false;
  for (Span line; span_take_line(&text, &line);) {
    bool is_directive = line.size > 2 && *line.data == '#';
    if (is_directive && g_ascii_isdigit(line.data[2]) && memchr(line.data, '"', line.size))
      skips = is_in_system_header(line, system_files);
    while (!skips && !is_directive && (line = without_padding(line)).size) {
      Token token = token_at(line.data, span_end(line));
      g_array_append_val(tokens, token);
      line = span_between(span_end(token.text), span_end(line));
    }
  }
  return tokens;
}

Statements statements_of(Span text) {
  Statements all = {tokens_of(text), g_array_new(FALSE, FALSE, sizeof(Statement))};
  Statement statement = {0, 0, HASH_START, HASH_START};
  int parentheses = 0;
  for (guint i = 0; i < all.tokens->len; i++) {
    const Token *token = &g_array_index(all.tokens, Token, i);
    bool is_literal = token_is_constant(token) || token->kind == TOKEN_STRING;
    statement.count++;
    statement.hash = hash_span(statement.hash, token->text);
    statement.shape = hash_span(statement.shape, is_literal ? (Span){"", 0} : token->text);
    parentheses += (*token->text.data == '(') - (*token->text.data == ')');
    if (is_one_of(*token->text.data, parentheses > 0 ? "{}" : "{};")) {
      g_array_append_val(all.statements, statement);
      statement = (Statement){i + 1, 0, HASH_START, HASH_START};
      parentheses = 0;
    }
  }
  return all;
}
