#include "snapshot/replica.h"

#include "execute/join.h"
#include "snapshot/behaviour.h"

typedef struct {
  GArray *calls;
  GPtrArray *signatures;
  GPtrArray *owners;      /* for each call, what it was added with */
  const Program *program; /* NULL if the source compiles only with its own flags */
} Replica;

static void replica_clear(Replica *replica) {
  g_array_unref(replica->calls);
  g_ptr_array_unref(replica->signatures);
  g_ptr_array_unref(replica->owners);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Replica, replica_clear)

static Replica replica_new(void) {
  return (Replica){calls_new(), g_ptr_array_new_with_free_func((GDestroyNotify)signature_free),
                   g_ptr_array_new(), NULL};
}

/* The flags that a replica adds to those of a unit. NULL if it keeps the unit's code. */
typedef char *const *(*Flags)(const Unit *unit);

static char *const *flags_for_checks(const Unit *unit) {
#define CHECKS                                                                                     \
  "-O1", "-fno-sanitize=all",                                                                      \
      "-fsanitize=shift-exponent,float-cast-overflow,signed-integer-overflow,bounds"
  static char *const of_gcc[] = {CHECKS, "-fsanitize-undefined-trap-on-error", NULL};
  static char *const of_clang[] = {CHECKS, "-fsanitize-trap=all", NULL};
  return unit->language == LANGUAGE_FORTRAN       ? NULL
         : unit->compiler->family == COMPILER_GCC ? of_gcc
                                                  : of_clang;
}

static char *const *flags_for_coverage(const Unit *unit G_GNUC_UNUSED) {
  static char *const flags[] = {"-O1", "-fno-unroll-loops", "-fno-tree-vectorize", NULL};
  return flags;
}

/* Leaves `*assembly` as it is if the source compiles only with its own flags. */
static bool compile_again(Store *store, const Unit *unit, Flags flags, const Object **assembly,
                          GError **error) {
  g_autoptr(GError) problem = NULL;
  const Object *made = flags(unit) ? program_compile(store, unit, flags(unit), &problem) : NULL;
  *assembly = made ? made : *assembly;
  if (!problem || error_is(problem, ERROR_TOOL))
    return true;
  g_propagate_error(error, g_steal_pointer(&problem));
  return false;
}

static bool build(Replica *replica, const Program *model, const Unit *unit, Flags flags,
                  GError **error) {
  const Object *assembly = NULL;
  g_autoptr(GArray) links = model->links ? g_array_copy(model->links) : NULL;
  if (!compile_again(model->store, unit, flags, &assembly, error))
    return false;
  FOR_EACH (Link, link, assembly ? links : NULL)
    if (!compile_again(model->store, link->unit, flags, &link->assembly, error))
      return false;
  replica->program =
      assembly ? program_joined(model->store, unit, assembly, links, false, error) : NULL;
  return replica->program || !assembly;
}

/* Unless the function is missing from this build, or takes other inputs there. */
static void add_call(Replica *replica, const Call *model, void *owner) {
  const Routine *routine =
      replica->program ? program_find(replica->program, model->routine->symbol) : NULL;
  Signature *signature = routine ? routine_signature(routine, !model->recipe.is_plain, NULL) : NULL;
  if (!signature)
    return;
  g_ptr_array_add(replica->signatures, signature);
  if (signature_digest(signature) != signature_digest(model->signature))
    return;
  Call *call = calls_add(replica->calls, TASK_REPEAT, routine, signature, model->recipe);
  g_array_append_vals(call->numbers, model->numbers->data, model->numbers->len);
  g_ptr_array_add(replica->owners, owner);
}

/* Code that is undefined on every input relies on its compiler, and is compared as it is. */
static void keep_defined(GArray *numbers, const GArray *checked) {
  guint kept = 0;
  for (guint i = 0; i < numbers->len; i++)
    if (i >= checked->len || g_array_index(checked, Outcome, i).end != END_TRAP)
      g_array_index(numbers, guint32, kept++) = g_array_index(numbers, guint32, i);
  if (kept)
    g_array_set_size(numbers, kept);
}

bool replica_drop_undefined(const Unit *unit, GArray *calls, GError **error) {
  g_auto(Replica) replica = replica_new();
  if (calls->len &&
      !build(&replica, calls_at(calls, 0)->routine->program, unit, flags_for_checks, error))
    return false;
  FOR_EACH (const Call, call, calls)
    add_call(&replica, call, call->numbers);
  if (!calls_run(replica.calls, error))
    return false;
  for (guint i = 0; i < replica.calls->len; i++)
    keep_defined(replica.owners->pdata[i], calls_at(replica.calls, i)->outcomes);
  return true;
}

static Coverage coverage_in(const json_t *answer) {
  return coverage_named(json_get_text(answer, note_names[NOTE_COVERAGE]));
}

bool replica_raise_coverage(const Unit *unit, const GArray *coverings, GError **error) {
  g_auto(Replica) replica = replica_new();
  bool is_built = false;
  FOR_EACH (const Covering, covering, coverings) {
    Coverage coverage = coverage_in(covering->answer);
    if (coverage == COVERS_ALL || (coverage == COVERS_PART && !covering->is_exact))
      continue;
    if (!is_built &&
        !build(&replica, covering->call->routine->program, unit, flags_for_coverage, error))
      return false;
    is_built = true;
    add_call(&replica, covering->call, covering->answer);
  }
  if (!calls_run(replica.calls, error))
    return false;
  for (guint i = 0; i < replica.calls->len; i++) {
    g_autoptr(json_t) simple = json_object();
    behaviour_add_coverage(simple, calls_at(replica.calls, i));
    json_object_del(simple, "entered");
    if (coverage_in(simple) >= coverage_in(replica.owners->pdata[i]))
      json_object_update(replica.owners->pdata[i], simple);
  }
  return true;
}
