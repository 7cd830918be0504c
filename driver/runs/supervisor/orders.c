#include "runs/supervisor/orders.h"

#include "runs/supervisor/paths.h"

#include <stdio.h>
#include <stdlib.h>

Orders orders;

static char **read_list(FILE *file) {
  char **strings = NULL;
  for (size_t count = 0;; count++) {
    char **longer = (char **)reallocarray((void *)strings, count + 1, sizeof *strings);
    require(longer, "read", RUN_ORDERS);
    strings = longer;
    strings[count] = NULL;
    size_t size = 0;
    if (getdelim(&strings[count], &size, '\0', file) <= 1) {
      free(strings[count]);
      strings[count] = NULL;
      return strings;
    }
  }
}

void orders_read(const char *folder) {
  orders.folder = folder;
  Path path;
  FILE *file = fopen(path_join(path, folder, RUN_ORDERS), "re");
  require(file, "read", path);
  for (int field = 0; field < ORDER_FIELD_COUNT; field++) {
    char *text = NULL;
    size_t size = 0;
    require(getdelim(&text, &size, '\0', file) > 0, "read", path);
    orders.field[field] = text;
  }
  orders.replacements = read_list(file);
  orders.pipes = read_list(file);
  orders.environment = read_list(file);
  struct stat status = {0};
  fstat(fileno(file), &status);
  orders.written = status.st_mtim;
  fclose(file);
}

double orders_number(OrderField field) {
  return strtod(orders.field[field], NULL);
}

bool orders_have_launcher(void) {
  return *orders.field[ORDER_LAUNCHER];
}
