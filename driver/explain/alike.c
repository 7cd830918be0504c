#include "explain/alike.h"

/* The sides may be two copies of the sources. */
static const char *base_name(const char *path) {
  return strrchr(path, '/') ? strrchr(path, '/') : path;
}

static bool is_same_place(Place a, Place b) {
  return a.line == b.line && g_str_equal(base_name(a.file), base_name(b.file));
}

/* How a pass words a rewrite depends on what has run before it. A remark has a vector's width. */
static bool has_rewrites_of(const Function *function, const Function *model,
                            BmoaMechanisms mechanism) {
  FOR_EACH (const Rewrite, wanted, model->rewrites) {
    bool found = !(wanted->mechanisms & mechanism);
    FOR_EACH (const Rewrite, own, found ? NULL : function->rewrites)
      found |= (own->mechanisms & mechanism) && is_same_place(own->place, wanted->place) &&
               own->remark == wanted->remark;
    if (!found)
      return false;
  }
  return true;
}

static bool has_twin(const Function *function, BmoaMechanisms mechanism, const Catalog *other) {
  for (guint i = 0; i < other->functions->len; i++) {
    const Function *twin = other->functions->pdata[i];
    if (is_same_place(twin->facts->place, function->facts->place) &&
        has_rewrites_of(twin, function, mechanism) && has_rewrites_of(function, twin, mechanism))
      return true;
  }
  return false;
}

static BmoaMechanisms supported_in(const Attribution *leg) {
  return attribution_supported(leg->pairs->results);
}

/* Those of `mechanisms` that do something in the function which the other side lacks. NULL stands
 * for every function. */
static BmoaMechanisms unlike_in(const Attribution *leg, const Function *function,
                                BmoaMechanisms mechanisms, const Attribution *other) {
  BmoaMechanisms unlike = mechanisms & ~supported_in(other);
  const GPtrArray *functions = leg->broad->catalog->functions;
  for (guint i = 0; i < (function ? 1 : functions->len); i++) {
    const Function *one = function ? function : functions->pdata[i];
    FOR_EACH_MECHANISM (mechanism, mechanisms & ~unlike & (function ? ~0U : one->rewrote))
      if (!has_twin(one, BMOA_ONLY(mechanism), other->broad->catalog))
        unlike |= BMOA_ONLY(mechanism);
  }
  return unlike;
}

static BmoaMechanisms acting_in(const Attribution *leg, const Culprit *culprit) {
  return (plan_mechanisms_in(culprit->toggles, culprit->function) | culprit->spliced) &
         supported_in(leg);
}

/* What is left of one leg. */
typedef struct {
  BmoaMechanisms mechanisms;
  GArray *dropped; /* the indexes of culprits, falling */
} Rest;

static Rest rest_of(const Attribution *leg, const Attribution *other) {
  Rest rest = {0, g_array_new(FALSE, FALSE, sizeof(guint))};
  BmoaMechanisms placed = 0;
  for (guint i = leg->culprits ? leg->culprits->list->len : 0; i-- > 0;) {
    const Culprit *culprit = &g_array_index(leg->culprits->list, Culprit, i);
    BmoaMechanisms acting = culprit->function ? acting_in(leg, culprit) : 0;
    placed |= acting;
    /* One that stays keeps the mechanisms which it needs together. */
    if (acting && !unlike_in(leg, culprit->function, acting, other))
      g_array_append_val(rest.dropped, i);
    else
      rest.mechanisms |= acting;
  }
  rest.mechanisms |= unlike_in(leg, NULL, supported_in(leg) & ~placed, other);
  return rest;
}

static void keep_only(Attribution *leg, const Rest *rest) {
  FOR_EACH (const guint, index, rest->dropped)
    g_array_remove_index(leg->culprits->list, *index);
  GArray *pairs = leg->pairs->list;
  for (guint i = pairs->len; i-- > 0;)
    if (!(BMOA_ONLY(g_array_index(pairs, MechanismPair, i).mechanism) & rest->mechanisms))
      g_array_remove_index(pairs, i);
  leg->pairs->results.removed &= rest->mechanisms;
  leg->pairs->results.added &= rest->mechanisms;
  leg->pairs->results.removal_tried &= rest->mechanisms;
}

BmoaMechanisms alike_drop(Attribution *one, Attribution *other, bool must_differ) {
  Rest rests[] = {rest_of(one, other), rest_of(other, one)};
  BmoaMechanisms left = rests[0].mechanisms | rests[1].mechanisms;
  BmoaMechanisms alike = 0;
  if (left || !must_differ) {
    alike = (supported_in(one) | supported_in(other)) & ~left;
    keep_only(one, &rests[0]);
    keep_only(other, &rests[1]);
  }
  g_array_unref(rests[0].dropped);
  g_array_unref(rests[1].dropped);
  return alike;
}
