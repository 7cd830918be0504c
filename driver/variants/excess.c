#include "variants/excess.h"

#include "variants/edit.h"
#include "variants/expanded.h"

/* The first versions that evaluate _Float16 in float, and have a flag against it. */
enum { CLANG_HALF_SINCE = 17, GCC_HALF_SINCE = 12, GXX_HALF_SINCE = 13 };

bool unit_is_for_i386(const Unit *unit) {
  g_autofree char *processor = compiler_target_processor(unit->compiler, unit->flags);
  return g_str_equal(processor, "i386");
}

/* What follows `prefix` in the last flag that has it, or `otherwise`. */
static const char *value_of(const Unit *unit, const char *prefix, const char *otherwise) {
  for (char **flag = unit->flags; *flag; flag++)
    otherwise = g_str_has_prefix(*flag, prefix) ? *flag + strlen(prefix) : otherwise;
  return otherwise;
}

static bool has_flag_for_halves(const Unit *unit) {
  const Compiler *compiler = unit->compiler;
  g_autofree char *processor = compiler_target_processor(compiler, unit->flags);
  if (unit->language == LANGUAGE_FORTRAN)
    return false;
  if (compiler->family == COMPILER_GCC)
    return compiler->major >= (unit->language == LANGUAGE_C ? GCC_HALF_SINCE : GXX_HALF_SINCE);
  return compiler->major >= CLANG_HALF_SINCE &&
         (g_str_equal(processor, "x86_64") || unit_is_for_i386(unit));
}

typedef struct {
  Store *store;
  const Unit *unit;
} Question;

static void *load_halves(void *data, GError **error G_GNUC_UNUSED) {
  const Question *question = data;
  g_autofree char *text = expanded_text_of(question->store, question->unit, (char *[]){NULL}, NULL);
  return text && (strstr(text, "_Float16") || strstr(text, "__bf16")) ? "yes" : "";
}

static bool may_have_halves(Store *store, const Unit *unit) {
  g_autofree char *key =
      g_strconcat("halves ", workpiece_key(&(Workpiece){store, .unit = unit}), NULL);
  return *(const char *)store_remember(store, key, load_halves, &(Question){store, unit}, NULL,
                                       NULL);
}

void excess_add_off(Store *store, const Unit *unit, GStrvBuilder *flags) {
  if (unit_is_for_i386(unit) || !g_str_equal(value_of(unit, "-mfpmath=", "sse"), "sse"))
    g_strv_builder_add_many(flags, "-msse2", "-mfpmath=sse", NULL);
  /* Clang refuses it beside the permissions of fast math, so only an earlier one is overridden. */
  if (!g_str_equal(value_of(unit, "-ffp-eval-method=", "source"), "source"))
    g_strv_builder_add(flags, "-ffp-eval-method=source");
  if (has_flag_for_halves(unit) && may_have_halves(store, unit))
    g_strv_builder_add(flags, "-fexcess-precision=16");
}
