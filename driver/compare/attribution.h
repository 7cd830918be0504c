/* Which mechanisms the controlled pairs support, and in what role. Pure functions, and the one
 * rule for `explain`, `matrix` and `audit`. */
#pragma once

#include "support/mechanisms.h"

/* What the code of a pair shows of the mechanism that the pair tests. */
typedef struct {
  bool differs;       /* the two runs executed other code */
  unsigned rewrites;  /* by that mechanism, in the code that the pair switches */
  unsigned looked_at; /* a bit for each Mark that was counted on both sides */
  guint32 without[MARK_KINDS], with[MARK_KINDS];
} CodeEvidence;

/* Whether the mechanism's work is there on one side, and gone on the other. */
bool attribution_code_agrees(BmoaMechanism mechanism, const CodeEvidence *code);

/* Mechanisms with a pair that differs in its outputs, and whose code agrees. */
typedef struct {
  BmoaMechanisms removed;       /* taken out of code that has all mechanisms on */
  BmoaMechanisms added;         /* put back into code that gives the baseline's outputs */
  BmoaMechanisms removal_tried; /* whatever came of it */
} PairResults;

void attribution_add_pair(PairResults *pairs, BmoaMechanism mechanism, bool added,
                          bool outputs_differ, const CodeEvidence *code);

typedef enum {
  ROLE_NONE,
  ROLE_CAUSE,     /* it acts alone */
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
