/* Checks that the runs of a record on the first NaN tie its site to its output. */
#include "abi/trap.h"
#include "audit/audit.h"
#include "compare/non_finite.h"

static bool lists_tag(const Observation *run, guint32 tag) {
  g_autoptr(GArray) sites = non_finite_sites(run);
  FOR_EACH (const TrapSite, site, sites)
    if (site->tag == tag)
      return true;
  return false;
}

bool audit_first_nan(Audit *audit, const json_t *record, GError **error) {
  g_autoptr(GPtrArray) opened = g_ptr_array_new_with_free_func((GDestroyNotify)observation_free);
  g_autoptr(Comparator) comparator = audit_open_comparator(audit, record, error);
  const Observation *without =
      comparator ? audit_open_run(audit, record_evidence(record, "base"), opened, error) : NULL;
  const Observation *with =
      without ? audit_open_run(audit, record_evidence(record, "changed"), opened, error) : NULL;
  if (!with)
    return false;
  const json_t *context = record_whole_context(record);
  const char *id = json_get_text(context, "output");
  OutputState state = non_finite_state(comparator, without, with, id ? id : "");
  guint32 tag = (guint32)json_get_int(context, "tag");
  bool is_nan = g_strcmp0(json_get_text(context, "value"), BMOA_TRAP_NAN) == 0;
  const char *shown_by = json_get_text(context, "shown_by");
  bool is_shown = g_strcmp0(shown_by, "tag") == 0     ? state.tag == tag
                  : g_strcmp0(shown_by, "order") == 0 ? !non_finite_gave_up(without)
                                                      : lists_tag(without, tag);
  if (state.kinds[1] != (is_nan ? OUTPUT_NAN : OUTPUT_INFINITE) || state.kinds[0] == state.kinds[1])
    audit_problem(audit, record, "conservative support: its runs do not differ by that value");
  if (!lists_tag(with, tag) || !is_shown)
    audit_problem(audit, record,
                  "conservative support: its site is not the one that the runs show");
  return true;
}
