/* The flag-level label: what a pair of configurations supports. Pure functions of records. */
#pragma once

#include "support/base.h"

/* The `mechanism` of an "ablation" record. `siblings` is an array that holds the other ablation
 * records of its compiler, kernel and case. */
const char *label_of_ablation(const json_t *record, const json_t *siblings);

/* That of an "instance" or "reference" record, given the instance's ablation record or NULL. */
const char *label_of_instance(const json_t *record, const json_t *ablation);
