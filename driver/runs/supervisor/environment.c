#include "runs/supervisor/environment.h"

#include "runs/supervisor/paths.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* `setting` with each path of the root, alone or in a list, turned into the copy's. */
static char *pointing_at_copy(const char *setting) {
  const char *root = plan.field[PLAN_ROOT];
  char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  require(stream, "set", "the environment");
  for (const char *at = setting; *at; at++) {
    if (at > setting && strchr("=: ", at[-1]) && strncmp(at, root, strlen(root)) == 0 &&
        strchr("/: ", at[strlen(root)]))
      fprintf(stream, "%.*s", (int)(strlen(plan.field[PLAN_COPY]) - strlen(root)),
              plan.field[PLAN_COPY]);
    fputc(*at, stream);
  }
  fclose(stream);
  return text;
}

static void search_variant_libraries_first(void) {
  const char *others = getenv("LD_LIBRARY_PATH");
  char *setting = NULL;
  require(asprintf(&setting, "LD_LIBRARY_PATH=%s%s%s", plan.field[PLAN_LIBRARY_PATH],
                   others && *others ? ":" : "", others ? others : "") > 0,
          "set", "the environment");
  putenv(setting);
}

void environment_prepare(void) {
  for (char **setting = environ; *plan.field[PLAN_COPY] && *setting; setting++)
    *setting = pointing_at_copy(*setting);
  if (*plan.field[PLAN_LIBRARY_PATH])
    search_variant_libraries_first();
  for (char **setting = plan.environment; *setting; setting++)
    putenv(*setting);
}
