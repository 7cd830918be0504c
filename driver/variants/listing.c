#include "variants/listing.h"

#include "capture/paths.h"
#include "support/files.h"
#include "support/process.h"

#define LABEL "bmoa_site_"
#define FRAMES "places.json"

/* x86-64 first, then x87 and AArch64. Shuffles and masks compute nothing. Nor do moves of one
 * number, but they show a function that only hands it to the math library. */
static const char computing[] =
    "^\\t(v?(h?add|h?sub|mul|div|sqrt|min|max|dp|rcp|rsqrt|u?comi|cmp|round|rndscale|cvt|f)"
    "\\w*[sp][sdh]\\w?|v?movs[sd]|f(?!ld|st|xch|nst)\\w+)(\\s|$)";
static const char fusing[] = "^(vfc?n?m(add|sub)|f[cn]?m(add?|sub|sb|l[as]))";
static const char calling[] = "^\\t(?:call[lq]?|jmp[lq]?|bl?)\\s+\\*?([^\\s@(]+)";
static const char declaring[] = "^\\t\\.type\\s+([^,]+), ?[@%]function";
/* Those of libm, and the compiler's own for complex numbers and for conversions. */
static const char math_routine[] = "^(__(mul|div)[sdxt]c3|__(extend|trunc)\\w+f2|("
#define BMOA_LIBM(name, ...) #name "|"
#define BMOA_LIBM_OTHER(name) #name "|"
#include "abi/libm.def"
                                   ")[fl]?)$";

typedef struct {
  Store *store;
  const Unit *unit;
  const Object *assembly;
  const Listing *listing;
  const GPtrArray *sites; /* of every kind */
} Reading;

static void site_clear(gpointer site) {
  g_array_unref(((Site *)site)->frames);
}

static void listing_free(Listing *listing) {
  g_ptr_array_unref(listing->lines);
  g_array_unref(listing->sites);
  g_array_unref(listing->bodies);
  g_array_unref(listing->calls);
  g_free(listing->text);
  g_free(listing);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, listing_free)

static GArray *sites_new(void) {
  GArray *sites = g_array_new(FALSE, FALSE, sizeof(Site));
  g_array_set_clear_func(sites, site_clear);
  return sites;
}

static void add_site(GArray *sites, Site site) {
  site.frames = g_array_new(FALSE, FALSE, sizeof(Frame));
  g_array_append_val(sites, site);
}

/* The interned first group of a match, or NULL. */
static const char *part_of(const GRegex *regex, const char *line) {
  g_autoptr(GMatchInfo) match = NULL;
  g_autofree char *part =
      g_regex_match(regex, line, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
  return g_intern_string(part);
}

static GHashTable *functions_in(const GPtrArray *lines) {
  g_autoptr(GRegex) declares = g_regex_new(declaring, G_REGEX_RAW, 0, NULL);
  GHashTable *labels = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < lines->len; i++)
    if (g_str_has_prefix(lines->pdata[i], "\t.type") && part_of(declares, lines->pdata[i]))
      g_hash_table_add(labels, (gpointer)part_of(declares, lines->pdata[i]));
  return labels;
}

static void find_sites(Listing *listing) {
  g_autoptr(GHashTable) functions = functions_in(listing->lines);
  g_autoptr(GRegex) computes = g_regex_new(computing, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
  g_autoptr(GRegex) calls = g_regex_new(calling, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
  g_autoptr(GRegex) fuses = g_regex_new(fusing, G_REGEX_RAW, 0, NULL);
  g_autoptr(GRegex) is_math = g_regex_new(math_routine, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
  const char *body = NULL;
  for (guint i = 0; i < listing->lines->len; i++) {
    const char *line = listing->lines->pdata[i];
    g_autofree char *label = line[0] != '\t' ? g_strndup(line, strcspn(line, ":")) : NULL;
    if (label && g_hash_table_contains(functions, label)) {
      body = g_intern_string(label);
      add_site(listing->bodies, (Site){i, body, .body = body});
    }
    if (label || line[1] == '.')
      continue;
    const char *mnemonic = part_of(computes, line);
    const char *callee = mnemonic ? NULL : part_of(calls, line);
    if (mnemonic) {
      add_site(listing->sites,
               (Site){i, mnemonic, body, .fused = g_regex_match(fuses, mnemonic, 0, NULL)});
    } else if (callee && g_hash_table_contains(functions, callee)) {
      add_site(listing->calls, (Site){i, callee, .body = body});
    } else if (callee && g_regex_match(is_math, callee, 0, NULL)) {
      g_autofree char *call = g_strconcat("call ", callee, NULL);
      add_site(listing->sites, (Site){i, g_intern_string(call), .body = body});
    }
  }
}

/* Takes `text`. */
static Listing *listing_new(char *text) {
  Listing listing = {g_ptr_array_new(), sites_new(), sites_new(), sites_new(), text};
  char *rest = NULL;
  for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
    g_ptr_array_add(listing.lines, line);
  find_sites(&listing);
  return g_memdup2(&listing, sizeof listing);
}

static int by_line(gconstpointer a, gconstpointer b) {
  return (int)(*(Site *const *)a)->line - (int)(*(Site *const *)b)->line;
}

/* Those of every kind, in their order. */
static GPtrArray *all_sites(const Listing *listing) {
  GPtrArray *all = g_ptr_array_new();
  const GArray *const kinds[] = {listing->sites, listing->bodies, listing->calls};
  for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
    FOR_EACH (Site, site, kinds[i])
      g_ptr_array_add(all, site);
  g_ptr_array_sort(all, by_line);
  return all;
}

static bool write_labelled(const Reading *reading, const char *path, GError **error) {
  const GPtrArray *lines = reading->listing->lines;
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint line = 0, site = 0; line < lines->len; line++) {
    if (site < reading->sites->len && ((const Site *)reading->sites->pdata[site])->line == line)
      g_string_append_printf(text, LABEL "%u:\n", site++);
    if (!g_str_has_prefix(lines->pdata[line], "\t.hidden")) /* or it must be defined */
      g_string_append_c(g_string_append(text, lines->pdata[line]), '\n');
  }
  return write_text(path, text->str, error);
}

/* The sections of an object all start at 0. A link, of a program that never runs, tells their
 * addresses apart. */
static bool link_alone(const Unit *unit, const char *source, const char *program, GError **error) {
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_strv_builder_add(words, unit->compiler->path);
  for (char **flag = unit->flags; *flag; flag++)
    if (!g_str_equal(*flag, "-s"))
      g_strv_builder_add(words, *flag);
  g_strv_builder_add_many(words, "-w", "-g0", "-fno-lto", "-nostdlib", "-no-pie",
                          "-Wl,--unresolved-symbols=ignore-all,--noinhibit-exec", "-x", "assembler",
                          source, "-o", program, NULL);
  g_auto(GStrv) command = g_strv_builder_end(words);
  return run_tool(command, unit->directory, NULL, NULL, error);
}

/* One a line, in the order of the sites. */
static bool write_addresses(const char *program, guint count, const char *path, GError **error) {
  g_autofree char *symbols = NULL;
  if (!run_tool((char *[]){BMOA_OBJDUMP, "--syms", (char *)program, NULL}, NULL, &symbols, NULL,
                error))
    return false;
  g_autofree guint64 *addresses = g_new0(guint64, count);
  char *rest = NULL;
  for (char *line = strtok_r(symbols, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
    const char *label = strstr(line, " " LABEL);
    guint64 site = label ? g_ascii_strtoull(label + sizeof LABEL, NULL, 10) : count;
    if (site < count)
      addresses[site] = g_ascii_strtoull(line, NULL, 16);
  }
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < count; i++)
    g_string_append_printf(text, "0x%" G_GINT64_MODIFIER "x\n", addresses[i]);
  return write_text(path, text->str, error);
}

static char *run_symbolizer(const char *program, const char *addresses, GError **error) {
  char *command[] = {
      BMOA_SYMBOLIZER,     "--obj",           (char *)program,   "--output-style=JSON",
      "--functions=short", "--no-debuginfod", (char *)addresses, NULL};
  g_autofree char *frames = NULL;
  return run_tool(command, NULL, &frames, NULL, error) ? g_steal_pointer(&frames) : NULL;
}

static bool symbolize(const char *folder, void *data, GError **error) {
  const Reading *reading = data;
  g_autofree char *source = g_build_filename(folder, "labelled.s", NULL);
  g_autofree char *program = g_build_filename(folder, "labelled", NULL);
  g_autofree char *addresses = g_strconcat("@", folder, "/addresses", NULL);
  g_autofree char *path = g_build_filename(folder, FRAMES, NULL);
  store_count(reading->store, COST_LINKS);
  bool is_linked = write_labelled(reading, source, error) &&
                   link_alone(reading->unit, source, program, error) &&
                   write_addresses(program, reading->sites->len, addresses + 1, error);
  g_autofree char *frames = is_linked ? run_symbolizer(program, addresses, error) : NULL;
  return frames && write_text(path, frames, error);
}

const char *frame_name(const Frame *frame) {
  const char *ends = g_str_has_prefix(frame->name, "operator") || *frame->name == '.' ? "" : "<.";
  g_autofree char *name = g_strndup(frame->name, strcspn(frame->name, ends));
  return g_intern_string(name);
}

static Place place_in(const Unit *unit, const json_t *frame, const char *file, const char *line) {
  const char *name = json_get_text(frame, file);
  g_autofree char *path = g_canonicalize_filename(name ? name : "", unit->directory);
  return (Place){g_intern_string(path), json_get_int(frame, line)};
}

static void *ask_for_intrinsics(void *compiler, GError **error) {
  g_autofree char *folder = NULL;
  char *command[] = {((const Compiler *)compiler)->path, "-print-file-name=include", NULL};
  return run_tool(command, NULL, &folder, NULL, error)
             ? g_canonicalize_filename(g_strchomp(folder), "/")
             : NULL;
}

static void add_frames(const Unit *unit, const json_t *frames, const char *intrinsics, Site *site) {
  for (size_t i = 0; i < json_array_size(frames); i++) {
    const json_t *json = json_array_get(frames, i);
    const char *name = json_get_text(json, "FunctionName");
    Frame frame = {g_intern_string(name), place_in(unit, json, "StartFileName", "StartLine"),
                   place_in(unit, json, "FileName", "Line"), json_get_int(json, "Column")};
    if (!frame.start.line) /* as in a body that OpenMP has outlined */
      frame.start.file = frame.place.file;
    if (name && *name && !path_is_within(frame.start.file, intrinsics))
      g_array_append_val(site->frames, frame);
  }
}

static void *load_listing(void *data, GError **error) {
  Reading *reading = data;
  char *text = NULL;
  gsize size = 0;
  if (!g_file_get_contents(reading->assembly->path, &text, &size, error))
    return NULL;
  for (char *at = text; (at = memchr(at, 0, text + size - at));) /* clang 14's comments have some */
    *at = ' ';
  g_autoptr(Listing) listing = listing_new(text);
  g_autoptr(GPtrArray) sites = all_sites(listing);
  if (sites->len == 0)
    return g_steal_pointer(&listing);
  reading->sites = sites;
  reading->listing = listing;
  const Compiler *compiler = reading->unit->compiler;
  g_autofree char *key = g_strconcat("intrinsics ", compiler->path, NULL);
  const char *intrinsics =
      store_remember(reading->store, key, ask_for_intrinsics, (Compiler *)compiler, g_free, NULL);
  g_autofree char *folder =
      store_folder(reading->store, "machine", (char *[]){FRAMES, reading->assembly->digest, NULL},
                   symbolize, reading, error);
  g_autofree char *path = folder ? g_build_filename(folder, FRAMES, NULL) : NULL;
  g_autoptr(json_t) answers = path ? read_json(path, error) : NULL;
  for (guint i = 0; answers && i < sites->len; i++)
    add_frames(reading->unit, json_object_get(json_array_get(answers, i), "Symbol"),
               intrinsics ? intrinsics : "/include", sites->pdata[i]);
  return answers ? g_steal_pointer(&listing) : NULL;
}

GArray *frames_at(const Unit *unit, const char *program, const char *address) {
  g_autofree char *hex = g_strconcat("0x", address, NULL);
  g_autofree char *text = run_symbolizer(program, hex, NULL);
  g_autoptr(json_t) answers = text ? json_loads(text, 0, NULL) : NULL;
  Site site = {.frames = g_array_new(FALSE, FALSE, sizeof(Frame))};
  add_frames(unit, json_object_get(json_array_get(answers, 0), "Symbol"), "/include", &site);
  return site.frames;
}

void listing_add_debug_flags(const Compiler *compiler, GStrvBuilder *flags) {
  /* The symbolizer loses a function's file in GCC's DWARF 5. The empty map hides those of the
   * build. Clang tells where functions start only at level 2. */
  if (compiler->family == COMPILER_GCC)
    g_strv_builder_add_many(flags, "-gno-split-dwarf", "-gdwarf-4", "-g1",
                            "-fdebug-prefix-map==", NULL);
  else
    g_strv_builder_add(flags, "-g");
}

const Listing *listing_of(Store *store, const Unit *unit, char *const *flags, GError **error) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_addv(builder, (const char **)flags);
  g_strv_builder_add_many(builder, "-S", "-fno-lto", NULL);
  listing_add_debug_flags(unit->compiler, builder);
  g_auto(GStrv) words = g_strv_builder_end(builder);
  Reading reading = {store, unit, compile_source(store, unit, words, error), NULL, NULL};
  g_autofree char *key =
      reading.assembly ? g_strconcat("listing ", reading.assembly->digest, NULL) : NULL;
  return key ? store_remember(store, key, load_listing, &reading, (GDestroyNotify)listing_free,
                              error)
             : NULL;
}

const Object *assemble_text(Store *store, const Unit *unit, const char *text, GError **error) {
  g_autofree char *path = store_text(store, "edited.s", text, error);
  Unit assembly = {unit->compiler, unit->directory, path, unit->language, .flags = unit->flags};
  return path ? compile_source(store, &assembly, (char *[]){"-g0", "-x", "assembler", NULL}, error)
              : NULL;
}
