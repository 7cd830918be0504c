/* The study's linked tables, made from its records alone. */
#pragma once

#include "support/base.h"

/* The design that these records carry, borrowed; NULL if they are not those of a study. */
json_t *tables_study(const json_t *records);

/* {TABLE: [{COLUMN: a string, number, boolean or null}]} for the tables "environment", "inputs",
 * "builds", "assembly", "raw-outputs", "attribution", "combinations", "references",
 * "reference-outcomes", "reproducibility" and "cross-compiler". */
json_t *tables_of(const json_t *records);

/* The values of `row` in `columns`, which are separated by spaces, as one text to join rows by. */
char *row_key(const json_t *row, const char *columns);

/* Guarded text cannot be taken for a formula. The tables of version 0.1.0 are bare. */
typedef enum { CSV_GUARDED, CSV_BARE } CsvForm;
char *table_to_csv(const json_t *table, CsvForm form);
char *table_path(const char *directory, const char *name);

/* Fails if the tables would go into a folder that is not ours. */
bool tables_check_place(const char *directory, GError **error);
/* Writes tables/TABLE.csv in the result folder `directory`. */
bool tables_write(const json_t *tables, const char *directory, GError **error);
