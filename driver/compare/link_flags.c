#include "compare/observation.h"
#include "support/install.h"

#define LIBSTDCXX_WRAPPERS "-Wl,-u,__wrap__ZNSolsEd"
#define LIBCXX_WRAPPERS "-Wl,-u,__wrap__ZNSt3__18ios_base4initEPv"
#define FLANG_WRAPPERS "-Wl,-u,__wrap__FortranAioEndIoStatement"

static bool add_runtime(const char *processor, GStrvBuilder *flags, GError **error) {
  g_autofree char *archive = install_runtime(processor, "libbmoa-observe.a", error);
  g_autofree char *wraps = archive ? install_runtime(processor, "observe.flags", error) : NULL;
  if (!wraps)
    return false;
  g_autofree char *response_file = g_strconcat("@", wraps, NULL);
  /* As a linker argument, the archive is no source to an earlier -x. */
  g_strv_builder_add_many(flags, response_file, "-Xlinker", archive, NULL);
  return true;
}

/* A library linked statically calls its own wrapped functions. The compiler puts it after our
 * archive, too late to ask for the wrappers. */
static const char *wrappers_for_static_library(const char *const *command) {
  g_autofree char *linker = g_path_get_basename(*command ? *command : "");
  if (strstr(linker, "flang"))
    return FLANG_WRAPPERS;
  bool is_static = g_strv_contains(command, "-static") || g_strv_contains(command, "-static-pie") ||
                   g_strv_contains(command, "-static-libstdc++");
  if (!is_static || !strstr(linker, "++") || g_strv_contains(command, "-nostdlib++"))
    return NULL;
  return g_strv_contains(command, "-stdlib=libc++") ? LIBCXX_WRAPPERS : LIBSTDCXX_WRAPPERS;
}

static bool defines_wrapped_functions(const char *word) {
  return g_regex_match_simple(
      "^(-l|(.*/)?lib)(stdc\\+\\+|c\\+\\+|flang_rt.runtime|gfortran|[gi]?omp5?|mpi(ch)?)"
      "(\\.a|\\.so[.0-9]*)?$",
      word, G_REGEX_RAW, 0);
}

bool observation_add_link_flags(const char *processor, GStrvBuilder *flags, GError **error) {
  g_auto(GStrv) command = g_strv_builder_end(flags);
  g_strv_builder_addv(flags, (const char **)command);
  const char *wrappers = wrappers_for_static_library((const char *const *)command);
  if (wrappers)
    g_strv_builder_add(flags, wrappers);
  /* Only the wrappers call such libraries now, so they are searched again, and in turn. */
  g_autoptr(GPtrArray) libraries = g_ptr_array_new();
  for (char **word = command; *word; word++)
    if ((g_str_has_prefix(*word, "-l") || strstr(*word, "lib")) && defines_wrapped_functions(*word))
      g_ptr_array_add(libraries, *word);
  /* to_chars, which a wrapper brings in, needs it. */
  if (libraries->len)
    g_ptr_array_add(libraries, "-lm");
  for (int turn = 0; turn < (libraries->len ? 2 : 1); turn++) {
    if (!add_runtime(processor, flags, error))
      return false;
    for (guint i = 0; i < libraries->len; i++)
      g_strv_builder_add(flags, libraries->pdata[i]);
  }
  return true;
}

bool observation_add_early_link_flags(const char *processor, bool is_flang, GStrvBuilder *flags,
                                      GError **error) {
  g_autofree char *early = install_runtime(processor, "libbmoa-observe-early.a", error);
  if (!early)
    return false;
  g_strv_builder_add_many(flags, "-Wl,--whole-archive", "-Xlinker", early, "-Wl,--no-whole-archive",
                          is_flang ? FLANG_WRAPPERS : NULL, NULL);
  return add_runtime(processor, flags, error);
}
