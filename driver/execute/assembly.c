#include "execute/assembly.h"

#include "execute/isa.h"
#include "execute/references.h"
#include "support/files.h"

typedef enum {
  SECTION_CODE,
  SECTION_CONSTANT,
  SECTION_DATA,
  SECTION_ZEROS,
  SECTION_THREADS,
  SECTION_DEBUG,
  SECTION_UNUSED
} SectionKind;

typedef struct {
  SectionKind kind;
  const char *word, *operands; /* the directive that enters it */
} Section;

typedef struct {
  Assembly *assembly;
  const char *directory;
  Section section, previous;
  Block *function, *datum;
  GHashTable *files; /* a number -> an interned path */
  Place place;
  GHashTable *sizes;                      /* a symbol -> the text of its size */
  GHashTable *exposed, *globals, *locals; /* sets of symbols */
} Parser;

static void block_free(gpointer data) {
  Block *block = data;
  g_array_unref(block->lines);
  g_ptr_array_unref(block->uses);
  g_free(block);
}

void assembly_free(Assembly *assembly) {
  g_array_unref(assembly->lines);
  g_ptr_array_unref(assembly->blocks);
  g_hash_table_unref(assembly->labels);
  g_hash_table_unref(assembly->named);
  g_free(assembly->text);
  g_free(assembly);
}

AssemblyLine *assembly_label(const Assembly *assembly, const char *name) {
  guint number = GPOINTER_TO_UINT(g_hash_table_lookup(assembly->labels, name));
  return number ? assembly_line(assembly, number - 1) : NULL;
}

Block *assembly_add_block(Assembly *assembly, const char *symbol) {
  Block *block = g_new0(Block, 1);
  *block =
      (Block){symbol, .lines = g_array_new(FALSE, FALSE, sizeof(guint)), .uses = g_ptr_array_new()};
  g_ptr_array_add(assembly->blocks, block);
  g_hash_table_insert(assembly->named, (char *)symbol, block);
  return block;
}

static AssemblyLine *add_line(Parser *parser, LineKind kind, const char *word, const char *operands,
                              Block *block) {
  GArray *lines = parser->assembly->lines;
  AssemblyLine line = {kind, word, operands, block, .place = parser->place};
  if (block) {
    g_array_append_val(block->lines, lines->len);
    line.position = block->length;
    block->length += kind != LINE_LABEL;
  }
  g_array_append_val(lines, line);
  return assembly_line(parser->assembly, lines->len - 1);
}

static SectionKind kind_of_section(const char *name) {
  static const struct {
    const char *prefix;
    SectionKind kind;
  } kinds[] = {{".text", SECTION_CODE},       {"__TEXT,__text", SECTION_CODE},
               {".rodata", SECTION_CONSTANT}, {".data.rel.ro", SECTION_CONSTANT},
               {".debug", SECTION_DEBUG},     {"__DWARF", SECTION_DEBUG},
               {".bss", SECTION_ZEROS},       {".gcc_except_table", SECTION_UNUSED},
               {".tbss", SECTION_THREADS},    {".tdata", SECTION_THREADS},
               {".eh_frame", SECTION_UNUSED}, {".note", SECTION_UNUSED}};
  name += *name == '"';
  for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
    if (g_str_has_prefix(name, kinds[i].prefix))
      return kinds[i].kind;
  return strstr(name, "\"ax")    ? SECTION_CODE
         : strstr(name, "\"a\"") ? SECTION_CONSTANT
                                 : SECTION_DATA;
}

/* Ordinary data goes to one plain section, so that no linker merges it and no loader runs it. */
static void enter(Parser *parser, Section section) {
  parser->previous = parser->section;
  parser->section = section;
  parser->datum = NULL;
  bool stays = section.kind == SECTION_CODE || section.kind == SECTION_THREADS ||
               section.kind == SECTION_DEBUG;
  /* Each file keeps its own copy of an inline function. */
  g_autofree char *alone = section.kind == SECTION_CODE && strstr(section.operands, ",comdat")
                               ? g_strndup(section.operands, strcspn(section.operands, ","))
                               : NULL;
  const char *operands = alone ? g_intern_string(alone) : section.operands;
  add_line(parser, LINE_VERBATIM, stays ? section.word : ".data", stays ? operands : "", NULL);
}

static void read_label(Parser *parser, const char *name) {
  Assembly *assembly = parser->assembly;
  bool in_code = parser->section.kind == SECTION_CODE;
  bool is_local = g_str_has_prefix(name, ".L") || g_ascii_isdigit(*name) ||
                  (!assembly->is_elf && g_ascii_tolower(*name) == 'l');
  if (!in_code) {
    parser->datum = assembly_add_block(assembly, name);
    parser->datum->is_writable = parser->section.kind != SECTION_CONSTANT;
    parser->datum->is_per_thread = parser->section.kind == SECTION_THREADS;
    parser->datum->is_zeroed = parser->section.kind == SECTION_ZEROS;
  } else if (!is_local) {
    /* A label of inline assembly has no `.type`, and the code before it runs on. */
    Block *outer = parser->function;
    parser->function = assembly_add_block(assembly, name);
    parser->function->is_code = true;
    /* Each file that uses an inline function or a template has a copy of its own. */
    if (strstr(parser->section.operands, ",comdat"))
      g_hash_table_remove(parser->exposed, name);
    if (outer && assembly->is_elf && !g_hash_table_contains(parser->sizes, name))
      g_ptr_array_add(outer->uses, parser->function);
  }
  add_line(parser, LINE_LABEL, name, "", in_code ? parser->function : parser->datum);
  g_hash_table_insert(assembly->labels, (char *)name, GUINT_TO_POINTER(assembly->lines->len));
}

/* `.file 1 "folder" "name"`, where the folder may be missing. */
static void read_file(Parser *parser, const char *operands) {
  g_autofree char *path = g_strdup(parser->directory);
  for (const char *at = strchr(operands, '"'); at; at = *at ? strchr(at + 1, '"') : NULL) {
    const char *start = ++at;
    while (*at && *at != '"')
      at += *at == '\\' && at[1] ? 2 : 1;
    g_autofree char *escaped = g_strndup(start, at - start);
    g_autofree char *part = g_strcompress(escaped);
    g_autofree char *folder = path;
    path = g_canonicalize_filename(part, folder);
  }
  if (g_ascii_isdigit(*operands))
    g_hash_table_insert(parser->files, GINT_TO_POINTER(strtol(operands, NULL, 10)),
                        (char *)g_intern_string(path));
}

/* Code from the system's headers, such as an intrinsic, counts for the line before it. */
static void read_location(Parser *parser, const char *operands) {
  char *rest = NULL;
  const char *file =
      g_hash_table_lookup(parser->files, GINT_TO_POINTER(strtol(operands, &rest, 10)));
  int line = (int)strtol(rest, NULL, 10);
  if (file && line && !path_is_within(file, "/usr/lib") && !path_is_within(file, "/usr/include"))
    parser->place = (Place){file, line};
}

/* Cuts `NAME, REST` in two, and returns the rest. */
static char *split_name(char *operands) {
  char *rest = operands + strcspn(operands, ",= \t");
  size_t gap = strspn(rest, ",= \t");
  *rest = '\0';
  return rest + gap;
}

static void read_alias(Parser *parser, const char *name, const char *value) {
  add_line(parser, LINE_VERBATIM, ".set", name, NULL);
  add_line(parser, LINE_DATA, ",", value, assembly_add_block(parser->assembly, name));
}

static bool read_symbol_directive(Parser *parser, const char *word, char *operands) {
  if (is_among(word, " .globl .global .weak ")) {
    g_hash_table_add(parser->exposed, operands);
    g_hash_table_add(parser->globals, operands);
  } else if (g_str_equal(word, ".local")) {
    g_hash_table_add(parser->locals, operands);
  } else if (is_among(word, " .size .type ")) {
    char *rest = split_name(operands);
    g_hash_table_insert(parser->sizes, operands, rest);
  } else if (is_among(word, " .comm .lcomm ")) {
    char *rest = split_name(operands);
    g_hash_table_insert(parser->sizes, operands, rest);
    Block *block = assembly_add_block(parser->assembly, operands);
    block->is_writable = block->is_zeroed = true;
    if (g_str_equal(word, ".comm") && !g_hash_table_contains(parser->locals, operands))
      g_hash_table_add(parser->globals, operands);
  } else if (is_among(word, " .set .equ ")) {
    read_alias(parser, operands, split_name(operands));
  } else {
    return is_among(word, " .hidden .protected .internal .addrsig .addrsig_sym .symver .ident "
                          ".tlsdesccall .variant_pcs .loh ");
  }
  return true;
}

static void read_directive(Parser *parser, const char *word, char *operands) {
  bool in_code = parser->section.kind == SECTION_CODE;
  if (g_str_equal(word, ".loc")) {
    read_location(parser, operands);
  } else if (g_str_equal(word, ".file")) {
    read_file(parser, operands);
  } else if (is_among(word, " .text .data .bss ")) {
    enter(parser, (Section){kind_of_section(word), word, ""});
  } else if (is_among(word, " .section .pushsection ")) {
    enter(parser, (Section){kind_of_section(operands), ".section", operands});
  } else if (is_among(word, " .previous .popsection ")) {
    enter(parser, parser->previous);
  } else if (is_among(word, " .p2align .align .balign .arch .arch_extension .cpu ")) {
    add_line(parser, LINE_VERBATIM, word, operands, NULL);
  } else if (!g_str_has_prefix(word, ".cfi_") && !read_symbol_directive(parser, word, operands)) {
    add_line(parser, LINE_DATA, word, operands, in_code ? parser->function : parser->datum);
  }
}

/* Ends the statement at `text`, and returns the next one of its line, or NULL. */
static char *cut_statement(const Parser *parser, char *text) {
  const char *comment = parser->assembly->isa->comment;
  bool is_quoted = false;
  for (char *at = text; *at; at++) {
    if (is_quoted && *at == '\\' && at[1])
      at++;
    else if (*at == '"')
      is_quoted = !is_quoted;
    else if (!is_quoted && (*at == ';' || (*at == *comment && g_str_has_prefix(at, comment)))) {
      bool goes_on = *at == ';' && parser->assembly->is_elf;
      *at = '\0';
      return goes_on ? at + 1 : NULL;
    }
  }
  return NULL;
}

static void read_statement(Parser *parser, char *text) {
  text += strspn(text, " \t");
  size_t length = strcspn(text, " \t:");
  char *operands = text + length + (text[length] != '\0');
  bool is_label = text[length] == ':';
  text[length] = '\0';
  operands = g_strchomp(operands + strspn(operands, " \t"));
  if (is_label) {
    read_label(parser, text);
    read_statement(parser, operands);
  } else if (!*text || *text == '#') {
    return;
  } else if (*operands == '=') {
    read_alias(parser, text, operands + 1);
  } else if (*text == '.') {
    read_directive(parser, text, operands);
  } else if (parser->function) {
    AssemblyLine *line = add_line(parser, LINE_INSTRUCTION, text, operands, parser->function);
    line->meaning = parser->assembly->isa->meaning_of(text, operands);
  }
}

/* Debug information is most of the text, and is passed on in one piece. */
static char *skip_section(Parser *parser, char *text) {
  static const char *const ends[] = {"section", "text", "data", "bss", "ident", "file", "addrsig"};
  char *line = text;
  for (; *line; line = strchrnul(line, '\n'), line += *line != '\0') {
    bool ends_here = false;
    for (size_t i = 0; line[0] == '\t' && line[1] == '.' && i < G_N_ELEMENTS(ends); i++)
      ends_here |= line[2] == ends[i][0] && strncmp(line + 2, ends[i], strlen(ends[i])) == 0;
    if (ends_here)
      break;
  }
  if (line > text && parser->section.kind == SECTION_DEBUG) {
    line[-1] = '\0';
    add_line(parser, LINE_VERBATIM, text, "", NULL);
  }
  return line;
}

Assembly *assembly_parse(char *text, const Isa *isa, const char *directory) {
  Assembly *assembly = g_new0(Assembly, 1);
  *assembly = (Assembly){isa,
                         strstr(text, ".note.GNU-stack") != NULL,
                         g_array_new(FALSE, FALSE, sizeof(AssemblyLine)),
                         g_ptr_array_new_with_free_func(block_free),
                         g_hash_table_new(g_str_hash, g_str_equal),
                         g_hash_table_new(g_str_hash, g_str_equal),
                         text};
  g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) sizes = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) exposed = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) globals = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) locals = g_hash_table_new(g_str_hash, g_str_equal);
  Section start = {SECTION_CODE, ".text", ""};
  Parser parser = {assembly,
                   directory,
                   start,
                   start,
                   .files = files,
                   .sizes = sizes,
                   .exposed = exposed,
                   .globals = globals,
                   .locals = locals};
  for (char *rest = text; rest;) {
    if (parser.section.kind >= SECTION_DEBUG)
      rest = skip_section(&parser, rest);
    for (char *statement = strsep(&rest, "\n"); statement;) {
      char *next = cut_statement(&parser, statement);
      read_statement(&parser, statement);
      statement = next;
    }
  }
  for (guint i = 0; i < assembly->blocks->len; i++) {
    Block *block = assembly->blocks->pdata[i];
    const char *size = g_hash_table_lookup(sizes, block->symbol);
    block->size =
        size && !block->is_code && !block->is_per_thread ? g_ascii_strtoull(size, NULL, 0) : 0;
    block->is_exposed = g_hash_table_contains(exposed, block->symbol);
    block->is_global = g_hash_table_contains(globals, block->symbol);
  }
  references_resolve(assembly);
  return assembly;
}
