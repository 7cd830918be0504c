/* usage: link-observed [--early] COMPILER ARGUMENTS...
 * Runs a link with the flags that the driver would add. */
#include "compare/observation.h"

#include <sys/utsname.h>
#include <unistd.h>

int main(int argc G_GNUC_UNUSED, char **argv) {
  struct utsname system;
  uname(&system);
  GError *error = NULL;
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  bool early = g_str_equal(argv[1], "--early");
  if (early) {
    g_strv_builder_add(words, argv[2]);
    observation_add_early_link_flags(system.machine, strstr(argv[2], "flang"), words, &error);
  }
  g_strv_builder_addv(words, (const char **)argv + (early ? 3 : 1));
  if (!early)
    observation_add_link_flags(system.machine, words, &error);
  g_auto(GStrv) command = g_strv_builder_end(words);
  if (!error)
    execvp(command[0], command);
  g_printerr("cannot link: %s\n", error ? error->message : command[0]);
  return STATUS_TROUBLE;
}
