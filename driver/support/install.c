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
  fail(error,
       "none was built for LLVM %d (this installation has: %s); build BMOA again with "
       "llvm-%d-dev installed, or with that LLVM's -DLLVM_DIR",
       llvm_major, *majors ? majors : "none", llvm_major);
  return NULL;
}

char *install_llvm_tools(const char *plugin) {
  g_autofree char *folder = g_path_get_dirname(plugin);
  g_autofree char *file = g_build_filename(folder, "tools.txt", NULL);
  char *tools = NULL;
  g_file_get_contents(file, &tools, NULL, NULL);
  return tools;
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

bool install_add_runtime_library(const char *processor, const char *name, GStrvBuilder *flags,
                                 GError **error) {
  g_autofree char *file = g_strdup_printf("lib%s.so", name);
  g_autofree char *library = install_runtime(processor, file, error);
  if (!library)
    return false;
  g_autofree char *folder = g_path_get_dirname(library);
  g_autofree char *search = g_strconcat("-L", folder, NULL);
  g_autofree char *by_name = g_strconcat("-l", name, NULL);
  /* What the library needs, it gets from the system when it is loaded. The compiler's sysroot may
   * lack MPFR or have an older glibc, so the linker must not look for that. */
  g_strv_builder_add_many(flags, search, "-Xlinker", "-rpath", "-Xlinker", folder,
                          "-Wl,--allow-shlib-undefined,--push-state,--no-as-needed", by_name,
                          "-Wl,--as-needed", "-lm", "-Wl,--pop-state", NULL);
  return true;
}
