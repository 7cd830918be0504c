/* Text in columns that are as wide as their contents. */
#pragma once

#include "support/style.h"

typedef struct Grid Grid;

/* `alignment` has an 'l' or an 'r' for each column. */
Grid *grid_new(const char *alignment);
void grid_free(Grid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grid, grid_free)

/* Cells fill the grid line by line. */
void grid_add(Grid *grid, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Adds the titles in `titles`, which are separated by '|'. */
void grid_add_titles(Grid *grid, const char *titles);

void grid_print(const Grid *grid, FILE *stream);
