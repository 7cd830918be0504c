#include "capture/build.h"

Build *build_capture(char *const *argv, const char *state_directory G_GNUC_UNUSED, GError **error) {
  return build_from_compiler_call(argv, NULL, error);
}
