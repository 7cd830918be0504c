#include "capture/preload.h"

#include "support/install.h"

#include <fcntl.h>

static GStrv prepend_variable(GStrv environment, const char *name, const char *value) {
  g_autofree char *joined = g_strjoin(":", value, g_environ_getenv(environment, name), NULL);
  return g_environ_setenv(environment, name, joined, TRUE);
}

/* LD_PRELOAD cannot hold a path with a space or a colon, so the library goes by a descriptor. */
static int descriptor_of(const char *name, GError **error) {
  static GMutex mutex;
  static GData *opened;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
  int descriptor = GPOINTER_TO_INT(g_datalist_get_data(&opened, name)) - 1;
  if (descriptor >= 0)
    return descriptor;
  g_autofree char *relative = g_strconcat("lib/bmoa/", name, NULL);
  g_autofree char *path = install_path(relative);
  descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    fail_with_errno(error, "cannot read %s", path);
  g_datalist_set_data(&opened, name, GINT_TO_POINTER(descriptor + 1));
  return descriptor;
}

GStrv preload_into(GStrv environment, const char *name, GError **error) {
  int descriptor = descriptor_of(name, error);
  if (descriptor < 0) {
    g_strfreev(environment);
    return NULL;
  }
  g_autofree char *self = g_file_read_link("/proc/self", NULL);
  g_autofree char *path = g_strdup_printf("/proc/%s/fd/%d", self, descriptor);
  environment = prepend_variable(environment, "LD_PRELOAD", path);
  return prepend_variable(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
}
