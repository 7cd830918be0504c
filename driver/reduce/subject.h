/* What is to be reduced: a culprit of a result folder, and the builds that showed it. */
#pragma once

#include "switches/side.h"

/* It borrows everything. */
typedef struct {
  const json_t *records, *record;
  const char *function, *symbol, *file, *path;
  BmoaMechanisms mechanisms;
  SideIndex side; /* that rewrites it, or SIDE_COUNT if both do */
} Subject;

/* The culprits' records that a test can be made of, the largest first; with `name`, only those of
 * that function. Fails, saying why, if there is none. */
json_t *subject_records(const json_t *records, const char *directory, const char *name,
                        GError **error);
Subject subject_of(const json_t *records, const json_t *record);

/* Whether the culprit's source still reads as the record quotes it. */
bool subject_check_source(const Subject *subject, GError **error);
/* Whether the candidate still compiles to the objects in `commands`, the records' list of them. */
bool subject_check_objects(const Side *candidate, const json_t *commands, GError **error);

/* Whether the compiler of any unit takes the plugin. */
bool side_has_ir(const Side *side);

/* Its facts in a unit of the side, or NULL if that does not have it, or if it was no suspect. */
bool subject_find(const Subject *subject, const Side *side, unsigned unit,
                  const FunctionFacts **found, GError **error);

/* Of Place: its lines, if they were searched. */
GArray *subject_lines(const Subject *subject);
/* The mechanisms by whose policy entries it can be switched off. */
BmoaMechanisms subject_switches(const Subject *subject);
/* Those that its front end has to go without, if it takes another body to switch it off. */
BmoaMechanisms subject_front_end(const Subject *subject);

/* Switches `mechanisms` off at `lines` of `function`; in all of it, if there are none; and
 * everywhere, if that is NULL too. */
char *policy_against(BmoaMechanisms mechanisms, const FunctionFacts *function, const GArray *lines);
/* All that a strict build lacks and a policy can switch. */
BmoaMechanisms policy_mechanisms(void);
