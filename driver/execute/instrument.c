#include "execute/instrument.h"

#include "execute/isa.h"
#include "execute/references.h"

/* The tables of all pieces must lie within 2 GB. */
enum { ROOM_FOR_GAPS = 1 << 28, WIDEST_GAP = 1 << 20, GAP_FOR_STRINGS = 1 << 16 };

typedef struct {
  const Assembly *assembly;
  const Isa *isa;
  Instrumented *made;
  bool traces;
  bool has_run_flag; /* since control last could have come from elsewhere, or left */
  FlagSetting last_setting;
  unsigned steps_due; /* counted after all labels of a place, which debug information refers to */
} Writer;

void instrumented_free(Instrumented *instrumented) {
  if (instrumented->text)
    g_string_free(instrumented->text, TRUE);
  g_free(instrumented->prefix);
  g_free(instrumented->object);
  g_ptr_array_unref(instrumented->import_symbols);
  g_hash_table_unref(instrumented->exports);
  g_array_unref(instrumented->flags);
  g_hash_table_unref(instrumented->ranges);
  g_array_unref(instrumented->tables);
  g_hash_table_unref(instrumented->table_of);
  g_array_unref(instrumented->imports);
  g_free(instrumented);
}

static uint32_t add_flag(Writer *writer, const AssemblyLine *line, FlagGoal goal) {
  Instrumented *made = writer->made;
  uint32_t number = made->flags->len;
  CallFlags *range = g_hash_table_lookup(made->ranges, line->block);
  if (!range) {
    range = g_memdup2(&(CallFlags){number, 0}, sizeof *range);
    g_hash_table_insert(made->ranges, line->block, range);
  }
  range->count = number + 1 - range->first;
  g_array_append_vals(made->flags, &(Flag){goal, line->place}, 1);
  return number;
}

static const AssemblyLine *next_of_function(const Writer *writer, const AssemblyLine *line) {
  const Block *block = line->block;
  for (const AssemblyLine *end = array_end(writer->assembly->lines); ++line < end;)
    if (line->block && line->block->is_code)
      return line->block == block ? line : NULL;
  return NULL;
}

/* No input should fail an assertion. */
static bool guards_failure(const Writer *writer, const AssemblyLine *line) {
  if (line->meaning.flow != FLOW_BRANCH)
    return false;
  const char *comma = strrchr(line->operands, ' ');
  const AssemblyLine *target = assembly_label(writer->assembly, comma ? comma + 1 : line->operands);
  const AssemblyLine *next = next_of_function(writer, line);
  return (target && target->prepares_failure) || (next && next->prepares_failure);
}

static bool decides_order(const Writer *writer, const AssemblyLine *comparison) {
  for (const AssemblyLine *line = comparison; (line = next_of_function(writer, line));) {
    if (line->meaning.is_ordering && !guards_failure(writer, line))
      return true;
    if (line->meaning.sets || line->meaning.flow > FLOW_BRANCH)
      break;
  }
  return false;
}

static unsigned steps_from(const Writer *writer, const AssemblyLine *line) {
  enum { STEPS_PER_CALL = 50 };
  unsigned steps = 1;
  while ((line = next_of_function(writer, line)) && !line->is_loop_head) {
    steps += line->kind == LINE_INSTRUCTION;
    steps += line->meaning.flow == FLOW_CALL || line->meaning.comparison ? STEPS_PER_CALL : 0;
    if (line->meaning.flow == FLOW_JUMP || line->meaning.flow == FLOW_END)
      break;
  }
  return steps;
}

static void write_label(Writer *writer, const AssemblyLine *line) {
  GString *out = writer->made->text;
  guint table = GPOINTER_TO_UINT(g_hash_table_lookup(writer->made->table_of, line->block));
  if (table)
    g_string_append_printf(out, CONTENTS_SYMBOL ":\n", writer->made->prefix, table - 1);
  else
    g_string_append_printf(out, "%s:\n", line->word);
  if (!line->block || !line->block->is_code)
    return;
  bool is_entry = line->word == line->block->symbol;
  writer->has_run_flag &= !is_entry && !line->is_branched_to;
  if (is_entry || line->is_loop_head)
    writer->steps_due = steps_from(writer, line);
  /* Debug information must find the function at its entry, whatever labels it has there. */
  if (line->is_in_table && line->position && !line->prepares_failure)
    writer->isa->emit_flag(out, add_flag(writer, line, GOAL_INTEGER_OUTCOME));
}

static void write_lane_probe(Writer *writer, const AssemblyLine *line) {
  uint32_t shape = line->meaning.comparison;
  bool is_real = shape & PROBE_REAL;
  uint32_t first = add_flag(writer, line, is_real ? GOAL_OUTCOME : GOAL_INTEGER_OUTCOME);
  add_flag(writer, line, is_real ? GOAL_OUTCOME : GOAL_INTEGER_OUTCOME);
  if ((shape & PROBE_TEST_MASK) == PROBE_ORDER)
    add_flag(writer, line, is_real ? GOAL_TIE : GOAL_INTEGER_TIE);
  writer->isa->emit_probe(writer->made->text, line, shape, first);
}

static void write_instruction(Writer *writer, const AssemblyLine *line) {
  GString *out = writer->made->text;
  const Meaning *meaning = &line->meaning;
  if (writer->steps_due)
    writer->isa->emit_steps(out, writer->steps_due);
  writer->steps_due = 0;
  if (meaning->forbidden || (line->prepares_failure && meaning->flow == FLOW_CALL)) {
    writer->isa->emit_stop(out, meaning->forbidden ? meaning->forbidden : END_TRAP);
    return;
  }
  if (meaning->is_floating && !writer->has_run_flag && !line->prepares_failure) {
    writer->isa->emit_flag(out, add_flag(writer, line, GOAL_OPERATION));
    writer->has_run_flag = true;
  }
  if (meaning->is_unobservable)
    add_flag(writer, line, GOAL_OUTCOME);
  if (meaning->comparison)
    write_lane_probe(writer, line);
  if ((*meaning->condition || meaning->flow == FLOW_BRANCH) && !guards_failure(writer, line)) {
    bool by_reals = *meaning->condition && writer->last_setting == SETS_BY_REALS;
    FlagGoal goal = by_reals ? GOAL_OUTCOME : GOAL_INTEGER_OUTCOME;
    writer->isa->emit_condition(out, line, add_flag(writer, line, goal));
    add_flag(writer, line, goal);
  }
  bool compares = meaning->sets == SETS_BY_INTEGERS || meaning->sets == SETS_BY_REALS;
  if (compares && decides_order(writer, line)) {
    writer->isa->emit_tie(
        out, line,
        add_flag(writer, line, meaning->sets == SETS_BY_REALS ? GOAL_TIE : GOAL_INTEGER_TIE));
  } else {
    g_string_append(g_string_append_c(g_string_append(out, line->word), ' '), line->operands);
    g_string_append_c(out, '\n');
  }
  if (writer->traces && meaning->result)
    writer->isa->emit_probe(out, line, meaning->result, add_flag(writer, line, GOAL_NONE));
  writer->last_setting = meaning->sets ? meaning->sets : writer->last_setting;
  writer->has_run_flag &= meaning->flow == FLOW_ON || meaning->flow == FLOW_CALL;
}

static void write_line(Writer *writer, const AssemblyLine *line) {
  GString *out = writer->made->text;
  bool is_datum = line->kind == LINE_DATA && line->block;
  if (line->kind == LINE_LABEL) {
    write_label(writer, line);
  } else if (line->kind == LINE_INSTRUCTION) {
    write_instruction(writer, line);
  } else if (is_datum && line->block->is_code) {
    writer->isa->emit_stop(out, END_FOREIGN_CODE);
  } else if (!is_datum || !line->block->is_zeroed || !line->block->size) {
    /* An alias is two lines: its name, and its value after a comma. */
    g_string_append(g_string_append_c(g_string_append(out, line->word), ' '), line->operands);
    g_string_append_c(out, g_str_equal(line->word, ".set") ? ' ' : '\n');
  }
}

static void add_import(Writer *writer, const Block *block) {
  Instrumented *made = writer->made;
  uint32_t index = made->imports->len;
  CallImport import = {.slot = block->is_code ? CALL_SLOTS + index * sizeof(uint64_t) : 0};
  g_strlcpy(import.name, block->symbol, sizeof import.name);
  g_array_append_val(made->imports, import);
  g_ptr_array_add(made->import_symbols, (char *)g_intern_string(block->symbol));
  g_string_append_printf(
      made->text, ".set %s, " IMPORT_SYMBOL "\n.globl " STUB_SYMBOL "\n%s\n" STUB_SYMBOL ":\n",
      block->symbol, made->prefix, index, made->prefix, index,
      block->is_code ? ".text\n.p2align 2" : ".bss", made->prefix, index);
  if (block->is_code)
    writer->isa->emit_import(made->text, index);
}

/* The file's objects get addresses in an empty section, far apart. bmoa-call brings the contents.
 */
static void write_tables_and_imports(Writer *writer) {
  Instrumented *made = writer->made;
  const GPtrArray *blocks = writer->assembly->blocks;
  guint64 gap =
      MIN(WIDEST_GAP, ROOM_FOR_GAPS / (blocks->len + 1) / CALL_PAGE * CALL_PAGE + CALL_PAGE);
  guint64 address = 0;
  g_string_append_printf(made->text, ".bss\n.p2align 12\n" TABLES_SYMBOL ":\n", made->prefix);
  for (guint i = 0; i < blocks->len; i++) {
    const Block *block = blocks->pdata[i];
    bool is_table = !block->is_code && (block->size || block->is_import);
    guint64 before = g_str_has_prefix(block->symbol, ".L.str") ? MIN(gap, GAP_FOR_STRINGS) : gap;
    if (is_table)
      g_string_append_printf(made->text, ".bss\n.skip %" G_GUINT64_FORMAT "\n", before);
    if (block->is_import)
      add_import(writer, block);
    if (!is_table)
      continue;
    /* Any canary will do for a stack protector. */
    bool is_missing = block->is_import && !g_str_equal(block->symbol, "__stack_chk_guard");
    CallTable table = {address + before, block->is_import ? gap : block->size,
                       !block->is_zeroed && !block->is_import, is_missing ? made->imports->len : 0};
    guint64 room = table.size / CALL_PAGE * CALL_PAGE + CALL_PAGE;
    g_array_append_val(made->tables, table);
    g_hash_table_insert(made->table_of, (Block *)block, GUINT_TO_POINTER(made->tables->len));
    if (!block->is_import)
      g_string_append_printf(made->text, "%s:\n", block->symbol);
    g_string_append_printf(made->text, ".skip %" G_GUINT64_FORMAT "\n", room);
    address = table.address + room;
  }
  g_string_append(made->text, ".text\n");
}

/* No name of the file is global, so pieces may share any. Other pieces reach it by these. */
static void write_exports(const Writer *writer) {
  Instrumented *made = writer->made;
  const GPtrArray *blocks = writer->assembly->blocks;
  for (guint i = 0; i < blocks->len; i++) {
    const Block *block = blocks->pdata[i];
    /* An alias has no size, and uses only what it stands for. */
    const Block *meant =
        !block->is_code && !block->size && block->uses->len == 1 ? block->uses->pdata[0] : block;
    if (meant->is_import ||
        !(block->is_code || (block->is_global && (meant->is_code || meant->size))))
      continue;
    g_string_append_printf(made->text, ".globl " BLOCK_SYMBOL "\n.set " BLOCK_SYMBOL ", %s\n",
                           made->prefix, i, made->prefix, i, meant->symbol);
    if (block->is_global)
      g_hash_table_insert(made->exports, (char *)g_intern_string(block->symbol),
                          GUINT_TO_POINTER(i + 1));
  }
}

Instrumented *instrument(const Assembly *assembly, const char *prefix, bool traces) {
  static const char *const firsts[] = {FIRST_FLAG, FIRST_COMPARED, FIRST_IMPORT, FIRST_SLOT};
  Instrumented made = {g_strdup(prefix),
                       g_string_new(NULL),
                       g_array_new(FALSE, FALSE, sizeof(Flag)),
                       g_hash_table_new_full(NULL, NULL, NULL, g_free),
                       g_array_new(FALSE, FALSE, sizeof(CallTable)),
                       g_hash_table_new(NULL, NULL),
                       g_array_new(FALSE, FALSE, sizeof(CallImport)),
                       g_ptr_array_new(),
                       .exports = g_hash_table_new(NULL, NULL)};
  Writer writer = {assembly, assembly->isa, &made, .traces = traces};
  for (size_t i = 0; i < G_N_ELEMENTS(firsts); i++)
    g_string_append_printf(made.text, ".set %s, %s.%s\n", firsts[i], prefix, firsts[i]);
  write_tables_and_imports(&writer);
  FOR_EACH (const AssemblyLine, line, assembly->lines)
    write_line(&writer, line);
  write_exports(&writer);
  return g_memdup2(&made, sizeof made);
}
