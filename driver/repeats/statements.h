/* Splits the user's part of preprocessed C or C++ into statements and tokens. */
#pragma once

#include "compare/span.h"

typedef enum { TOKEN_NAME, TOKEN_INTEGER, TOKEN_STRING, TOKEN_OTHER } TokenKind;

typedef struct {
  TokenKind kind;
  Span text;
} Token;

/* Its last token is a semicolon or a brace. */
typedef struct {
  guint first, count; /* among the tokens */
  guint64 hash;
  guint64 shape; /* the same without the values of its constants */
} Statement;

typedef struct {
  GArray *tokens, *statements;
} Statements;

/* Leaves out system headers. The tokens point into `text`. */
Statements statements_of(Span text);
void statements_clear(Statements *statements);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Statements, statements_clear)

bool token_is(const Token *token, const char *text);
/* An integer, true or false. */
bool token_is_constant(const Token *token);
