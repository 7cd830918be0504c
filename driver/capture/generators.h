/* Remembers the programs of a build that the build itself starts, since what they write may become
 * part of others. */
#pragma once

#include "capture/survey.h"
#include "capture/watch.h"

/* Adds a step if `started` is a program whose link was watched. Then sets `input_copy` as a
 * Watcher does. `log` is the build's own. */
bool generator_record(Recording *recording, const StartedProgram *started, const char *log,
                      char **input_copy, GError **error);

/* The steps of that kind which still tell how the tree came to be, oldest first. */
GPtrArray *generator_steps(const History *history, const Survey *survey);
/* The step that linked the program of `start`, or NULL. */
const Step *generator_program(const History *history, const Step *start);

/* `program` is the product of that step. */
Generator *generator_new(const History *history, const Step *start, const Product *program);
void generator_free(Generator *generator);
