/* bmoa-unpack: see runs/unpack.h. */
#include "observe/log.h"
#include "observe/series.h"
#include "runs/unpack/container.h"

#include <stdio.h>

/* Larger files stay bytes, so that they do not end the analysis at a limit. */
static size_t values_left = BMOA_MAX_VALUES;
static size_t arrays_left = BMOA_MAX_SITES / 2;

bool container_has_room(size_t count) {
  return count <= values_left && arrays_left > 0;
}

/* Arrays of files whose names vary are paired by their format. */
void container_add(const Container *container, const char *part, BmoaType type, const void *values,
                   size_t size, size_t count) {
  g_autofree char *label = g_strconcat(container->name, *part ? ":" : "", part, NULL);
  values_left -= MIN(count, values_left);
  arrays_left -= arrays_left > 0;
  if (!bmoa_enter())
    return;
  bmoa_series_append_array(&(BmoaSite){.label = label, .format = part}, type, values, size, count);
  bmoa_leave();
}

int main(void) {
  g_autofree char *paths = NULL;
  gsize size = 0;
  if (!g_file_get_contents(UNPACKED_LIST, &paths, &size, NULL)) {
    fputs(UNPACKER " is started by bmoa\n", stderr);
    return EXIT_FAILURE;
  }
  size_t number = 0;
  for (const char *path = paths; path < paths + size; path += strlen(path) + 1, number++) {
    g_autoptr(GString) listing = g_string_new(NULL);
    g_autofree char *name = g_strdup_printf(UNPACKED_LISTING, number);
    Container container = {path, path + strlen("files/"), listing};
    if ((unpack_numpy(&container) || unpack_hdf5(&container)) &&
        !g_file_set_contents_full(name, listing->str, (gssize)listing->len,
                                  G_FILE_SET_CONTENTS_NONE, 0666, NULL))
      bmoa_log_fail(errno);
  }
  return EXIT_SUCCESS;
}
