#include "compare/observation.h"
#include "support/install.h"

bool observation_add_link_flags(const char *processor, GStrvBuilder *flags, GError **error) {
  g_autofree char *archive = install_runtime(processor, "libbmoa-observe.a", error);
  g_autofree char *wraps = archive ? install_runtime(processor, "observe.flags", error) : NULL;
  if (!wraps)
    return false;
  g_autofree char *response_file = g_strconcat("@", wraps, NULL);
  /* As a linker argument, the archive is no source to an earlier -x. */
  g_strv_builder_add_many(flags, response_file, "-Xlinker", archive, NULL);
  return true;
}
