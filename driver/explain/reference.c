/* Hands the two sides to the reference ladder. */
#include "explain/analysis.h"

bool establish_references(Analysis *analysis, GError **error) {
  const ExplainOptions *options = analysis->options;
  g_autofree Workpiece *candidate = g_new(Workpiece, analysis->subject_count);
  g_autofree Workpiece *baseline = g_new(Workpiece, analysis->subject_count);
  for (unsigned i = 0; i < analysis->subject_count; i++) {
    candidate[i] = analysis->subjects[i].pieces[SIDE_CANDIDATE];
    baseline[i] = analysis->subjects[i].pieces[SIDE_BASELINE];
  }
  LadderRequest request = {
      .engine = analysis->engine,
      .launched = options->launched,
      .candidate = {.pieces = candidate},
      .baseline = {analysis_is_across(analysis) ? baseline : NULL, &analysis->baseline_link},
      .pairs = &(TrialPair){analysis->trials[SIDE_BASELINE], analysis->trials[SIDE_CANDIDATE]},
      .pair_count = 1,
      .comparator = analysis->comparator,
      .choice = options->reference,
      .bits = options->reference_bits,
      .stable = options->stable};
  analysis->references = ladder_climb(&request, error);
  ledger_use_references(analysis->ledger, analysis->references);
  return analysis->references &&
         ledger_use_comparator(analysis->ledger, analysis->comparator, error);
}
