#include "variants/unfuse.h"

/* Room for two registers, below the 128 bytes under %rsp that a function may use. */
#define ROOM "256"
#define SECOND_SLOT "64(%rsp)"

static const char instruction[] = "^\\tvf(n?)m(addsub|subadd|add|sub)(132|213|231)([sp][sd])\\s+"
                                  "([^#{][^#]*), (%[xyz]mm\\d+), (%[xyz]mm\\d+)\\s*(#.*)?$";
enum { NEGATED = 1, OPERATION, ORDER, TYPE, THIRD, SECOND, TARGET };

/* A product with -1 changes the sign of a zero, and not that of a NaN. */
static const char constants[] = "\t.section .rodata\n"
                                ".Lbmoa_minus_s:\n\t.rept 16\n\t.float -1\n\t.endr\n"
                                ".Lbmoa_minus_d:\n\t.rept 8\n\t.double -1\n\t.endr\n"
                                ".Lbmoa_subadd_s:\n\t.float 1\n"
                                ".Lbmoa_addsub_s:\n\t.rept 8\n\t.float -1, 1\n\t.endr\n"
                                ".Lbmoa_subadd_d:\n\t.double 1\n"
                                ".Lbmoa_addsub_d:\n\t.rept 4\n\t.double -1, 1\n\t.endr\n";

bool unfuse_serves(const Unit *unit) {
  g_autofree char *processor = compiler_target_processor(unit->compiler, unit->flags);
  return g_str_equal(processor, "x86_64") &&
         !object_is_for_lto(&(Object){.command = unit->flags}) &&
         !g_strv_contains((const char *const *)unit->flags, "-masm=intel");
}

/* TARGET = `left` OPERATION `right` */
static void emit(GString *text, char **parts, const char *operation, const char *left,
                 const char *right) {
  g_string_append_printf(text, "\tv%s%s\t%s, %s, %s\n", operation, parts[TYPE], right, left,
                         parts[TARGET]);
}

static void emit_move(GString *text, const char *from, const char *to) {
  g_string_append_printf(text, "\tvmovups\t%s, %s\n", from, to);
}

/* The digits of the order name the two factors and the addend. What would be overwritten waits on
 * the stack, so that no other register is needed. */
static void emit_apart(GString *text, char **parts) {
  const char *order = parts[ORDER];
  const char *target = parts[TARGET];
  bool alternates = strlen(parts[OPERATION]) > strlen("add");
  const char *operands[] = {target, parts[SECOND], parts[THIRD]};
  bool saves_addend = g_str_equal(operands[order[2] - '1'], target);
  g_autofree char *moved = g_strconcat(ROOM, parts[THIRD][0] == '(' ? "" : "+", parts[THIRD], NULL);
  g_autofree char *signs = g_strdup_printf(".Lbmoa_%s_%c(%%rip)",
                                           alternates ? parts[OPERATION] : "minus", parts[TYPE][1]);
  if (saves_addend || alternates) {
    g_string_append(text, "\tleaq\t-" ROOM "(%rsp), %rsp\n");
    emit_move(text, target, "(%rsp)");
    operands[2] = strstr(parts[THIRD], "(%rsp") ? moved : parts[THIRD];
  }
  const char *addend = saves_addend ? "(%rsp)" : operands[order[2] - '1'];
  emit(text, parts, "mul", operands[order[0] - '1'], operands[order[1] - '1']);
  if (*parts[NEGATED])
    emit(text, parts, "mul", target, signs);
  if (alternates) {
    emit_move(text, target, SECOND_SLOT);
    emit_move(text, signs, target);
    emit(text, parts, "mul", target, addend);
  }
  emit(text, parts, alternates ? "add" : parts[OPERATION], target,
       alternates ? SECOND_SLOT : addend);
  if (saves_addend || alternates)
    g_string_append(text, "\tleaq\t" ROOM "(%rsp), %rsp\n");
}

static bool write_apart(GString *text, const GRegex *regex, const char *line) {
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(regex, line, 0, &match))
    return false;
  g_auto(GStrv) parts = g_match_info_fetch_all(match);
  emit_apart(text, parts);
  return true;
}

char *unfuse(const Listing *listing, const bool *chosen) {
  g_autoptr(GRegex) regex = g_regex_new(instruction, G_REGEX_RAW, 0, NULL);
  GString *text = g_string_new(NULL);
  bool is_changed = false;
  for (guint i = 0, site = 0; i < listing->lines->len; i++) {
    const char *line = listing->lines->pdata[i];
    bool is_site =
        site < listing->sites->len && g_array_index(listing->sites, Site, site).line == i;
    if (is_site && chosen[site] && write_apart(text, regex, line))
      is_changed = true;
    else
      g_string_append_c(g_string_append(text, line), '\n');
    site += is_site;
  }
  return g_string_free(g_string_append(text, is_changed ? constants : ""), FALSE);
}
