#include "support/install.h"

#include "support/files.h"

char *install_path(const char *relative) {
  g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *path = g_build_filename(self, "..", "..", relative, NULL);
  return g_canonicalize_filename(path, NULL);
}

GStrv install_plugin_majors(void) {
  g_autofree char *plugins = install_path("lib/bmoa");
  g_auto(GStrv) names = folder_names(plugins);
  g_autoptr(GStrvBuilder) majors = g_strv_builder_new();
  for (char **name = names; *name; name++)
    if (g_str_has_prefix(*name, "llvm-"))
      g_strv_builder_add(majors, *name + strlen("llvm-"));
  return g_strv_builder_end(majors);
}

char *install_plugin(int llvm_major, GError **error) {
  g_autofree char *plugins = install_path("lib/bmoa");
  g_autofree char *plugin = g_strdup_printf("%s/llvm-%d/libBMOA.so", plugins, llvm_major);
  if (g_file_test(plugin, G_FILE_TEST_EXISTS))
    return g_steal_pointer(&plugin);
  g_auto(GStrv) list = install_plugin_majors();
  g_autofree char *majors = g_strjoinv(", ", list);
  fail(error, "the plugin was not built for LLVM %d (this installation has: %s)", llvm_major,
       *majors ? majors : "none");
  return NULL;
}

static const char *packages_for(const char *processor) {
  if (g_str_equal(processor, "aarch64"))
    return "binutils-aarch64-linux-gnu, libc6-dev-arm64-cross, libstdc++-12-dev-arm64-cross and "
           "libmpfr-dev:arm64";
  return g_str_equal(processor, "i386") ? "gcc-multilib" : NULL;
}

char *install_runtime(const char *processor, const char *name, GError **error) {
  g_autofree char *runtimes = install_path("lib/bmoa");
  g_autofree char *path = g_build_filename(runtimes, processor, name, NULL);
  if (g_file_test(path, G_FILE_TEST_EXISTS))
    return g_steal_pointer(&path);
  const char *packages = packages_for(processor);
  if (packages)
    fail(error, "the runtime was not built for %s: install %s, and build BMOA again", processor,
         packages);
  else
    fail(error, "the runtime was not built for %s: %s is missing", processor, path);
  return NULL;
}
