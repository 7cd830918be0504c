#include "switches/annotations.h"

#include "support/files.h"

/* Clang has one pragma against all of these. */
static const BmoaMechanisms imprecise = BMOA_ONLY(BMOA_RECIPROCAL) | BMOA_ONLY(BMOA_SIGNED_ZEROS) |
                                        BMOA_ONLY(BMOA_FINITE_MATH) | BMOA_ONLY(BMOA_APPROX_FUNC);

/* GCC does not inline across a difference in it, as with the options of fast math. It only decides
 * whether floor and its kind may raise the inexact flag. */
static char placebo_flag[] = "-fno-fp-int-builtin-inexact";

bool annotations_stop_inlining(const Workpiece *piece) {
  return piece->unit->compiler->family == COMPILER_GCC;
}

BmoaMechanisms annotations_reach(const Workpiece *piece, BmoaMechanisms enabled,
                                 BmoaMechanisms rewrote) {
  enabled &= mechanisms_of_stage(BMOA_STAGE_PLUGIN);
  if (piece->unit->language == LANGUAGE_FORTRAN)
    return 0;
  if (piece->unit->compiler->family == COMPILER_GCC)
    return enabled;
  BmoaMechanisms reach = BMOA_ONLY(BMOA_REASSOCIATION);
  if (!flags_overrule_pragmas(piece->store, piece->unit))
    reach |= BMOA_ONLY(BMOA_CONTRACTION);
  if (__builtin_popcount(rewrote & imprecise) == 1)
    reach |= rewrote & imprecise;
  return reach & enabled;
}

static char *attribute_against(const Workpiece *piece, BmoaMechanisms enabled, BmoaMechanisms off) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  flags_add_off_only(piece->store, piece->unit, off, enabled, builder);
  if (!off)
    g_strv_builder_add(builder, placebo_flag);
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  GString *text = g_string_new("__attribute__((optimize(");
  for (char **flag = flags; *flag; flag++)
    g_string_append_printf(text, "%s\"%s\"", flag == flags ? "" : ", ", *flag + strlen("-f"));
  return g_string_free(g_string_append(text, ")))"), FALSE);
}

static GStrv pragmas_against(const Workpiece *piece, BmoaMechanisms enabled, BmoaMechanisms off) {
  if (!(off & imprecise))
    return mechanisms_pragmas(off);
  g_autoptr(GStrvBuilder) pragmas = g_strv_builder_new();
  BmoaMechanisms kept = enabled & ~off;
  g_strv_builder_add(pragmas, mechanism_table[BMOA_FINITE_MATH].pragma);
  if (kept & BMOA_ONLY(BMOA_REASSOCIATION))
    g_strv_builder_add(pragmas, "clang fp reassociate(on)");
  if (!(kept & BMOA_ONLY(BMOA_CONTRACTION)))
    g_strv_builder_add(pragmas, mechanism_table[BMOA_CONTRACTION].pragma);
  else if (flags_overrule_pragmas(piece->store, piece->unit))
    g_strv_builder_add(pragmas, "clang fp contract(fast)");
  return g_strv_builder_end(pragmas);
}

SourceEdit annotation_against(const Workpiece *piece, BmoaMechanisms enabled, BmoaMechanisms off) {
  return piece->unit->compiler->family == COMPILER_GCC
             ? (SourceEdit){.attribute = attribute_against(piece, enabled, off)}
             : (SourceEdit){.pragmas = pragmas_against(piece, enabled, off)};
}

const Unit *annotated_unit(const Workpiece *piece, BmoaMechanisms off, const GArray *edits,
                           GError **error) {
  if (piece->unit->language == LANGUAGE_FORTRAN)
    return piece->unit;
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  flags_add_off(piece->store, piece->unit,
                off & (BMOA_ONLY(BMOA_SOURCE_MACRO) | BMOA_ONLY(BMOA_EXCESS_PRECISION)), builder);
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  const Expanded *expanded = expanded_of(piece->store, piece->unit, flags, error);
  if (!expanded)
    return NULL;
  g_autoptr(GArray) annotations = g_array_new(FALSE, FALSE, sizeof(Annotation));
  FOR_EACH (const SourceEdit, edit, edits)
    g_array_append_vals(annotations, &(Annotation){edit->function, edit->attribute, edit->pragmas},
                        1);
  g_autofree char *text = expanded_annotate(expanded, annotations);
  return expanded_unit(piece->store, piece->unit, text, error);
}

/* For GCC the options in a pragma or attribute, and for clang the words after `#pragma`. */
static const char gcc_relaxing[] =
    "(?:optimize(?:__)?\\s*\\(?\\s*(?:\"[^\"\\n]*\"\\s*,\\s*)*)\\K"
    "\"[^\"\\n]*(?:fast|-math|signed-zeros|cx-|fp-contract)[^\"\\n]*\""
    "(?:\\s*,\\s*\"[^\"\\n]*\")*";
static const char clang_relaxing[] =
    "^\\s*#pragma \\K(?:clang fp .*(?:contract|reassociate|reciprocal) *\\( *(?:on|fast).*|"
    "STDC (?:FP_CONTRACT|CX_LIMITED_RANGE) +ON|float_control(?=.*precise.*push) *\\(.*|"
    "float_control *\\( *precise.*)";

static gboolean write_strictly(const GMatchInfo *match, GString *text, gpointer is_gcc) {
  g_autofree char *found = g_match_info_fetch(match, 0);
  if (is_gcc)
    g_string_append_printf(
        text, "%s, \"no-fast-math\", \"no-cx-limited-range\", \"fp-contract=off\"", found);
  else if (strstr(found, "push"))
    g_string_append(text, "float_control(push)");
  return FALSE;
}

const Unit *unannotated_unit(const Workpiece *piece, char *const *flags, GError **error) {
  const Unit *unit = piece->unit;
  if (unit->language == LANGUAGE_FORTRAN)
    return unit;
  g_autofree char *text = expanded_text_of(piece->store, unit, flags, error);
  if (!text)
    return NULL;
  bool is_gcc = unit->compiler->family == COMPILER_GCC;
  g_autoptr(GRegex) relaxing =
      g_regex_new(is_gcc ? gcc_relaxing : clang_relaxing,
                  G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_OPTIMIZE, 0, NULL);
  g_autofree char *strict = g_regex_replace_eval(relaxing, text, -1, 0, 0, write_strictly,
                                                 GINT_TO_POINTER(is_gcc), error);
  if (!strict)
    return NULL;
  return g_str_equal(strict, text) ? unit : expanded_unit(piece->store, unit, strict, error);
}
