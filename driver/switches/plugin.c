/* Switches mechanisms by policies, and by flags where no policy can. */
#include "switches/policy.h"
#include "switches/pragmas.h"

static bool describe(const Workpiece *piece, const Facts **facts, GError **error) {
  *facts = edit_strict_facts(piece, error);
  return *facts != NULL;
}

static bool calls_math(const Facts *facts) {
  FOR_EACH (const FunctionFacts, function, facts->functions)
    if (function->math_calls)
      return true;
  return false;
}

/* Only a guess at what is worth trying: a macro may select any code. */
static bool add_flag_mechanisms(const Workpiece *piece, Survey *found, GError **error) {
  const Facts *strict = edit_strict_facts(piece, error);
  if (!strict || !flags_enabled(piece->store, piece->unit, &found->by_flag, error))
    return false;
  found->by_flag &= ~mechanisms_of_stage(BMOA_STAGE_PLUGIN);
  if (!calls_math(found->facts) && !calls_math(strict))
    found->by_flag &= ~(BMOA_ONLY(BMOA_MATH_ERRNO) | BMOA_ONLY(BMOA_VECTOR_LIBRARY));
  if (!strict->complex_calls)
    found->by_flag &= ~BMOA_ONLY(BMOA_COMPLEX_RANGE);
  return true;
}

static bool survey(const Workpiece *piece, BmoaMechanisms off, BmoaMechanisms also, Survey *found,
                   GError **error) {
  *found = (Survey){0};
  found->facts = edit_facts(piece, off, error);
  found->rewrites = found->facts ? edit_trail(piece, off, error) : NULL;
  if (!found->rewrites || !add_flag_mechanisms(piece, found, error))
    return false;
  found->by_flag |= also & ~mechanisms_of_stage(BMOA_STAGE_PLUGIN);
  return true;
}

static const CatalogUnit *unit_of(const Workplace *place) {
  return &place->catalog->units[place->index];
}

static BmoaMechanisms by_compile_flag(BmoaMechanisms mechanisms) {
  return mechanisms &
         (mechanisms_of_stage(BMOA_STAGE_FRONT_END) | mechanisms_of_stage(BMOA_STAGE_BACK_END));
}

/* Only the entries that can match, so that a unit is compiled again only when they change. */
static char *policy_in_unit(const Workplace *place, const Plan *plan) {
  g_autoptr(Plan) own = plan_within(plan, unit_of(place)->scope);
  return policy_of_plan(place->catalog, own);
}

typedef struct {
  const Workpiece *piece;
  const Edit *edit;
  const Object *ready; /* or NULL */
} Order;

static void *carry_out(void *data, GError **error) {
  const Order *order = data;
  return (void *)(order->ready ? order->ready : edit_unit(order->piece, order->edit, error));
}

/* A policy gives the same object from source as from the front end's bitcode. */
static const Object *object_for_policy(Order order, GError **error) {
  g_autofree char *key =
      g_strdup_printf("policy %s %s", workpiece_key(order.piece), order.edit->policy);
  return store_remember(order.piece->store, key, carry_out, &order, NULL, error);
}

/* Leaves `object` as it is if the unit's part of the plan is empty, and there is no `stop`. */
static bool compile_plan(const Workplace *place, const Plan *plan, const Stop *stop,
                         const Object **object, GError **error) {
  const CatalogUnit *unit = unit_of(place);
  g_autofree char *policy = policy_in_unit(place, plan);
  Edit edit = {by_compile_flag(plan_mechanisms_in(plan, NULL)) & unit->present, .policy = policy,
               .stop = stop};
  g_autoptr(GStrvBuilder) symbols = g_strv_builder_new();
  FOR_EACH (const Toggle, toggle, plan) {
    BmoaMechanisms spliced = by_compile_flag(toggle->mechanisms) & unit->present;
    if (!toggle->function || !spliced || !scope_is_touched_by(unit->scope, toggle))
      continue;
    g_strv_builder_add(symbols, toggle->function->facts->symbol);
    edit.donor_off = spliced;
  }
  g_auto(GStrv) spliced = g_strv_builder_end(symbols);
  edit.spliced = spliced;
  if (edit.flags_off || edit.donor_off || stop)
    *object = edit_unit(place->piece, &edit, error);
  else if (policy)
    *object = object_for_policy((Order){place->piece, &edit, NULL}, error);
  return *object != NULL;
}

static bool probe(const Workplace *place, const Plan *plan, const Object **object, GError **error) {
  return compile_plan(place, plan, NULL, object, error);
}

static const Object *follow(const Workplace *place, const Plan *plan, const Stop *stop,
                            GError **error) {
  const Object *object = NULL;
  compile_plan(place, plan, stop, &object, error);
  return object;
}

static json_t *symbols_in_unit(const Workplace *place, const GPtrArray *functions) {
  json_t *symbols = json_array();
  for (guint i = 0; i < functions->len; i++) {
    const Function *function = functions->pdata[i];
    if (scope_is_touched_by(unit_of(place)->scope, &(Toggle){.function = function}))
      json_array_append_new(symbols, json_string(function->facts->symbol));
  }
  return symbols;
}

static json_t *copies_in_unit(const Workplace *place, const GArray *copies) {
  json_t *list = json_array();
  FOR_EACH (const Copy, copy, copies) {
    if (!scope_is_touched_by(unit_of(place)->scope, &(Toggle){.function = copy->entry}))
      continue;
    g_autofree char *policy = policy_of_plan(place->catalog, copy->plan);
    json_array_append_new(list,
                          json_pack("{si ss ss}", "id", (int)copy->id, "entry",
                                    copy->entry->facts->symbol, "policy", policy ? policy : ""));
  }
  return list;
}

static bool screen(const Workplace *place, const ScreenOrder *order, const Object **object,
                   GError **error) {
  g_autoptr(json_t) copies = copies_in_unit(place, order->copies);
  if (order->copies && json_array_size(copies) == 0)
    return true;
  g_autoptr(json_t) json = json_pack("{si so so sO}", "unit", (int)place->index, "entries",
                                     symbols_in_unit(place, order->entries), "helpers",
                                     symbols_in_unit(place, order->helpers), "copies", copies);
  g_autofree char *text = json_dumps(json, JSON_COMPACT);
  g_autoptr(Plan) everywhere = plan_everywhere(order->off);
  g_autofree char *policy = policy_of_plan(place->catalog, everywhere);
  Edit edit = {by_compile_flag(order->off) & unit_of(place)->present, policy, .screen = text};
  const Object *made = edit_unit(place->piece, &edit, error);
  *object = made && order->copies
                ? compile_join(place->piece->store, place->piece->unit, *object, made, error)
                : made;
  return *object != NULL;
}

static bool apply(const Workplace *place, const Plan *plan, char *const *flags,
                  const Object **object, GError **error) {
  g_autofree char *policy = plan ? policy_in_unit(place, plan) : NULL;
  if (*flags || policy)
    *object = edit_as_user(place->piece, flags, policy, error);
  if (*object && policy && !*flags)
    object_for_policy((Order){place->piece, &(Edit){.policy = policy}, *object}, NULL);
  return *object != NULL;
}

static void add_flags(const Workplace *place, const Plan *plan, const char *policy_path,
                      GStrvBuilder *flags) {
  g_autofree char *policy = plan ? policy_of_plan(place->catalog, plan) : NULL;
  if (policy)
    flags_add_policy(place->piece->unit->compiler, policy_path, policy, flags, NULL);
}

const Switches plugin_switches = {.strict = edit_strict,
                                  .describe = describe,
                                  .survey = survey,
                                  .probe = probe,
                                  .screen = screen,
                                  .follow = follow,
                                  .apply = apply,
                                  .add_flags = add_flags,
                                  .advise = pragmas_advise,
                                  .apply_edits = pragmas_apply,
                                  .takes_policy = true};
