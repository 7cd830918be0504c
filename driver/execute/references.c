#include "execute/references.h"

#include "execute/isa.h"

static bool continues_name(char c) {
  return g_ascii_isalnum(c) || c == '_' || c == '.' || c == '$' || (guchar)c > SCHAR_MAX;
}

size_t references_next(const AssemblyLine *line, const char **at) {
  for (const char *start = *at; *start && *start != '"'; start++) {
    if (!continues_name(*start) || *start == '$')
      continue;
    size_t length = 1;
    while (continues_name(start[length]))
      length++;
    /* x86's registers, relocations and {options} are marked. */
    if (!g_ascii_isdigit(*start) && (start == line->operands || !strchr("%@{-", start[-1]) ||
                                     (start[-1] == '-' && *start == '.'))) {
      *at = start;
      return length;
    }
    start += length - 1;
  }
  return 0;
}

Block *references_block(const Assembly *assembly, const char *name) {
  const AssemblyLine *label = assembly_label(assembly, name);
  return label ? label->block : g_hash_table_lookup(assembly->named, name);
}

static bool transfers_control(const AssemblyLine *line) {
  return line->meaning.flow != FLOW_ON;
}

static void note_label(AssemblyLine *label, const AssemblyLine *line) {
  label->is_branched_to = true;
  label->is_in_table |= !transfers_control(line);
  label->is_loop_head |= !transfers_control(line) || label < line;
}

static void resolve_name(Assembly *assembly, AssemblyLine *line, const char *at, size_t length) {
  g_autofree char *name = g_strndup(at, length);
  Block *used = references_block(assembly, name);
  if (!used && name[0] != '.' && (line->kind == LINE_DATA || assembly->isa->is_symbol(line, at))) {
    used = assembly_add_block(assembly, g_intern_string(name));
    used->is_import = true;
  }
  if (!used)
    return;
  AssemblyLine *label = assembly_label(assembly, name);
  if (used->is_import)
    used->is_code |= transfers_control(line);
  else if (label && used->is_code)
    note_label(label, line);
  used->is_exposed |= !transfers_control(line) && g_str_equal(used->symbol, name);
  if (line->block && used != line->block && !line->prepares_failure &&
      !g_ptr_array_find(line->block->uses, used, NULL))
    g_ptr_array_add(line->block->uses, used);
}

static bool calls_failure(const AssemblyLine *line) {
  const char *at = line->operands;
  g_autofree char *name = line->meaning.flow == FLOW_CALL && references_next(line, &at)
                              ? g_strndup(at, strcspn(at, "@"))
                              : NULL;
  return is_among(line->word, " ud2 ud1l brk ") ||
         (name && is_among(name, " __assert_fail abort __stack_chk_fail "));
}

/* Walks back from each such call to where control can come from elsewhere. */
static void mark_failures(Assembly *assembly) {
  bool fails = false;
  for (guint i = assembly->lines->len; i-- > 0;) {
    AssemblyLine *line = assembly_line(assembly, i);
    if (line->kind == LINE_INSTRUCTION && transfers_control(line))
      fails = calls_failure(line);
    line->prepares_failure = fails && line->block && line->block->is_code;
    fails &= line->kind != LINE_LABEL || g_str_has_prefix(line->word, ".L");
  }
}

void references_resolve(Assembly *assembly) {
  mark_failures(assembly);
  FOR_EACH (AssemblyLine, line, assembly->lines) {
    /* Inline assembly refers to `1:` as 1b or 1f. */
    if (line->kind == LINE_LABEL && g_ascii_isdigit(*line->word))
      line->is_branched_to = line->is_loop_head = true;
    if (line->kind != LINE_INSTRUCTION && line->kind != LINE_DATA)
      continue;
    const char *at = line->operands;
    for (size_t length; (length = references_next(line, &at)); at += length)
      resolve_name(assembly, line, at, length);
  }
}

GPtrArray *references_closure(const Block *root) {
  GPtrArray *closure = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_ptr_array_add(closure, (Block *)root);
  g_hash_table_add(seen, (Block *)root);
  for (guint i = 0; i < closure->len; i++) {
    const GPtrArray *uses = ((Block *)closure->pdata[i])->uses;
    for (guint j = 0; j < uses->len; j++)
      if (g_hash_table_add(seen, uses->pdata[j]))
        g_ptr_array_add(closure, uses->pdata[j]);
  }
  return closure;
}
