#include "compare/attribution.h"

BmoaMechanisms attribution_supported(PairResults pairs) {
  return (pairs.removed | pairs.added) & pairs.code_differs;
}

static bool may_be_mere_enabler(PairResults pairs, BmoaMechanism mechanism) {
  return mechanism_table[mechanism].enabler && !(pairs.added & BMOA_ONLY(mechanism));
}

Role attribution_role(PairResults pairs, BmoaMechanism mechanism) {
  BmoaMechanisms supported = attribution_supported(pairs);
  if (!(supported & BMOA_ONLY(mechanism)))
    return ROLE_NONE;
  if (pairs.added & BMOA_ONLY(mechanism))
    return pairs.removed & BMOA_ONLY(mechanism) ? ROLE_CAUSE : ROLE_REDUNDANT;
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
