/* Reduces a witness with llvm-reduce, which asks `bmoa reduce --judge` about each candidate. */
#include "reduce/witness.h"
#include "support/files.h"
#include "support/install.h"
#include "support/process.h"
#include "support/progress.h"

/* A try takes up to ten short processes. The limits are counts, so the result does not depend on
 * the machine's speed. */
enum { TRIES_FOR_CODE = 200, TRIES_FOR_FLAGS = 50, MAX_ROUNDS = 4 };
/* llvm-reduce goes from large cuts to small ones, so in large code it is stopped after the first.
 */
enum { TRIES_IN_LARGE_CODE = 24 };
enum { GROWTH_DIVISOR = 6, DEEPEST_EXPRESSION = 8, READABLE_SIZE = 40 };
/* Shorter results, such as 0 or nan, are what a body gives that has lost its code. */
enum { SHORTEST_TELLING_RESULT = 6 };

/* None of these brings in poison or a constant that the program did not have, but for zero. */
#define BRANCHES "simplify-conditionals-true,simplify-conditionals-false"
#define DECORATION "attributes,metadata,instruction-flags"

typedef struct {
  Witness *witness;
  const char *folder;
  unsigned tries;
} Shrinking;

static unsigned count_instructions(const Witness *witness) {
  g_autoptr(json_t) call = json_loads(witness->test_call, 0, NULL);
  return json_get_int(json_object_get(call, "piece"), "instructions");
}

static bool try_step(const Shrinking *work, const char *step, GError **error) {
  Witness *witness = work->witness;
  g_autofree char *module = witness_transform(witness, work->folder, witness->module, step, error);
  if (module && !g_str_equal(module, witness->module))
    witness_try(witness, work->folder, module, NULL);
  return module != NULL;
}

static bool run_llvm_reduce(Shrinking *work, const char *passes, GError **error) {
  Witness *witness = work->witness;
  unsigned tries = count_instructions(witness) > READABLE_SIZE
                       ? MIN(work->tries, TRIES_IN_LARGE_CODE)
                       : work->tries;
  if (tries < 2)
    return true;
  g_autofree char *input = g_build_filename(work->folder, "input.ll", NULL);
  g_autofree char *output = g_build_filename(work->folder, "reduced.ll", NULL);
  g_autofree char *program =
      g_build_filename(witness->reader->compiler->folder, "llvm-reduce", NULL);
  g_autofree char *self = install_path("bin/bmoa");
  g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "TMPDIR", work->folder, TRUE);
  char *command[] = {program,
                     "--test",
                     self,
                     "--test-arg=reduce",
                     "--test-arg=--judge=.",
                     "--max-pass-iterations=1",
                     "--delta-passes",
                     (char *)passes,
                     "-o",
                     output,
                     input,
                     NULL};
  g_autofree char *reduced = NULL;
  if (!judge_prepare(witness, work->folder, tries, error) ||
      !write_text(input, witness->module, error) || !write_text(output, witness->module, error))
    return false;
  /* It writes each success at once, so a crash of it costs only the rest of these passes. */
  g_autoptr(GError) trouble = NULL;
  if (!run_tool_in(environment, command, work->folder, NULL, NULL, &trouble))
    progress_note("the test may stay larger, as %s", trouble->message);
  if (!g_file_get_contents(output, &reduced, NULL, error))
    return false;
  work->tries -= MIN(work->tries, judge_tries_used(work->folder));
  g_autofree char *tidied =
      witness_transform(witness, work->folder, reduced, "bmoa-reduce<tidy>", error);
  if (tidied && !g_str_equal(tidied, witness->module) &&
      !witness_try(witness, work->folder, tidied, NULL))
    witness_try(witness, work->folder, reduced, NULL);
  return tidied != NULL;
}

/* The test's own call has the values of this very module, and only the memory that it reads. */
static void renew_call(const Shrinking *work) {
  g_autofree char *call = g_strdup(work->witness->test_call);
  if (!work->witness->has_twin)
    witness_try(work->witness, work->folder, NULL, call);
}

static bool is_small(const Witness *witness) {
  g_autoptr(json_t) call = json_loads(witness->test_call, 0, NULL);
  return call_is_small(&(RealCall){.instructions = count_instructions(witness),
                                   .inputs = json_array_size(json_object_get(call, "inputs"))});
}

/* Code without branches is cut in a few tries: to an early value that differs, and to the last
 * operations before that. */
static bool cut_expression(Shrinking *work, const char *step, unsigned most, GError **error) {
  unsigned before = count_instructions(work->witness);
  for (unsigned number = 1; number < most && count_instructions(work->witness) == before;
       number += 1 + (number / GROWTH_DIVISOR)) {
    g_autofree char *passes = g_strdup_printf("bmoa-reduce<%s=%u>", step, number);
    if (!try_step(work, passes, error))
      return false;
  }
  return true;
}

/* An operand that becomes an argument keeps the value that it had in the real call. */
static bool cut_down(Shrinking *work, GError **error) {
  Witness *witness = work->witness;
  bool is_straight = !strstr(witness->module, "\n  br ");
  if (is_straight && ((!witness->keeps_results &&
                       !cut_expression(work, "earlier", count_instructions(witness), error)) ||
                      !cut_expression(work, "depth", DEEPEST_EXPRESSION, error)))
    return false;
  unsigned before = G_MAXUINT;
  int rounds = witness->keeps_results ? 1 : MAX_ROUNDS;
  for (int round = 0; round < rounds && count_instructions(witness) < before; round++) {
    before = count_instructions(witness);
    if (!run_llvm_reduce(work, BRANCHES, error) || !run_llvm_reduce(work, "instructions", error) ||
        !run_llvm_reduce(work, "operands-to-args", error))
      return false;
    renew_call(work);
  }
  return true;
}

static bool has_telling_results(const Witness *witness) {
  return strlen(witness->results[GOOD]) >= SHORTEST_TELLING_RESULT &&
         strlen(witness->results[BAD]) >= SHORTEST_TELLING_RESULT;
}

/* Flags in the IR say more than an option of llc. */
static void prefer_flags(const Shrinking *work) {
  Way *ways = work->witness->ways;
  if (!ways[BAD].optimizes || !ways[BAD].tools->fuses || ways[BAD].never_fuses)
    return;
  ways[GOOD].never_fuses = ways[BAD].never_fuses = true;
  ways[GOOD].never_fuses = ways[BAD].never_fuses =
      witness_try(work->witness, work->folder, NULL, NULL);
}

/* A sum across a vector's lanes takes another order with its flag, and may give another result. */
static void try_without_stripping(const Shrinking *work) {
  Witness *witness = work->witness;
  Way *ways = witness->ways;
  bool bad_strips = ways[BAD].strips;
  if (!ways[GOOD].strips)
    return;
  g_autofree char *result = witness->has_twin ? NULL : g_steal_pointer(&witness->results[BAD]);
  ways[GOOD].strips = ways[BAD].strips = false;
  ways[GOOD].strips = !witness_try(witness, work->folder, NULL, NULL);
  ways[BAD].strips = ways[GOOD].strips && bad_strips;
  if (!witness->results[BAD])
    witness->results[BAD] = g_steal_pointer(&result);
}

static bool shrink_code(Shrinking *work, bool stays_whole, GError **error) {
  Witness *witness = work->witness;
  /* Twins have no control, so only their results show that each still computes what it did. */
  if (witness->has_twin && !has_telling_results(witness))
    return true;
  if (witness->has_twin || stays_whole)
    return run_llvm_reduce(work, BRANCHES ",instructions", error);
  /* The control does not tell one difference between two compilers from another. */
  bool has_two_compilers = witness->ways[GOOD].tools != witness->ways[BAD].tools;
  witness->keeps_results =
      is_small(witness) || (has_two_compilers && count_instructions(witness) <= READABLE_SIZE);
  return cut_down(work, error);
}

/* llvm-reduce would try each flag of each instruction. Many rewrites need an enabler. */
static bool drop_other_flags(const Shrinking *work, GError **error) {
  Witness *witness = work->witness;
  const BmoaMechanisms kept[] = {0, BMOA_ONLY(BMOA_SIGNED_ZEROS)};
  for (size_t i = 0; i < G_N_ELEMENTS(kept); i++) {
    g_autofree char *module =
        witness_keeping_only(witness, witness->switches | kept[i], work->folder, error);
    if (!module || g_str_equal(module, witness->module) ||
        witness_try(witness, work->folder, module, NULL))
      return module != NULL;
  }
  return true;
}

bool witness_shrink(Witness *witness, const RealCall *call, const char *folder, GError **error) {
  Shrinking work = {witness, folder, TRIES_FOR_CODE};
  if (!try_step(&work, "bmoa-reduce<tidy>", error))
    return false;
  renew_call(&work);
  bool stays_whole = call->kind == PIECE_FUNCTION && is_small(witness) && !witness->has_twin;
  if ((!stays_whole && (!try_step(&work, "bmoa-reduce<narrow>", error) ||
                        !try_step(&work, "bmoa-reduce<scalars>", error))) ||
      !try_step(&work, "bmoa-reduce<bare>", error))
    return false;
  prefer_flags(&work);
  if (!shrink_code(&work, stays_whole, error))
    return false;
  witness->keeps_results = true;
  work.tries = TRIES_FOR_FLAGS;
  if (!try_step(&work, "bmoa-reduce<bare>", error) || !drop_other_flags(&work, error) ||
      !run_llvm_reduce(&work, DECORATION, error))
    return false;
  prefer_flags(&work);
  try_without_stripping(&work);
  renew_call(&work);
  return true;
}
