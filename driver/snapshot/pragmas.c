#include "snapshot/pragmas.h"

typedef enum { TOKEN_PRAGMA = 1, TOKEN_SETTING, TOKEN_BRACE } Token;

/* What has no group is only stepped over: dead code, comments and literals. */
static const char pattern[] =
    "^[ \\t]*#[ \\t]*if[ \\t]+0\\b.*?^[ \\t]*#[ \\t]*(?:endif|else|elif)|"
    "/\\*.*?\\*/|//[^\\n]*|\"(?:\\\\.|[^\"\\\\\\n])*+\"|'(?:\\\\.|[^'\\\\\\n])'|"
    "(^[ \\t]*#[ \\t]*pragma[ \\t]+(?:STDC[ \\t]+FP_CONTRACT[ \\t]+|clang[ "
    "\\t]+fp[^\\n]*?contract[ \\t]*\\([ \\t]*))(\\w+)|"
    "([{}])";

static bool has_token(const GMatchInfo *match, Token token) {
  int start = -1;
  return g_match_info_fetch_pos(match, (int)token, &start, NULL) && start >= 0;
}

/* `scopes` holds the setting of each open block: a pragma ends with its block. */
static void read_token(GByteArray *scopes, const GMatchInfo *match, char first) {
  guint8 off = scopes->data[scopes->len - 1];
  if (has_token(match, TOKEN_PRAGMA)) {
    g_autofree char *setting = g_match_info_fetch(match, TOKEN_SETTING);
    scopes->data[scopes->len - 1] = g_ascii_strcasecmp(setting, "off") == 0;
  } else if (has_token(match, TOKEN_BRACE) && first == '{') {
    g_byte_array_append(scopes, &off, 1);
  } else if (has_token(match, TOKEN_BRACE) && scopes->len > 1) {
    g_byte_array_set_size(scopes, scopes->len - 1);
  }
}

GByteArray *lines_without_contraction(const char *source) {
  const char *text = skip_bom(source);
  g_autoptr(GRegex) regex =
      g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  g_autoptr(GByteArray) scopes = g_byte_array_append(g_byte_array_new(), (guint8[]){false}, 1);
  GByteArray *lines = g_byte_array_append(g_byte_array_new(), (guint8[]){false, false}, 2);
  g_regex_match(regex, text, 0, &match);
  for (int at = 0; text[at]; at++) {
    int start = -1;
    if (g_match_info_matches(match) && g_match_info_fetch_pos(match, 0, &start, NULL) &&
        start == at) {
      read_token(scopes, match, text[at]);
      g_match_info_next(match, NULL);
    }
    if (text[at] == '\n')
      g_byte_array_append(lines, &scopes->data[scopes->len - 1], 1);
  }
  return lines;
}
