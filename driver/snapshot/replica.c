#include "snapshot/replica.h"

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

static bool build(Replica *replica, Store *store, const Unit *unit, char *const *flags,
                  GError **error) {
  g_autoptr(GError) problem = NULL;
  const Object *assembly = program_compile(store, unit, flags, &problem);
  replica->program = assembly ? program_of(store, unit, assembly, false, &problem) : NULL;
  if (replica->program || error_is(problem, ERROR_TOOL))
    return true;
  g_propagate_error(error, g_steal_pointer(&problem));
  return false;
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

bool replica_drop_undefined(Store *store, const Unit *unit, GArray *calls, GError **error) {
  char *flags[] = {"-O1", "-fno-sanitize=all",
                   "-fsanitize=shift-exponent,float-cast-overflow,signed-integer-overflow,bounds",
                   unit->compiler->family == COMPILER_GCC ? "-fsanitize-undefined-trap-on-error"
                                                          : "-fsanitize-trap=all",
                   NULL};
  g_auto(Replica) replica = replica_new();
  if (calls->len && unit->language != LANGUAGE_FORTRAN &&
      !build(&replica, store, unit, flags, error))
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

bool replica_raise_coverage(Store *store, const Unit *unit, const GArray *coverings,
                            GError **error) {
  g_auto(Replica) replica = replica_new();
  bool is_built = false;
  FOR_EACH (const Covering, covering, coverings) {
    Coverage coverage = coverage_in(covering->answer);
    if (coverage == COVERS_ALL || (coverage == COVERS_PART && !covering->is_exact))
      continue;
    if (!is_built &&
        !build(&replica, store, unit,
               (char *[]){"-O1", "-fno-unroll-loops", "-fno-tree-vectorize", NULL}, error))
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
