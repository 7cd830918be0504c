/* What the driver has told the run to do. */
#pragma once

#include "runs/protocol.h"

#include <stdbool.h>
#include <time.h>

typedef struct {
  const char *folder; /* of the run */
  const char *field[ORDER_FIELD_COUNT];
  char **replacements; /* variant, product, variant, product, ..., NULL */
  char **pipes;
  char **environment;
  struct timespec written;
} Orders;

extern Orders orders;

void orders_read(const char *folder);
double orders_number(OrderField field);
/* Whether a launcher starts the tasks. */
bool orders_have_launcher(void);
