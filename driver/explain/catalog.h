/* The program's functions, from the plugin's facts, and how a policy names each without doubt. */
#pragma once

#include "explain/analysis.h"

Catalog *catalog_new(void);
void catalog_free(Catalog *catalog);

/* Learns which names and files a unit has. All units come before the first suspect. */
void catalog_learn_names(Catalog *catalog, const json_t *facts);

/* Adds the functions in `facts`, which must outlive the catalog, to a suspect. Callers come first:
 * where switching off either of two functions will do, the search blames the later one. */
void catalog_add_suspect(Catalog *catalog, Subject *subject, const json_t *facts);

/* Notes which of the suspect's functions have another body in `donor`. */
void catalog_add_donor(Catalog *catalog, Subject *subject, const json_t *donor);

/* Of Function: those of all suspects. */
const GPtrArray *catalog_functions(const Catalog *catalog);

char *catalog_line_entry(const Catalog *catalog, const char *file, int line);

bool subject_has_function(const Subject *subject, const Function *function);
/* Whether the policy entry of a function or line toggle can match in a suspect. */
bool subject_is_touched_by(const Subject *subject, const Toggle *toggle);
/* The same for any unit, by its facts. */
bool facts_are_touched_by(const json_t *facts, const Toggle *toggle);
