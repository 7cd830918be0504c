#include "observe/fortran_statement.h"

#include "observe/shadow_hooks.h"

#include <string.h>

/* A function in an output list may write to an internal file. */
enum { MAX_NESTING = 4 };

static _Thread_local BmoaStatement statements[MAX_NESTING];
static _Thread_local int depth;

void bmoa_statement_begin(BmoaStatement statement) {
  if (depth == MAX_NESTING)
    return;
  statement.block.offset = BMOA_UNKNOWN_OFFSET;
  if (statement.sink)
    statement.line = *bmoa_line_of(statement.sink);
  statements[depth++] = statement;
}

BmoaStatement *bmoa_statement_of(const void *cookie) {
  return depth && statements[depth - 1].cookie == cookie ? &statements[depth - 1] : NULL;
}

static void add_item_text(BmoaLine *line, const char *text, size_t length) {
  bmoa_line_add_text(line, text, length);
  bmoa_line_add_text(line, " ", 1);
}

/* Moves past the next data edit descriptor, adding the literals before it to the line. Repeated
 * groups are read once, which costs only the labels of their later turns. */
static void advance_format(BmoaStatement *statement) {
  if (statement->repeats) {
    statement->repeats--;
    return;
  }
  unsigned count = 0;
  while (statement->format < statement->format_end) {
    char c = *statement->format++;
    size_t rest = (size_t)(statement->format_end - statement->format);
    const char *close = c == '\'' || c == '"' ? memchr(statement->format, c, rest) : NULL;
    if (close) {
      add_item_text(&statement->line, statement->format, (size_t)(close - statement->format));
      statement->format = close + 1;
    } else if (c == '/') {
      bmoa_line_add_text(&statement->line, "\n", 1);
    } else if (c > '@' && strchr("abdefgiloz", c | 0x20)) {
      statement->letter = (char)(c | 0x20);
      statement->repeats = count ? count - 1 : 0;
      while (statement->format < statement->format_end && !strchr(",/)'\"", *statement->format))
        statement->format++;
      return;
    }
    count = c >= '0' && c <= '9' ? count * 10 + (unsigned)(c - '0') : 0;
  }
}

void bmoa_statement_add_text(BmoaStatement *statement, const char *text, size_t length) {
  advance_format(statement);
  add_item_text(&statement->line, text, length);
}

void bmoa_statement_add_value(BmoaStatement *statement, BmoaSample sample) {
  advance_format(statement);
  BmoaSite site = {.format = statement->file ? statement->file : "",
                   .argument = statement->runtime,
                   .line = (uint32_t)statement->line_number,
                   .bit_pattern = bmoa_is_integer(sample.type) && statement->letter &&
                                  strchr("boz", statement->letter)};
  bmoa_line_add_value(&statement->line, site, &sample);
}

static void write_element(BmoaBlock *block, BmoaElementKind kind, const char *element) {
  for (size_t part = 0; part < kind.parts; part++, element += kind.part_size) {
    if (kind.is_text || bmoa_is_integer(kind.type))
      block->size += kind.part_size;
    else if (kind.type == BMOA_TYPE_NONE)
      bmoa_block_add_bytes(block, element, kind.part_size);
    else
      bmoa_block_add_value(block, kind.type, element, kind.part_size);
  }
}

static void print_element(BmoaStatement *statement, BmoaElementKind kind, const char *element) {
  for (size_t part = 0; part < kind.parts; part++, element += kind.part_size) {
    if (kind.type == BMOA_TYPE_NONE)
      bmoa_statement_add_text(statement, element, kind.is_text ? kind.part_size : 0);
    else if (bmoa_is_integer(kind.type))
      bmoa_statement_add_value(statement, bmoa_sample_stored_integer(element, kind.part_size));
    else
      bmoa_statement_add_value(statement, bmoa_sample_memory(kind.type, element));
  }
}

void bmoa_statement_add_array(BmoaStatement *statement, const BmoaDescriptor *descriptor) {
  bmoa_statement_add_elements(statement, descriptor, bmoa_descriptor_kind(descriptor));
}

void bmoa_statement_add_elements(BmoaStatement *statement, const BmoaDescriptor *descriptor,
                                 BmoaElementKind kind) {
  size_t count =
      statement->unformatted && !bmoa_is_shadowed() ? 0 : bmoa_descriptor_count(descriptor);
  unsigned position = statement->line.position;
  for (size_t i = 0; i < count; i++) {
    const char *element = bmoa_descriptor_element(descriptor, i);
    if (statement->unformatted) {
      write_element(&statement->block, kind, element);
      continue;
    }
    /* The elements are one output, or two for the parts of complex numbers. */
    if (i > 0)
      statement->line.position = position;
    print_element(statement, kind, element);
    if (i == 0 && statement->line.position >= kind.parts)
      position = statement->line.position - (unsigned)kind.parts;
  }
}

void bmoa_statement_end(BmoaStatement *statement) {
  statement->repeats = 0;
  advance_format(statement);
  bmoa_line_add_text(&statement->line, "\n", 1);
  if (statement->sink)
    *bmoa_line_of(statement->sink) = statement->line;
  depth--;
}
