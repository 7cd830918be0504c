#include "execute/signature.h"

#include "execute/code.h"
#include "execute/convention.h"

#include <dwarf.h>

enum { DEEPEST_POINTER = 4, MOST_FIELDS = 4096, ARGUMENT_ALIGNMENT = 64, WORD = 8 };

/* A region whose fields are still to come. */
typedef struct {
  bool has_type, is_restrict;
  Dwarf_Die type;
  FlatUse use;
  unsigned depth;
} Pending;

typedef struct {
  Signature *signature;
  GArray *pending; /* one for each region */
  unsigned last_target;
} Builder;

void signature_free(Signature *signature) {
  g_array_unref(signature->regions);
  g_array_unref(signature->fields);
  g_array_unref(signature->moves);
  g_ptr_array_unref(signature->region_names);
  g_ptr_array_unref(signature->field_names);
  g_free(signature->gap);
  g_free(signature);
}

static CallRegion *region_at(const Builder *builder, unsigned region) {
  return &g_array_index(builder->signature->regions, CallRegion, region);
}

/* 0 if there is no room. */
static unsigned add_region(Builder *builder, const char *name, Pending pending) {
  Signature *signature = builder->signature;
  if (signature->regions->len == CALL_MOST_REGIONS || pending.depth > DEEPEST_POINTER ||
      signature->fields->len > MOST_FIELDS)
    return 0;
  g_array_append_vals(signature->regions, &(CallRegion){.size = 1}, 1);
  g_ptr_array_add(signature->region_names, g_strdup(name));
  g_array_append_val(builder->pending, pending);
  return signature->regions->len - 1;
}

static void add_field(Builder *builder, unsigned region, CallField field, const char *name) {
  CallRegion *whole = region_at(builder, region);
  whole->first_field = whole->fields++ ? whole->first_field : builder->signature->fields->len;
  g_array_append_val(builder->signature->fields, field);
  g_ptr_array_add(builder->signature->field_names, g_strdup(name));
}

static void add_members(Builder *builder, unsigned region, const Flat *flat, uint32_t offset,
                        const char *prefix) {
  unsigned depth = g_array_index(builder->pending, Pending, region).depth + 1;
  const char *outer =
      region == REGION_ARGUMENTS ? "" : builder->signature->region_names->pdata[region];
  if (flat->left_out && !builder->signature->gap)
    builder->signature->gap = g_strdup(flat->left_out);
  FOR_EACH (const Member, member, flat->members) {
    CallField field = member->field;
    g_autofree char *name = g_strconcat(prefix, member->name, NULL);
    g_autofree char *path = g_strconcat(outer, name, *name ? "" : "[]", NULL);
    field.offset += offset;
    if (field.count == 1 && region != REGION_ARGUMENTS)
      field.stride = flat->size;
    if (field.kind == KIND_END && !builder->last_target)
      field.kind = KIND_POINTER;
    if (field.kind == KIND_POINTER && region != REGION_RESULT)
      builder->last_target = add_region(
          builder, path,
          (Pending){member->has_pointee, member->is_restrict, member->pointee, FLAT_DATA, depth});
    if (field.kind == KIND_POINTER || field.kind == KIND_END)
      field.target = builder->last_target;
    add_field(builder, region, field, name);
  }
}

static void fill_region(Builder *builder, unsigned region) {
  Pending pending = g_array_index(builder->pending, Pending, region);
  g_auto(Flat) flat =
      pending.has_type
          ? flatten(pending.type, builder->signature->region_names->pdata[region], pending.use)
          : (Flat){0};
  builder->last_target = 0;
  if (pending.has_type)
    add_members(builder, region, &flat, 0, "");
  else
    add_field(builder, region, (CallField){0, 1, sizeof(float), 0, KIND_UNTYPED, sizeof(float)},
              "");
  CallRegion *whole = region_at(builder, region);
  whole->size = pending.has_type ? MAX(flat.size, 1) : sizeof(float);
  whole->may_overlap =
      region >= REGION_FIRST_FREE && !whole->table && !pending.is_restrict && whole->fields;
  for (unsigned i = 0; i < whole->fields; i++)
    whole->may_overlap &=
        g_array_index(builder->signature->fields, CallField, whole->first_field + i).kind <
        KIND_POINTER;
}

static bool is_fortran(Dwarf_Die *function) {
  Dwarf_Die unit;
  int language = dwarf_srclang(dwarf_diecu(function, &unit, NULL, NULL));
  return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
         language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
         language == DW_LANG_Fortran08;
}

/* Fortran passes the address of what the debug information describes. */
static void add_by_reference(Builder *builder, Convention *convention, Dwarf_Die type,
                             const char *name, uint32_t offset) {
  Member pointer = {
      .field = {offset, 1, WORD,
                add_region(builder, name, (Pending){true, true, type, FLAT_PARAMETER, 1}),
                KIND_POINTER, WORD}};
  add_field(builder, REGION_ARGUMENTS, pointer.field, name);
  pointer.field.offset = 0;
  g_autoptr(GArray) members =
      g_array_append_val(g_array_new(FALSE, FALSE, sizeof pointer), pointer);
  convention_add_argument(convention, &(Flat){members, WORD, .alignment = WORD}, offset);
}

static bool add_parameters(Builder *builder, Convention *convention, Dwarf_Die function,
                           GError **error) {
  Dwarf_Attribute attribute;
  dwarf_formref_die(dwarf_attr(&function, DW_AT_abstract_origin, &attribute), &function);
  uint32_t offset = 0;
  unsigned count = 0;
  FOR_EACH_CHILD (parameter, &function) {
    Dwarf_Die type;
    if (dwarf_tag(parameter) == DW_TAG_unspecified_parameters)
      return fail(error, "takes any number of arguments");
    if (dwarf_tag(parameter) != DW_TAG_formal_parameter || !type_of(parameter, &type))
      continue;
    g_autofree char *numbered = g_strdup_printf("argument %u", ++count);
    const char *name = dwarf_diename(parameter) ? dwarf_diename(parameter) : numbered;
    g_auto(Flat) flat = flatten(type, name, FLAT_PARAMETER);
    g_auto(Flat) classes = flatten(type, name, FLAT_CLASSIFY);
    if (classes.left_out)
      return fail(error, "takes %s", classes.left_out);
    if (is_fortran(&function)) {
      add_by_reference(builder, convention, type, name, offset);
    } else {
      add_members(builder, REGION_ARGUMENTS, &flat, offset, name);
      convention_add_argument(convention, &classes, offset);
    }
    offset += (flat.size / ARGUMENT_ALIGNMENT + 1) * ARGUMENT_ALIGNMENT;
  }
  region_at(builder, REGION_ARGUMENTS)->size = MAX(offset, 1);
  return convention->stack_bytes <= CALL_STACK_ARGUMENTS ||
         fail(error, "takes too large a struct by value");
}

static void add_variable(Builder *builder, const Variable *variable) {
  Pending pending = {.use = FLAT_PARAMETER};
  Dwarf_Die die = variable->die;
  pending.has_type = variable->has_die && type_of(&die, &pending.type);
  g_auto(Flat) flat = pending.has_type ? flatten(pending.type, NULL, FLAT_DATA) : (Flat){0};
  unsigned region = flat.size == variable->size ? add_region(builder, variable->name, pending) : 0;
  if (region)
    region_at(builder, region)->table = variable->table;
  else if (!builder->signature->gap)
    builder->signature->gap = g_strdup_printf("the variable %s", variable->name);
}

Signature *signature_of(Dwarf_Die function, const GArray *variables, bool is_aarch64,
                        GError **error) {
  g_autoptr(Signature) signature = g_new0(Signature, 1);
  *signature = (Signature){
      g_array_new(FALSE, FALSE, sizeof(CallRegion)), g_array_new(FALSE, FALSE, sizeof(CallField)),
      g_array_new(FALSE, FALSE, sizeof(CallMove)), g_ptr_array_new_with_free_func(g_free),
      .field_names = g_ptr_array_new_with_free_func(g_free)};
  g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Pending));
  Builder builder = {signature, pending, 0};
  Convention convention = {is_aarch64, .moves = signature->moves};
  Pending result = {.use = FLAT_DATA};
  result.has_type = type_of(&function, &result.type);
  add_region(&builder, "arguments", (Pending){0});
  add_region(&builder, "the result", result);
  add_region(&builder, "heap", (Pending){0});
  add_region(&builder, "stack", (Pending){0});

  g_auto(Flat) classes = result.has_type ? flatten(result.type, NULL, FLAT_CLASSIFY) : (Flat){0};
  if (classes.left_out) {
    fail(error, "returns %s", classes.left_out);
    return NULL;
  }
  if (result.has_type)
    convention_add_result(&convention, &classes);
  if (!add_parameters(&builder, &convention, function, error))
    return NULL;
  FOR_EACH (const Variable, variable, variables)
    add_variable(&builder, variable);
  for (unsigned region = REGION_RESULT + !result.has_type; region < signature->regions->len;
       region++)
    if (region != REGION_STACK)
      fill_region(&builder, region);
  signature->vector_bytes = convention.vector_bytes;
  return g_steal_pointer(&signature);
}

guint32 signature_digest(const Signature *signature) {
  guint64 digest = hash_bytes(CALL_GENERATOR, signature->fields->data,
                              signature->fields->len * sizeof(CallField));
  FOR_EACH (const CallRegion, region, signature->regions)
    digest = hash_bytes(digest, (guint32[]){region->fields, region->size, region->table != 0},
                        3 * sizeof(guint32));
  return (guint32)digest;
}

/* An int and a size_t agree, as the inputs of twins are small and positive. */
bool signatures_agree(const Signature *left, const Signature *right) {
  bool agree = left->moves->len == right->moves->len;
  for (guint i = 0; agree && i < left->moves->len; i++) {
    CallMove a = g_array_index(left->moves, CallMove, i);
    CallMove b = g_array_index(right->moves, CallMove, i);
    agree = a.region == b.region && a.offset == b.offset && a.place == b.place &&
            a.index == b.index && a.by_address == b.by_address &&
            (a.size == b.size || (a.place == PLACE_INTEGER && a.region == REGION_ARGUMENTS));
  }
  return agree;
}
