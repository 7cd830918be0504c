#include "support/mechanisms.h"

#define PRAGMA_PRECISE "float_control(precise, on)"

const MechanismInfo mechanism_table[BMOA_MECHANISM_COUNT] = {
#define BMOA_MECHANISM(ID, NAME, STAGE, FLAGS, ...)                                                \
  {.name = (NAME), .stage = BMOA_STAGE_##STAGE, .clang_flags = (FLAGS), __VA_ARGS__},
#include "abi/mechanisms.def"
};

const char *const mark_names[MARK_KINDS] = {"arithmetic", "fma", "vector", "reciprocal_estimate",
                                            "division"};

BmoaMechanisms mechanisms_of_stage(BmoaStage stage) {
  BmoaMechanisms set = 0;
  FOR_EACH_MECHANISM (mechanism, BMOA_ALL_MECHANISMS)
    if (mechanism_table[mechanism].stage == stage)
      set |= BMOA_ONLY(mechanism);
  return set;
}

BmoaMechanisms mechanism_named(const char *name) {
  FOR_EACH_MECHANISM (mechanism, BMOA_ALL_MECHANISMS)
    if (g_strcmp0(name, mechanism_table[mechanism].name) == 0)
      return BMOA_ONLY(mechanism);
  return 0;
}

GStrv mechanisms_pragmas(BmoaMechanisms set) {
  BmoaMechanisms precise = 0;
  FOR_EACH_MECHANISM (mechanism, set) {
    if (!mechanism_table[mechanism].pragma)
      return NULL;
    if (g_str_equal(mechanism_table[mechanism].pragma, PRAGMA_PRECISE))
      precise |= BMOA_ONLY(mechanism);
  }
  g_autoptr(GStrvBuilder) pragmas = g_strv_builder_new();
  if (precise) { /* which switches contraction on again */
    g_strv_builder_add(pragmas, PRAGMA_PRECISE);
    set = (set & ~precise) | BMOA_ONLY(BMOA_CONTRACTION);
  }
  FOR_EACH_MECHANISM (mechanism, set)
    g_strv_builder_add(pragmas, mechanism_table[mechanism].pragma);
  return g_strv_builder_end(pragmas);
}

json_t *mechanisms_to_json(BmoaMechanisms set) {
  json_t *names = json_array();
  FOR_EACH_MECHANISM (mechanism, set)
    json_array_append_new(names, json_string(mechanism_table[mechanism].name));
  return names;
}

BmoaMechanisms mechanisms_from_json(const json_t *names) {
  BmoaMechanisms set = 0;
  for (size_t i = 0; i < json_array_size(names); i++)
    set |= mechanism_named(json_string_value(json_array_get(names, i)));
  return set;
}
