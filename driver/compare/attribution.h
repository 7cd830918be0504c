/* Which mechanisms the controlled pairs support, and in what role. Pure functions. */
#pragma once

#include "support/mechanisms.h"

/* Mechanisms whose pair differs in its outputs. */
typedef struct {
  BmoaMechanisms removed;      /* the candidate, against the candidate without it */
  BmoaMechanisms added;        /* strict, against strict with it */
  BmoaMechanisms code_differs; /* the machine code of such a pair differs too */
} PairResults;

typedef enum {
  ROLE_NONE,
  ROLE_CAUSE,     /* it acts alone, and the candidate changes without it */
  ROLE_REDUNDANT, /* it acts alone, but another does the same in the candidate */
  ROLE_JOINT,     /* it acts only together with others */
  ROLE_ENABLER    /* it only permits another mechanism's rewrite */
} Role;

BmoaMechanisms attribution_supported(PairResults pairs);
Role attribution_role(PairResults pairs, BmoaMechanism mechanism);
const char *role_name(Role role);

/* The supported mechanisms that are more than enablers. */
BmoaMechanisms attribution_causes(PairResults pairs);

/* The `mechanism` of a record on a deviation. `removable`: switching all mechanisms off together
 * changes it, even if no single one does. */
const char *attribution_label(BmoaMechanisms causes, bool removable);

/* That of a culprit in which `mechanisms` act, or, unless they were `separated`, some of them. */
const char *attribution_culprit_label(PairResults pairs, BmoaMechanisms mechanisms, bool separated);
