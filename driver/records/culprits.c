#include "records/culprits.h"

#include "compare/severity.h"
#include "records/record.h"

#include <math.h>

const json_t *culprit_worst_output(const json_t *record) {
  return json_array_get(record_numerics(record, "worst"), 0);
}

static Severity severity_of(const json_t *output) {
  for (Severity severity = 0; severity <= SEVERITY_SIGNIFICANT; severity++)
    if (g_strcmp0(json_get_text(output, "severity"), severity_names[severity]) == 0)
      return severity;
  return SEVERITY_UNKNOWN;
}

/* In the program's own rounding errors, or else in units in the last place. */
static double effect_of(const json_t *record) {
  const json_t *measures[] = {
      json_object_get(culprit_worst_output(record), "times_rounding"),
      json_object_get(culprit_worst_output(record), "ulps"),
      culprit_worst_output(record) ? NULL : record_numerics(record, "largest_relative")};
  for (size_t i = 0; i < G_N_ELEMENTS(measures); i++)
    if (json_is_number(measures[i]))
      return json_number_value(measures[i]);
  return INFINITY;
}

static bool is_smaller(const json_t *a, const json_t *b) {
  Severity x = severity_of(json_object_get(a, "numerics"));
  Severity y = severity_of(json_object_get(b, "numerics"));
  return x == y ? effect_of(a) < effect_of(b) : x < y;
}

json_t *culprit_records(const json_t *records) {
  g_autoptr(json_t) culprits = records_about(records, "culprit");
  json_t *sorted = json_array();
  for (size_t i = 0; i < json_array_size(culprits); i++) {
    json_t *culprit = json_array_get(culprits, i);
    size_t place = i;
    while (place > 0 && is_smaller(json_array_get(sorted, place - 1), culprit))
      place--;
    json_array_insert(sorted, place, culprit);
  }
  return sorted;
}
