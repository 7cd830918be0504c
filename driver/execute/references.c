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

/* Interned; NULL unless the line calls a name. */
static const char *callee_of(const AssemblyLine *line) {
  const char *at = line->operands;
  g_autofree char *name = line->meaning.flow == FLOW_CALL && references_next(line, &at)
                              ? g_strndup(at, strcspn(at, "@"))
                              : NULL;
  return g_intern_string(name);
}

static bool is_trap(const AssemblyLine *line) {
  return is_among(line->word, " ud2 ud1l brk ");
}

static AssemblyLine *line_of(const Assembly *assembly, const Block *block, guint index) {
  return assembly_line(assembly, g_array_index(block->lines, guint, index));
}

/* The routines that do not return. A project's own show where a function ends in a call. */
static GHashTable *find_fatal_routines(const Assembly *assembly) {
  GHashTable *fatal = g_hash_table_new(NULL, NULL);
  for (const char *const *name =
           (const char *[]){"__assert_fail", "abort", "__stack_chk_fail", NULL};
       *name; name++)
    g_hash_table_add(fatal, (char *)g_intern_string(*name));
  for (guint i = 0; i < assembly->blocks->len; i++) {
    const Block *block = assembly->blocks->pdata[i];
    /* So far, a function uses only the inline assembly that it runs on into. */
    guint end = block->is_code && !block->uses->len ? block->lines->len : 0;
    while (end && line_of(assembly, block, end - 1)->kind == LINE_LABEL)
      end--;
    const char *callee = end ? callee_of(line_of(assembly, block, end - 1)) : NULL;
    if (callee)
      g_hash_table_add(fatal, (char *)callee);
  }
  return fatal;
}

/* GCC moves the way to a failure into a function of its own. Any other that never returns does its
 * real work on such a way. */
static bool may_fail(const Assembly *assembly, const Block *function) {
  bool has_way_out = g_str_has_suffix(function->symbol, ".cold");
  for (guint i = 0; i < function->lines->len; i++) {
    const AssemblyLine *line = line_of(assembly, function, i);
    has_way_out |= (line->meaning.flow == FLOW_END && !is_trap(line)) ||
                   (line->meaning.flow == FLOW_JUMP && !strstr(line->operands, ".L"));
  }
  return has_way_out;
}

/* Walks back from each failure, over the calls that print a message, to the last branch. Arithmetic
 * counts as real work, unless only the message uses it. */
static void mark_failures(const Assembly *assembly, const Block *function, GHashTable *fatal) {
  bool fails = false;
  bool has_passed_call = false;
  for (guint i = may_fail(assembly, function) ? function->lines->len : 0; i-- > 0;) {
    AssemblyLine *line = line_of(assembly, function, i);
    if (is_trap(line) || g_hash_table_contains(fatal, callee_of(line))) {
      fails = true;
      has_passed_call = false;
    } else if (line->meaning.flow == FLOW_CALL) {
      has_passed_call = true;
    } else if (transfers_control(line) || (line->meaning.is_floating && has_passed_call)) {
      fails = false;
    }
    line->prepares_failure = fails;
  }
}

void references_resolve(Assembly *assembly) {
  g_autoptr(GHashTable) fatal = find_fatal_routines(assembly);
  for (guint i = 0; i < assembly->blocks->len; i++)
    if (((Block *)assembly->blocks->pdata[i])->is_code)
      mark_failures(assembly, assembly->blocks->pdata[i], fatal);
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
