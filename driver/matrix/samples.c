#include "matrix/samples.h"

#include "harness/input.h"
#include "matrix/study.h"
#include "support/files.h"
#include "support/parallel.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

#define BLANKS " \t\r"

/* A float is rounded once, from the text. The driver keeps the C locale for numbers. */
static bool append_number(const char *word, size_t value_size, GByteArray *column, GError **error) {
  char *end = NULL;
  errno = 0;
  float narrow = value_size == sizeof(float) ? strtof(word, &end) : 0;
  double wide = value_size == sizeof(float) ? narrow : strtod(word, &end);
  if (*end)
    return fail(error, "'%.40s' is no number; write 1.5, 2e-3 or 0x1.8p1, with blanks between",
                word);
  if (errno == ERANGE && (isinf(wide) || wide == 0))
    return fail(error, "%.40s is outside the range of float%zu", word, 8 * value_size);
  g_byte_array_append(column, value_size == sizeof(float) ? (void *)&narrow : (void *)&wide,
                      value_size);
  return true;
}

typedef struct {
  size_t value_size;
  GByteArray *x, *y;
  bool has_weights;
} Columns;

static bool append_line(Columns *columns, char *line, GError **error) {
  line[strcspn(line, "#")] = '\0';
  char *rest = NULL;
  const char *x = strtok_r(line, BLANKS, &rest);
  const char *y = x ? strtok_r(NULL, BLANKS, &rest) : NULL;
  if (!x)
    return true;
  if (columns->x->len == 0)
    columns->has_weights = y != NULL;
  if (columns->x->len == MAX_INPUT_COUNT * columns->value_size)
    return fail(error, "an input has at most %d values", MAX_INPUT_COUNT);
  if (!append_number(x, columns->value_size, columns->x, error) ||
      !append_number(y ? y : "1", columns->value_size, columns->y, error))
    return false;
  return (columns->has_weights == (y != NULL) && !(y && strtok_r(NULL, BLANKS, &rest))) ||
         fail(error, "every line needs one number, x, or every line two, x and y");
}

GBytes *sample_from_text(const char *text, size_t value_size, GError **error) {
  g_autoptr(GByteArray) x = g_byte_array_new();
  g_autoptr(GByteArray) y = g_byte_array_new();
  Columns columns = {value_size, x, y, false};
  for (int number = 1; *text; number++) {
    size_t length = strcspn(text, "\r\n");
    g_autofree char *line = g_strndup(text, length);
    if (!append_line(&columns, line, error)) {
      g_prefix_error(error, "line %d: ", number);
      return NULL;
    }
    text += length;
    text += *text == '\r';
    text += *text == '\n';
  }
  if (x->len == 0) {
    fail(error, "there are no values");
    return NULL;
  }
  InputHeader header = {INPUT_MAGIC, INPUT_VERSION, value_size, x->len / value_size};
  g_byte_array_prepend(x, (const guint8 *)&header, sizeof header);
  g_byte_array_append(x, y->data, y->len);
  return g_byte_array_free_to_bytes(g_steal_pointer(&x));
}

char *sample_hash(GBytes *bytes) {
  return g_strdup_printf("%016" PRIx64,
                         input_hash(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)));
}

static char *generate(const Experiment *experiment, const Sample *sample, GError **error) {
  g_autofree char *seed = g_strdup_printf("BMOA_SEED=%u", sample->seed);
  g_autofree char *count = g_strdup_printf("BMOA_COUNT=%u", sample->input->count);
  ProgramSpec generator = {experiment->design->compilers->pdata[0], sample->input->generator,
                           .is_generator = true};
  g_autoptr(Trial) trial = experiment_try(
      experiment, &generator, (TrialRequest){.environment = (char *[]){seed, count, NULL}}, error);
  g_autofree char *printed = trial ? g_build_filename(trial->folder, "stdout", NULL) : NULL;
  return printed ? read_users_text(printed, error) : NULL;
}

/* Runs read a copy, which is left alone if it is right, so that stored runs stay valid. */
static bool place_for_runs(const Experiment *experiment, const char *evidence, GBytes *bytes,
                           GError **error) {
  static GMutex mutex; /* two samples may be equal */
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&mutex);
  g_autofree char *name = g_path_get_basename(evidence);
  g_autofree char *path = g_build_filename(experiment->root, name, NULL);
  g_autofree char *present = digest_of_file(path, NULL);
  return (present && strstr(name, present)) || write_bytes(path, bytes, error);
}

static bool serialize(unsigned index, void *data, GError **error) {
  const Experiment *experiment = data;
  Sample *sample = experiment->design->samples->pdata[index];
  const char *values = sample->input->values;
  g_autofree char *text =
      values ? read_users_text(values, error) : generate(experiment, sample, error);
  g_autoptr(GBytes) bytes =
      text ? sample_from_text(text, experiment->design->value_size, error) : NULL;
  if (!bytes) {
    g_prefix_error(error, "input %s (%s): ", sample->name,
                   values ? values : sample->input->generator);
    return false;
  }
  g_autoptr(json_t) file = results_cite_bytes(experiment->results, "input", "bin", bytes, error);
  if (!file || !place_for_runs(experiment, json_string_value(file), bytes, error))
    return false;
  sample->file = g_strdup(json_string_value(file));
  sample->hash = sample_hash(bytes);
  sample->count = ((const InputHeader *)g_bytes_get_data(bytes, NULL))->count;
  return true;
}

bool samples_serialize(const Experiment *experiment, GError **error) {
  return parallel_for(experiment->design->samples->len, serialize, (void *)experiment, error);
}
