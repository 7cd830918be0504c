#include "compare/attribution.h"

bool attribution_code_agrees(BmoaMechanism mechanism, const CodeEvidence *code) {
  const MechanismInfo *info = &mechanism_table[mechanism];
  if (!code->differs || code->rewrites || info->stage == BMOA_STAGE_LINK ||
      !(code->looked_at & (1U << info->mark)))
    return code->differs;
  /* A division that leaves a loop is still one instruction. */
  if (info->mark == MARK_DIVISION)
    return code->without[MARK_DIVISION] &&
           code->without[MARK_ARITHMETIC] != code->with[MARK_ARITHMETIC];
  return code->without[info->mark] != code->with[info->mark];
}

void attribution_add_pair(PairResults *pairs, BmoaMechanism mechanism, bool added,
                          bool outputs_differ, const CodeEvidence *code) {
  pairs->removal_tried |= added ? 0 : BMOA_ONLY(mechanism);
  if (outputs_differ && attribution_code_agrees(mechanism, code))
    *(added ? &pairs->added : &pairs->removed) |= BMOA_ONLY(mechanism);
}

BmoaMechanisms attribution_supported(PairResults pairs) {
  return pairs.removed | pairs.added;
}

static bool may_be_mere_enabler(PairResults pairs, BmoaMechanism mechanism) {
  return mechanism_table[mechanism].enabler && !(pairs.added & BMOA_ONLY(mechanism));
}

Role attribution_role(PairResults pairs, BmoaMechanism mechanism) {
  BmoaMechanisms supported = attribution_supported(pairs);
  if (!(supported & BMOA_ONLY(mechanism)))
    return ROLE_NONE;
  if (pairs.added & BMOA_ONLY(mechanism))
    return pairs.removal_tried & ~pairs.removed & BMOA_ONLY(mechanism) ? ROLE_REDUNDANT
                                                                       : ROLE_CAUSE;
  /* Permissions that only need each other are the causes themselves. */
  FOR_EACH_MECHANISM (other, supported)
    if (may_be_mere_enabler(pairs, mechanism) && !may_be_mere_enabler(pairs, other))
      return ROLE_ENABLER;
  return ROLE_JOINT;
}

const char *role_name(Role role) {
  static const char *const names[] = {"none", "cause", "redundant", "joint", "enabler"};
  return names[role];
}

BmoaMechanisms attribution_causes(PairResults pairs) {
  BmoaMechanisms causes = 0;
  FOR_EACH_MECHANISM (mechanism, attribution_supported(pairs))
    if (attribution_role(pairs, mechanism) != ROLE_ENABLER)
      causes |= BMOA_ONLY(mechanism);
  return causes;
}

const char *attribution_label(BmoaMechanisms causes, bool removable) {
  FOR_EACH_MECHANISM (mechanism, causes)
    return causes == BMOA_ONLY(mechanism) ? mechanism_table[mechanism].name : "mixed";
  return removable ? "ambiguous" : "unknown";
}

const char *attribution_culprit_label(PairResults pairs, BmoaMechanisms mechanisms,
                                      bool separated) {
  BmoaMechanisms causes = mechanisms & attribution_causes(pairs);
  causes = causes ? causes : mechanisms;
  return !separated && __builtin_popcount(causes) > 1 ? "ambiguous"
                                                      : attribution_label(causes, false);
}
