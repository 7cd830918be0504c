#include "execute/image.h"

#include "support/files.h"
#include "support/process.h"

#include <dwarf.h>
#include <gelf.h>
#include <sys/utsname.h>

#define IMAGE_NAME "image"
#define OBJECT_NAME "piece.o"

struct Image {
  char *path, *bytes;
  Elf *elf;
  Dwarf *dwarf;
  GHashTable *addresses; /* of symbols */
  GHashTable *described; /* an address -> its Described */
  Layout layout;
};

typedef struct {
  const Unit *unit;
  const GString *text;
} Assembling;

/* The flags that choose the target and its instructions. */
static void add_target_flags(char *const *flags, GStrvBuilder *words) {
  for (; *flags; flags++) {
    if (g_str_equal(*flags, "-target") && flags[1])
      g_strv_builder_add_many(words, *flags, flags[1], NULL);
    for (const char *const *start = (const char *[]){"--target=", "-march=", "-mcpu=", "-B", NULL};
         *start; start++)
      if (g_str_has_prefix(*flags, *start) && !g_str_equal(*flags, *start))
        g_strv_builder_add(words, *flags);
  }
}

static bool assemble(const char *folder, void *data, GError **error) {
  const Assembling *job = data;
  const Compiler *compiler = job->unit->compiler;
  g_autofree char *source = g_build_filename(folder, "piece.s", NULL);
  g_autofree char *object = g_build_filename(folder, OBJECT_NAME, NULL);
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_strv_builder_add(words, compiler->family == COMPILER_FLANG ? BMOA_CLANG : compiler->path);
  add_target_flags(job->unit->flags, words);
  g_strv_builder_add_many(words, "-w", "-c", source, "-o", object, NULL);
  g_auto(GStrv) command = g_strv_builder_end(words);
  return g_file_set_contents_full(source, job->text->str, (gssize)job->text->len, 0, 0666, error) &&
         run_tool(command, job->unit->directory, NULL, NULL, error) && remove_tree(source, error);
}

bool image_assemble(Store *store, const Unit *unit, Instrumented *piece, GError **error) {
  g_autoptr(GString) text = g_steal_pointer(&piece->text);
  g_autofree char *folder = store_folder(store, "pieces", (char *[]){piece->prefix, NULL}, assemble,
                                         &(Assembling){unit, text}, error);
  piece->object = folder ? g_build_filename(folder, OBJECT_NAME, NULL) : NULL;
  return folder;
}

typedef struct {
  Store *store;
  const char *processor, *script;
  const GPtrArray *pieces;
  bool keeps_debug_information;
} Linking;

/* Through clang, this would take five times as long. */
static bool link_image(const char *folder, void *data, GError **error) {
  const Linking *job = data;
  struct utsname host;
  g_autofree char *linker = uname(&host) == 0 && g_str_equal(host.machine, job->processor)
                                ? g_strdup("ld")
                                : g_strconcat(job->processor, "-linux-gnu-ld", NULL);
  g_autofree char *script = g_build_filename(folder, "symbols.ld", NULL);
  g_autofree char *image = g_build_filename(folder, IMAGE_NAME, NULL);
  g_autofree char *placement = g_strdup_printf("-Ttext-segment=0x%x", CALL_IMAGE);
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_strv_builder_add_many(words, linker, "-static", placement, "-e", "0",
                          "--unresolved-symbols=ignore-all", "-o", image,
                          job->keeps_debug_information ? NULL : "--strip-debug", NULL);
  for (guint i = 0; i < job->pieces->len; i++)
    g_strv_builder_add(words, ((const Instrumented *)job->pieces->pdata[i])->object);
  g_strv_builder_add(words, script);
  g_auto(GStrv) command = g_strv_builder_end(words);
  g_autofree char *found = g_find_program_in_path(linker);
  store_count(job->store, COST_LINKS);
  return (found || fail_as(error, ERROR_TOOL, "cannot find %s", linker)) &&
         write_text(script, job->script, error) && run_tool(command, NULL, NULL, NULL, error);
}

static void read_symbols(Image *image) {
  for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
    GElf_Shdr header;
    GElf_Sym symbol;
    Elf_Data *data = gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB
                         ? elf_getdata(section, NULL)
                         : NULL;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
      char *name = elf_strptr(image->elf, header.sh_link, symbol.st_name);
      if (name && GELF_ST_TYPE(symbol.st_info) != STT_FILE)
        g_hash_table_insert(image->addresses, name, GSIZE_TO_POINTER(symbol.st_value));
    }
  }
}

static void described_free(gpointer described) {
  g_free(((Described *)described)->name);
  g_free(described);
}

/* 0 unless the variable lies whole at one address. */
static Dwarf_Addr address_of_variable(Dwarf_Die *variable) {
  Dwarf_Attribute attribute;
  Dwarf_Attribute indexed;
  Dwarf_Op *steps = NULL;
  size_t count = 0;
  Dwarf_Addr address = 0;
  if (dwarf_getlocation(dwarf_attr(variable, DW_AT_location, &attribute), &steps, &count) != 0 ||
      count != 1)
    return 0;
  if (steps->atom == DW_OP_addrx && dwarf_getlocation_attr(&attribute, steps, &indexed) == 0)
    dwarf_formaddr(&indexed, &address);
  return steps->atom == DW_OP_addr ? steps->number : address;
}

static void add_described(Image *image, Dwarf_Addr address, Dwarf_Die *die) {
  if (address)
    g_hash_table_insert(image->described, GSIZE_TO_POINTER(address),
                        g_memdup2(&(Described){*die, NULL}, sizeof(Described)));
}

/* `scopes` gets the qualified name of what each function is declared in. */
static void read_scope(Image *image, Dwarf_Die *scope, const char *prefix, GHashTable *scopes) {
  FOR_EACH_CHILD (die, scope) {
    int tag = dwarf_tag(die);
    bool is_named =
        tag == DW_TAG_namespace || tag == DW_TAG_structure_type || tag == DW_TAG_class_type;
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    if (tag == DW_TAG_variable)
      add_described(image, address_of_variable(die), die);
    for (ptrdiff_t at = 0;
         tag == DW_TAG_subprogram && (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
      add_described(image, start, die);
    if (tag == DW_TAG_subprogram && *prefix)
      g_hash_table_insert(scopes, die->addr, g_strdup(prefix));
    g_autofree char *inner =
        is_named && dwarf_diename(die) ? g_strconcat(prefix, dwarf_diename(die), "::", NULL) : NULL;
    if (is_named || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || tag == DW_TAG_module)
      read_scope(image, die, inner ? inner : prefix, scopes);
  }
}

static void name_described(gpointer address G_GNUC_UNUSED, gpointer value, gpointer scopes) {
  Described *described = value;
  Dwarf_Die declared = described->die;
  Dwarf_Attribute attribute;
  dwarf_formref_die(dwarf_attr(&declared, DW_AT_abstract_origin, &attribute), &declared);
  dwarf_formref_die(dwarf_attr(&declared, DW_AT_specification, &attribute), &declared);
  const char *prefix = g_hash_table_lookup(scopes, declared.addr);
  const char *name = dwarf_diename(&described->die);
  described->name = name ? g_strconcat(prefix ? prefix : "", name, NULL) : NULL;
}

static void read_debug_information(Image *image) {
  g_autoptr(GHashTable) scopes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  Dwarf_Die root;
  image->dwarf = dwarf_begin_elf(image->elf, DWARF_C_READ, NULL);
  for (Dwarf_CU *unit = NULL;
       image->dwarf && dwarf_get_units(image->dwarf, unit, &unit, NULL, NULL, &root, NULL) == 0;)
    read_scope(image, &root, "", scopes);
  g_hash_table_foreach(image->described, name_described, scopes);
}

Image *image_link(Store *store, const char *processor, const GPtrArray *pieces,
                  GHashTable *definers, GError **error) {
  g_autofree char *script = layout_script(pieces, definers);
  g_autofree char *folder =
      store_folder(store, "images", (char *[]){script, definers ? "stripped" : NULL, NULL},
                   link_image, &(Linking){store, processor, script, pieces, !definers}, error);
  g_autofree char *path = folder ? g_build_filename(folder, IMAGE_NAME, NULL) : NULL;
  char *bytes = NULL;
  gsize size = 0;
  if (!path || !g_file_get_contents(path, &bytes, &size, error))
    return NULL;
  elf_version(EV_CURRENT);
  Image image = {g_steal_pointer(&path), bytes, elf_memory(bytes, size),
                 .addresses = g_hash_table_new(g_str_hash, g_str_equal),
                 .described = g_hash_table_new_full(NULL, NULL, NULL, described_free)};
  read_symbols(&image);
  read_debug_information(&image);
  image.layout = layout_of(pieces, image.addresses);
  return g_memdup2(&image, sizeof image);
}

void image_free(Image *image) {
  layout_clear(&image->layout);
  g_hash_table_unref(image->described);
  g_hash_table_unref(image->addresses);
  dwarf_end(image->dwarf);
  elf_end(image->elf);
  g_free(image->bytes);
  g_free(image->path);
  g_free(image);
}

const char *image_path(const Image *image) {
  return image->path;
}

const Layout *image_layout(const Image *image) {
  return &image->layout;
}

guint64 image_entry(const Image *image, const Instrumented *piece, guint block) {
  g_autofree char *symbol = g_strdup_printf(BLOCK_SYMBOL, piece->prefix, block);
  return GPOINTER_TO_SIZE(g_hash_table_lookup(image->addresses, symbol));
}

const Described *image_describe(const Image *image, guint64 address) {
  return g_hash_table_lookup(image->described, GSIZE_TO_POINTER(address));
}
