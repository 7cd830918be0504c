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

typedef enum {
  FOR_COVERAGE,
  FOR_CHECKS,
  FOR_CHECKS_OF_LOCALS /* which any optimization may inline, or fit to their callers */
} Purpose;

static void add_checks(const Compiler *compiler, GStrvBuilder *flags) {
  enum { FIRST_GCC_WITH_PATTERNS = 12 };
  g_strv_builder_add_many(flags, "-fno-sanitize=all",
                          "-fsanitize=shift-exponent,float-cast-overflow,signed-integer-overflow,"
                          "integer-divide-by-zero,bounds,builtin,unreachable,address",
                          "-fno-sanitize-address-use-after-scope", NULL);
  if (compiler->family == COMPILER_GCC)
    g_strv_builder_add_many(flags, "-fsanitize-undefined-trap-on-error", "--param=asan-globals=0",
                            "--param=asan-use-after-return=0", NULL);
  else
    g_strv_builder_add_many(flags, "-fsanitize-trap=undefined", "-mllvm", "-asan-globals=0",
                            "-mllvm", "-asan-use-after-return=never", "-mllvm",
                            "-asan-max-inline-poisoning-size=1000000", NULL);
  if (compiler->family != COMPILER_GCC || compiler->major >= FIRST_GCC_WITH_PATTERNS)
    g_strv_builder_add(flags, "-ftrivial-auto-var-init=pattern");
}

/* Those that a replica adds to the unit's. NULL if it keeps the unit's code. */
static GStrv flags_for(const Unit *unit, Purpose purpose) {
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  g_strv_builder_add(flags, purpose == FOR_CHECKS_OF_LOCALS ? "-O0" : "-O1");
  if (purpose == FOR_COVERAGE)
    g_strv_builder_add_many(flags, "-fno-unroll-loops", "-fno-tree-vectorize", NULL);
  else if (unit->language == LANGUAGE_FORTRAN)
    return NULL;
  else
    add_checks(unit->compiler, flags);
  return g_strv_builder_end(flags);
}

/* Leaves `*assembly` as it is if the source compiles only with its own flags. */
static bool compile_again(Store *store, const Unit *unit, Purpose purpose, const Object **assembly,
                          GError **error) {
  g_autoptr(GError) problem = NULL;
  g_auto(GStrv) flags = flags_for(unit, purpose);
  const Object *made = flags ? program_compile(store, unit, flags, &problem) : NULL;
  *assembly = made ? made : *assembly;
  if (!problem || error_is(problem, ERROR_TOOL))
    return true;
  g_propagate_error(error, g_steal_pointer(&problem));
  return false;
}

static bool build(Replica *replica, const Program *model, const Unit *unit, Purpose purpose,
                  GError **error) {
  const Object *assembly = NULL;
  g_autoptr(GArray) links = model->links ? g_array_copy(model->links) : NULL;
  if (!compile_again(model->store, unit, purpose, &assembly, error))
    return false;
  FOR_EACH (Link, link, assembly ? links : NULL)
    if (!compile_again(model->store, link->unit,
                       purpose == FOR_COVERAGE ? FOR_COVERAGE : FOR_CHECKS, &link->assembly, error))
      return false;
  replica->program =
      assembly ? program_joined(model->store, unit, assembly, links, false, error) : NULL;
  return replica->program || !assembly;
}

/* Another build may have variables that the model's has optimized away. */
static Signature *signature_like(const Routine *routine, const Call *model) {
  g_autoptr(GArray) variables = g_array_new(FALSE, FALSE, sizeof(Variable));
  FOR_EACH (const Variable, variable, routine->variables) {
    bool is_shared = false;
    FOR_EACH (const Variable, known, model->routine->variables)
      is_shared |= g_str_equal(known->name, variable->name);
    if (is_shared)
      g_array_append_vals(variables, variable, 1);
  }
  Routine narrowed = *routine;
  narrowed.variables = variables;
  return routine_signature(&narrowed, !model->recipe.is_plain, NULL);
}

/* Unless the function is missing from this build, or takes other inputs there. */
static void add_call(Replica *replica, const Call *model, void *owner) {
  const Routine *routine =
      replica->program ? program_find(replica->program, model->routine->symbol) : NULL;
  Signature *signature = routine ? signature_like(routine, model) : NULL;
  if (!signature)
    return;
  g_ptr_array_add(replica->signatures, signature);
  if (signature_digest(signature) != signature_digest(model->signature))
    return;
  Call *call = calls_add(replica->calls, TASK_REPEAT, routine, signature, model->recipe);
  g_array_append_vals(call->numbers, model->numbers->data, model->numbers->len);
  g_ptr_array_add(replica->owners, owner);
}

static bool is_contradicted(const Screening *screening, const Outcome *checked) {
  const Outcome *real = screening->exact ? call_outcome(screening->exact, checked->number) : NULL;
  return real && !real->end && !checked->end && real->digest != checked->digest;
}

/* Two builds of exact code differ only where it reads what nothing wrote. If they often differ, a
 * callee is not exact. Code that is undefined on every input relies on its compiler, and is
 * compared as it is. */
static void keep_defined(const Screening *screening, const GArray *checked) {
  enum { RARE = 4 };
  GArray *numbers = screening->call->numbers;
  guint contradicted = 0;
  FOR_EACH (const Outcome, outcome, checked)
    contradicted += is_contradicted(screening, outcome);
  guint kept = 0;
  for (guint i = 0; i < numbers->len; i++) {
    const Outcome *outcome = i < checked->len ? &g_array_index(checked, Outcome, i) : NULL;
    if (!outcome || (outcome->end != END_TRAP && outcome->end != END_FAULT &&
                     !(contradicted < checked->len / RARE && is_contradicted(screening, outcome))))
      g_array_index(numbers, guint32, kept++) = g_array_index(numbers, guint32, i);
  }
  if (kept)
    g_array_set_size(numbers, kept);
}

static bool screen(const Unit *unit, const GArray *screenings, Purpose purpose, GError **error) {
  g_auto(Replica) replica = replica_new();
  bool is_built = false;
  FOR_EACH (Screening, screening, screenings) {
    const Routine *routine = screening->call->routine;
    if (routine->is_exposed != (purpose == FOR_CHECKS))
      continue;
    if (!is_built && !build(&replica, routine->program, unit, purpose, error))
      return false;
    is_built = true;
    add_call(&replica, screening->call, screening);
  }
  if (!calls_run(replica.calls, error))
    return false;
  for (guint i = 0; i < replica.calls->len; i++)
    keep_defined(replica.owners->pdata[i], calls_at(replica.calls, i)->outcomes);
  return true;
}

bool replica_drop_undefined(const Unit *unit, const GArray *screenings, GError **error) {
  return screen(unit, screenings, FOR_CHECKS, error) &&
         screen(unit, screenings, FOR_CHECKS_OF_LOCALS, error);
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
    if (!is_built && !build(&replica, covering->call->routine->program, unit, FOR_COVERAGE, error))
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
