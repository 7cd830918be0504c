#include "reference/blame.h"

#include "reference/runs.h"
#include "reference/stand_in.h"
#include "reference/turns.h"
#include "support/progress.h"

#include <glib/gstdio.h>

enum { SMALL_OBJECT_BYTES = 256 << 10 };

static bool is_small(const Trial *trial) {
  goffset bytes = 0;
  for (guint i = 0; i < trial->objects->len; i++) {
    GStatBuf status;
    const Object *object = trial->objects->pdata[i];
    bytes += g_stat(object->path, &status) == 0 ? status.st_size : 0;
  }
  return bytes <= SMALL_OBJECT_BYTES;
}

/* A large program that needed no shadows gets none merely because a text differs. */
static bool is_worthwhile(const LadderRequest *request, const JudgedPair *pair,
                          const Losses *losses) {
  if (pair->reference_count) {
    const Reference *last = &pair->references[pair->reference_count - 1];
    return losses->list->len && last->kind != REFERENCE_STABLE &&
           observation_status(last->run)->end != RUN_TIMED_OUT;
  }
  for (guint i = 0; i < losses->list->len; i++)
    if (((const Loss *)losses->list->pdata[i])->kind == LOSS_NOT_FINITE)
      return true;
  return losses->list->len && is_small(request->pairs->changed);
}

static Blame *unless_disk_is_full(Blame *blame, GError *failure, GError **error) {
  if (error_is(failure, ERROR_DISK_FULL)) {
    g_propagate_error(error, failure);
    blame_free(blame);
    return NULL;
  }
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): whatever failed has set it
  progress_note("cannot tell where digits are lost: %s", failure->message);
  g_error_free(failure);
  return blame;
}

Blame *blame_find(const LadderRequest *request, const References *references, GError **error) {
  g_autoptr(Blame) blame = g_new0(Blame, 1);
  blame->turns = g_ptr_array_new_with_free_func((GDestroyNotify)trial_unref);
  blame->controls = g_ptr_array_new_with_free_func((GDestroyNotify)trial_unref);
  const LadderSide *side = ladder_side_to_shadow(request);
  if (request->choice == USE_NONE || request->choice == USE_STABLE || references->failure ||
      !ladder_side_has_runtime(side, NULL))
    return g_steal_pointer(&blame);
  JudgedPair pair = {request->comparator, request->pairs->base->observation,
                     request->pairs->changed->observation,
                     (const Reference *)references->list->data, references->list->len};
  g_autoptr(Losses) losses = losses_find(&pair);
  if (!is_worthwhile(request, &pair, losses))
    return g_steal_pointer(&blame);

  progress_step("finding where digits are lost");
  GError *failure = NULL;
  g_autoptr(StandIn) stand_in = NULL;
  if (!ladder_side_takes_plugin(request, side)) {
    stand_in = stand_in_new(ladder_build_of(request, side), side, &failure);
    side = stand_in ? &stand_in->side : NULL;
  }
  g_autofree const Object **objects =
      side ? reference_compile_blame(request, side, &failure) : NULL;
  blame->run =
      objects ? reference_run_blame(request, side, objects, "", CHECK_NONE, NULL, &failure) : NULL;
  if (!blame->run)
    return unless_disk_is_full(g_steal_pointer(&blame), failure, error);
  blame->amplifiers = amplifiers_new(&pair, g_steal_pointer(&losses), blame->run->observation);
  return blame->run->status.end == RUN_TIMED_OUT ||
                 turns_try(request, side, objects, blame, &failure)
             ? g_steal_pointer(&blame)
             : unless_disk_is_full(g_steal_pointer(&blame), failure, error);
}

void blame_free(Blame *blame) {
  g_clear_pointer(&blame->amplifiers, amplifiers_free);
  g_clear_pointer(&blame->run, trial_unref);
  g_ptr_array_unref(blame->controls);
  g_ptr_array_unref(blame->turns);
  g_free(blame);
}
