#include "variants/flags.h"
#include "cli/commands.h"
#include "compare/observation.h"
#include "support/install.h"
#include "support/process.h"
#include "variants/shadow.h"

#include <stdio.h>

static bool add_plugin(const Compiler *compiler, const char *policy, GStrvBuilder *flags,
                       GError **error) {
  if (!policy)
    return compiler_add_plugin_flags(compiler, flags, error);
  g_autofree char *path = g_canonicalize_filename(policy, NULL);
  g_autofree char *text = NULL;
  return g_file_get_contents(path, &text, NULL, error) &&
         flags_add_policy(compiler, path, text, flags, error);
}

static bool add_shadow(const Compiler *compiler, const char *kind, GStrvBuilder *flags,
                       GError **error) {
  if (strcmp(kind, "mpfr") != 0 && strcmp(kind, "wide") != 0)
    return fail(error, "--shadow must be mpfr or wide, not '%s'", kind);
  flags_add_strict(compiler, flags);
  flags_add_link_off(compiler, BMOA_ONLY(BMOA_FLUSH_TO_ZERO), flags);
  /* The user's flags are not known, so take those that strict overrides the most. */
  char *relaxed[] = {"-ffp-model=fast", "-fcx-limited-range", NULL};
  flags_add_silencers(NULL, &(Unit){.compiler = compiler, .directory = ".", .flags = relaxed},
                      flags);
  shadow_add_compile_flags(kind, flags);
  return shadow_add_link_flags(kind, compiler->processor, flags, error) &&
         observation_add_early_link_flags(compiler->processor, compiler->family == COMPILER_FLANG,
                                          flags, error);
}

int command_flags(int argc, char **argv, GError **error) {
  g_autofree char *policy = NULL;
  g_autofree char *shadow = NULL;
  g_autofree char *name = NULL;
  const GOptionEntry entries[] = {
      OPTION_TEXT("policy", &policy, "FILE", "Switch mechanisms as this policy says"),
      OPTION_TEXT("shadow", &shadow, "KIND", "Build with mpfr or wide shadows"),
      OPTION_TEXT("cc", &name, "COMPILER", "The compiler (default: " BMOA_CLANG ")"),
      G_OPTION_ENTRY_NULL};
  if (!parse_options(&argc, &argv, entries, "",
                     "Prints one line of flags that compiles and links with the plugin.",
                     "clang-22 -O2 -ffast-math $(bmoa flags --policy restore.policy) prog.c",
                     error) ||
      (argc > 1 && !fail(error, "unexpected argument '%s'", argv[1])))
    return STATUS_TROUBLE;
  const Compiler *compiler = compiler_find(name ? name : BMOA_CLANG, NULL, error);
  if (!compiler)
    return STATUS_TROUBLE;

  /* The same line serves commands that only compile and commands that only link. */
  bool is_clang = compiler->family == COMPILER_CLANG;
  g_autofree char *headers = install_path("include");
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  if (is_clang)
    g_strv_builder_add_many(flags, "--start-no-unused-arguments", "-idirafter", headers, NULL);
  if (!add_plugin(compiler, policy, flags, error) ||
      (shadow && !add_shadow(compiler, shadow, flags, error)))
    return STATUS_TROUBLE;
  if (is_clang)
    g_strv_builder_add(flags, "--end-no-unused-arguments");
  g_auto(GStrv) words = g_strv_builder_end(flags);
  g_autofree char *line = shell_join(words);
  puts(line);
  return STATUS_SAME;
}
