#include "support/mechanisms.h"

const MechanismInfo mechanism_table[BMOA_MECHANISM_COUNT] = {
#define BMOA_MECHANISM(id, name, stage, enabler, off_flags, meaning)                               \
  {name, BMOA_STAGE_##stage, enabler, off_flags, meaning},
#include "abi/mechanisms.def"
};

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
