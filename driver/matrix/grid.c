#include "matrix/grid.h"

typedef struct {
  Style style;
  char *text;
  int width;
} Cell;

struct Grid {
  char *alignment;
  size_t columns;
  int *widths;
  GArray *cells;
};

static void cell_clear(gpointer cell) {
  g_free(((Cell *)cell)->text);
}

Grid *grid_new(const char *alignment) {
  Grid grid = {g_strdup(alignment), strlen(alignment), g_new0(int, strlen(alignment)),
               g_array_new(FALSE, FALSE, sizeof(Cell))};
  g_array_set_clear_func(grid.cells, cell_clear);
  return g_memdup2(&grid, sizeof grid);
}

void grid_free(Grid *grid) {
  g_array_unref(grid->cells);
  g_free(grid->widths);
  g_free(grid->alignment);
  g_free(grid);
}

void grid_add(Grid *grid, Style style, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  Cell cell = {style, g_strdup_vprintf(format, arguments), 0};
  va_end(arguments);
  cell.width = (int)g_utf8_strlen(cell.text, -1);
  int *width = &grid->widths[grid->cells->len % grid->columns];
  *width = MAX(*width, cell.width);
  g_array_append_val(grid->cells, cell);
}

void grid_add_titles(Grid *grid, const char *titles) {
  g_auto(GStrv) split = g_strsplit(titles, "|", -1);
  for (char **title = split; *title; title++)
    grid_add(grid, STYLE_FAINT, "%s", *title);
}

void grid_print(const Grid *grid, FILE *stream) {
  int owed = 0; /* spaces, which are written only if text follows */
  for (guint i = 0; i < grid->cells->len; i++) {
    const Cell *cell = &g_array_index(grid->cells, Cell, i);
    size_t column = i % grid->columns;
    int padding = grid->widths[column] - cell->width;
    bool to_right = grid->alignment[column] == 'r';
    owed += 2 + (to_right ? padding : 0);
    if (*cell->text) {
      fprintf(stream, "%*s", owed, "");
      styled(stream, cell->style, "%s", cell->text);
      owed = 0;
    }
    owed += to_right ? 0 : padding;
    if (column + 1 == grid->columns) {
      fputc('\n', stream);
      owed = 0;
    }
  }
}
