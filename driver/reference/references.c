#include "reference/references.h"

#include "compare/checks.h"

References *references_new(void) {
  References *references = g_new0(References, 1);
  references->list = g_array_new(FALSE, FALSE, sizeof(Reference));
  references->trials = g_ptr_array_new_with_free_func((GDestroyNotify)trial_unref);
  return references;
}

void references_free(References *references) {
  g_array_unref(references->list);
  g_ptr_array_unref(references->trials);
  g_free(references->failure);
  g_clear_pointer(&references->stable_build, build_free);
  g_free(references);
}

void references_drop(References *references) {
  g_array_set_size(references->list, 0);
  g_ptr_array_set_size(references->trials, 0);
}

static bool is_checked(const Reference *list, guint count, const Reference *reference) {
  for (const Reference *check = list; check < list + checks_among(list, count); check++)
    if (check->kind == reference->kind && check->bits == reference->bits)
      return true;
  return false;
}

void references_drop_outdone(References *references) {
  enum { DECIDING = 2 };
  for (guint i = MAX(references->list->len, DECIDING) - DECIDING; i-- > 0;) {
    const Reference *list = (const Reference *)references->list->data;
    if (list[i].kind == REFERENCE_MPFR && !list[i].check &&
        !is_checked(list, references->list->len, &list[i])) {
      g_array_remove_index(references->list, i);
      g_ptr_array_remove_index(references->trials, i);
    }
  }
}

void references_add(References *references, Reference reference, const Trial *trial) {
  const Reference *list = (const Reference *)references->list->data;
  guint count = references->list->len;
  guint place = reference.check ? checks_among(list, count) : count;
  for (guint i = 0; reference.check && i < place; i++)
    if (list[i].check == reference.check) {
      g_array_remove_index(references->list, i);
      g_ptr_array_remove_index(references->trials, i);
      place = i;
    }
  reference.run = trial->observation;
  g_array_insert_val(references->list, place, reference);
  g_ptr_array_insert(references->trials, (gint)place, trial_ref((Trial *)trial));
}
