#include "execute/calls.h"

#include "support/files.h"
#include "support/install.h"
#include "support/process.h"

#include <sys/utsname.h>

#define RUNNER "bmoa-call"

static void call_clear(gpointer data) {
  Call *call = data;
  GArray *arrays[] = {call->numbers, call->outcomes,      call->flags,  call->inputs,
                      call->values,  call->intermediates, call->parity, call->recovered};
  for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
    g_array_unref(arrays[i]);
}

GArray *calls_new(void) {
  GArray *calls = g_array_new(FALSE, FALSE, sizeof(Call));
  g_array_set_clear_func(calls, call_clear);
  return calls;
}

Call *calls_add(GArray *calls, CallTask task, const Routine *routine, const Signature *signature,
                Recipe recipe) {
  Call call = {task,
               routine,
               signature,
               recipe,
               g_array_new(FALSE, FALSE, sizeof(guint32)),
               g_array_new(FALSE, FALSE, sizeof(Outcome)),
               g_array_new(FALSE, FALSE, sizeof(guint32)),
               g_array_new(FALSE, FALSE, sizeof(Value)),
               g_array_new(FALSE, FALSE, sizeof(Value)),
               .intermediates = g_array_new(FALSE, FALSE, sizeof(Intermediate)),
               .parity = g_array_new(FALSE, TRUE, sizeof(CallCell)),
               .recovered = g_array_new(FALSE, FALSE, sizeof(Recovered))};
  g_array_set_size(call.parity,
                   task == TASK_REPEAT || task == TASK_RECOVER ? CALL_PARITY_CELLS : 0);
  return calls_at(g_array_append_val(calls, call), calls->len - 1);
}

GArray *calls_like(const Call *model, CallTask task) {
  GArray *calls = calls_new();
  calls_add(calls, task, model->routine, model->signature, model->recipe);
  return calls;
}

/* NULL for this machine's own processor. */
static char *emulator_of(const char *processor) {
  struct utsname host;
  return uname(&host) == 0 && g_str_equal(host.machine, processor)
             ? NULL
             : g_strconcat("qemu-", processor, NULL);
}

char *calls_refusal(const char *processor) {
  g_autofree char *runner = install_runtime(processor, RUNNER, NULL);
  g_autofree char *emulator = emulator_of(processor);
  g_autofree char *found = emulator ? g_find_program_in_path(emulator) : NULL;
  return !runner              ? g_strdup_printf("needs bmoa's runtime for %s", processor)
         : emulator && !found ? g_strdup_printf("needs %s", emulator)
                              : NULL;
}

static void *load_identity(void *store, GError **error G_GNUC_UNUSED) {
  g_autoptr(GString) traits = g_string_new(compile_processor_traits(store));
  for (const char *const *processor = (const char *[]){"x86_64", "aarch64", NULL}; *processor;
       processor++) {
    g_autofree char *runner = install_runtime(*processor, RUNNER, NULL);
    g_autofree char *library = g_strdup_printf("/lib/%s-linux-gnu/libm.so.6", *processor);
    g_autofree char *refusal = calls_refusal(*processor);
    g_string_append(traits, refusal ? refusal : "");
    for (const char *const *path =
             (const char *[]){"/proc/self/exe", "/lib64/libm.so.6", library, runner, NULL};
         *path; path++) {
      g_autofree char *stamp = file_stamp(*path);
      g_string_append(traits, stamp ? stamp : "-");
    }
  }
  return digest_of_texts((char *[]){traits->str, (char *)g_getenv("GLIBC_TUNABLES"), NULL});
}

const char *calls_identity(Store *store) {
  return store_remember(store, RUNNER, load_identity, store, g_free, NULL);
}

static void append_array(GByteArray *orders, const GArray *array) {
  static const guint8 padding[sizeof(guint64)];
  g_byte_array_append(orders, (const guint8 *)array->data,
                      array->len * g_array_get_element_size((GArray *)array));
  g_byte_array_append(orders, padding, -orders->len % sizeof padding);
}

static GBytes *orders_of(const GArray *calls, const Program *program) {
  GByteArray *orders = g_byte_array_new();
  const Layout *layout = image_layout(program->image);
  CallProgram whole = {layout->tables->len, layout->imports->len, calls->len};
  g_byte_array_append(orders, (const guint8 *)&whole, sizeof whole);
  append_array(orders, layout->tables);
  append_array(orders, layout->imports);
  FOR_EACH (const Call, call, calls) {
    const Signature *signature = call->signature;
    const GArray *arrays[] = {call->recipe.reals, call->recipe.integers, signature->regions,
                              signature->fields,  signature->moves,      call->routine->flags,
                              call->numbers,      call->parity};
    CallOrder order = {call->routine->entry,
                       call->task,
                       call->recipe.is_finite,
                       call->recipe.is_plain,
                       signature->vector_bytes,
                       arrays[0]->len,
                       arrays[1]->len,
                       arrays[2]->len,
                       arrays[3]->len,
                       arrays[4]->len,
                       arrays[5]->len,
                       arrays[6]->len,
                       arrays[7]->len,
                       call->peeked.region,
                       (int32_t)call->peeked.offset};
    g_byte_array_append(orders, (const guint8 *)&order, sizeof order);
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
      append_array(orders, arrays[i]);
  }
  return g_byte_array_free_to_bytes(orders);
}

static void read_answer_line(Call *call, char kind, const char *text) {
  if (kind == 'i' || kind == 'v') {
    Value value = take_value(&text);
    g_array_append_val(kind == 'i' ? call->inputs : call->values, value);
    return;
  }
  guint32 first = (guint32)take_number(&text, 10);
  if (kind == 'w') {
    g_array_append_vals(call->recovered, &(Recovered){first, take_value(&text)}, 1);
    return;
  }
  if (kind == 'p' && first < call->parity->len) {
    CallCell *cell = &g_array_index(call->parity, CallCell, first);
    cell->bits = take_number(&text, 16);
    cell->seal = take_number(&text, 16);
    return;
  }
  guint64 second = take_number(&text, 10);
  Outcome outcome = {first, kind == 'e' ? (CallEnd)second : END_RETURNED,
                     .size = kind == 'e' ? G_MAXUINT32 : second};
  if (kind == 'o')
    outcome_read_results(text, &outcome);
  if (kind == 'e')
    outcome.import = (guint32)take_number(&text, 10);
  if (kind == 'o' || kind == 'e')
    g_array_append_val(call->outcomes, outcome);
  if (kind == 'f')
    g_array_append_val(call->flags, first);
  if (kind == 'r')
    g_array_append_vals(call->intermediates,
                        &(Intermediate){first, (guint32)second, take_number(&text, 16)}, 1);
  if (kind == 's') {
    call->copy = first;
    call->original = (unsigned)second;
  }
}

bool calls_run(GArray *calls, GError **error) {
  if (!calls->len)
    return true;
  const Program *program = calls_at(calls, 0)->routine->program;
  g_autofree char *name = g_uuid_string_random();
  g_autofree char *path = store_scratch_path(program->store, name);
  g_autoptr(GBytes) orders = orders_of(calls, program);
  g_autofree char *runner = install_runtime(program->processor, RUNNER, error);
  g_autofree char *emulator = emulator_of(program->processor);
  char *command[] = {emulator, runner, (char *)image_path(program->image), path, NULL};
  g_autofree char *answers = NULL;
  store_count(program->store, COST_RUNS);
  if (!runner ||
      !g_file_set_contents_full(path, g_bytes_get_data(orders, NULL),
                                (gssize)g_bytes_get_size(orders), 0, 0666, error) ||
      !run_tool(command + !emulator, NULL, &answers, NULL, error) || !remove_tree(path, error))
    return false;
  guint answered = 0;
  for (char *rest = answers, *line; answered < calls->len && (line = strsep(&rest, "\n"));) {
    if (*line == '.')
      hashes_sort(calls_at(calls, answered++)->flags);
    else if (*line)
      read_answer_line(calls_at(calls, answered), *line, line + 1 + (line[1] != '\0'));
  }
  return answered == calls->len || fail(error, "%s ended early", runner);
}

char *outcome_failure(const Outcome *outcome, const Program *program) {
  static const char *const texts[END_KINDS] = {
      [END_RETURNED] = "returns",
      [END_FAULT] = "crashes",
      [END_STEPS] = "does not end within the limit on steps",
      [END_MEMORY] = "touches too much memory",
      [END_TRAP] = "traps or fails an assertion",
      [END_SYSTEM_CALL] = "makes a system call",
      [END_FOREIGN_CODE] = "has thread-local variables or instructions written as bytes",
      [END_IMPORT] = "needs something that the compiled files do not define",
      [END_PROCESSOR] = "has instructions that this processor lacks",
      [END_UNSTABLE] = "gives results that depend on memory that nothing wrote",
      [END_NOT_IN_PLACE] = "gives other results than on separate arrays"};
  const Layout *layout = image_layout(program->image);
  if (outcome->end == END_IMPORT && outcome->import < layout->imports->len)
    return g_strdup_printf("needs %s, which the compiled files do not define",
                           g_array_index(layout->imports, CallImport, outcome->import).name);
  return g_strdup(texts[outcome->end < END_KINDS ? outcome->end : END_FAULT]);
}

const Outcome *call_outcome(const Call *call, guint32 number) {
  FOR_EACH (const Outcome, outcome, call->outcomes)
    if (outcome->number == number)
      return outcome;
  return NULL;
}
