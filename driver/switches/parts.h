/* Cuts the suspects into parts that can be compiled one at a time. Small helpers go with each of
 * their callers, since most of what is rewritten in them is rewritten after inlining. */
#pragma once

#include "switches/prober.h"

typedef struct {
  GPtrArray *parts;             /* of Part: those in which `mechanisms` could change something */
  GPtrArray *entries, *helpers; /* of Function */
} Partition;

Partition partition_new(const Catalog *catalog, BmoaMechanisms mechanisms,
                        const Function *sole_helper);
void partition_clear(Partition *partition);
