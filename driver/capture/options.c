#include "capture/options.h"

/* In `names`, "-a" stands alone, "-a_" takes the next word as its value, "-a*" the rest of its own
 * word, and "-a+" either. The first match counts. */
typedef struct {
  OptionRole role;
  const char *names;
} OptionGroup;

static const OptionGroup compiler_options[] = {
    {OPTION_PLAIN,
     "-D_ -U_ -I_ -B_ -F_ -A_ -include_ -include-pch_ -imacros_ -isystem_ -isystem-after_ "
     "-iquote_ -idirafter_ -iprefix_ -iwithprefix_ -iwithprefixbefore_ -iwithsysroot_ -isysroot_ "
     "-imultilib_ -ivfsoverlay_ -cxx-isystem_ -stdlib++-isystem_ --include_ --include-directory_ "
     "--define-macro_ --undefine-macro_ --sysroot_ --config_ --param_ --std_ -target_ -arch_ "
     "-resource-dir_ -specs_ -wrapper_ -mllvm_ -mmlir_ -mthread-model_ -meabi_ -Xclang_ -Xflang_ "
     "-Xassembler_ -Xpreprocessor_ -Xanalyzer_ -Xarch_host_ -Xarch_device_ -Xopenmp-target_ "
     "-Xcuda-ptxas_ -fintrinsic-modules-path_ -fdebug-compilation-dir_ -object* -openmp* -undef"},
    {OPTION_SIDE_FILE,
     "-MD -MMD -MP -MG -MV -MF+ -MT+ -MQ+ -MJ+ --write-dependencies --write-user-dependencies "
     "-Wp,-MD,* -Wp,-MMD,* -save-temps* --save-temps* -save-stats* -ftime-trace* -fstack-usage "
     "-serialize-diagnostics_ --serialize-diagnostics_ -fsave-optimization-record* "
     "-foptimization-record-* -fproc-stat-report* -fmodule-output* -fdeps-* -fdump-* -aux-info_ "
     "-dumpdir_ -dumpbase_ -dumpbase-ext_ -gen-cdb-fragment-path_"},
    {OPTION_OUTPUT, "-o+ --output_ --output=*"},
    {OPTION_LANGUAGE, "-x+ --language_ --language=*"},
    {OPTION_COMPILE, "-c -S --compile --assemble"},
    {OPTION_NO_CODE, "-E -M -MM -### -fsyntax-only --preprocess --precompile --analyze -emit-ast "
                     "--version --help* -help -print-* --print-* -dump*"},
    {OPTION_SHARED, "-shared --shared"},
    {OPTION_RELOCATABLE, "-r"},
    {OPTION_LIBRARY, "-l+"},
    {OPTION_LIBRARY_PATH, "-L+ --library-directory_ --library-directory=*"},
    {OPTION_MODULE_PATH, "-J+ -module-dir+"},
    {OPTION_LINKER_LIST, "-Wl,*"},
    {OPTION_LINKER_WORD, "-Xlinker_ --for-linker_ --for-linker=*"},
    {OPTION_LINK, "-static --static -static-* -shared-lib* -pie -no-pie -nopie -rdynamic -s "
                  "-nostdlib -nostdlib++ -nodefaultlibs -nostartfiles -nolibc -fuse-ld=* "
                  "--ld-path=* -rtlib=* --rtlib=* -unwindlib=* --unwindlib=* -rpath_ -T+ -u_ -z_ "
                  "-e_ -frtlib-add-rpath"},
    {OPTION_PLAIN, NULL},
};

static const OptionGroup linker_options[] = {
    {OPTION_SIDE_FILE, "-Map_ --Map_ -Map=* --Map=* --dependency-file_ --dependency-file=* "
                       "--out-implib_ --out-implib=* --reproduce=* --save-temps* --why-extract=* "
                       "--thinlto-cache-* -plugin-opt=cache-* -plugin-opt=save-temps"},
    {OPTION_LIBRARY_PATH, "-L+ --library-path_ --library-path=*"},
    {OPTION_LIBRARY, "-l+ --library_ --library=*"},
    {OPTION_SHARED, "-shared --shared -Bshareable"},
    {OPTION_RELOCATABLE, "-r --relocatable"},
    /* Their values may look like inputs. */
    {OPTION_LINK, "-soname_ --soname_ -h_ -rpath_ --rpath_ -rpath-link_ --rpath-link_ -R_ -T_ "
                  "--script_ --version-script_ -version-script_ --dynamic-list_ --exclude-libs_ "
                  "--just-symbols_ -plugin_ --plugin_ -dynamic-linker_ --dynamic-linker_ -z_ -u_ "
                  "-e_ -m_ -b_ -F_ -f_ --wrap_ --defsym_ -mllvm_ -plugin-opt_"},
    {OPTION_LINK, NULL},
};

static bool match(const char *name, size_t length, char *const *words, Option *option) {
  char form = name[length - 1];
  length -= strchr("_*+", form) && !g_str_has_prefix(name + length - 2, "++") ? 1 : 0;
  if (strncmp(words[0], name, length) != 0)
    return false;
  const char *rest = words[0] + length;
  form = name[length];
  if (form == '*' || (form == '+' && *rest)) {
    option->value = rest;
    return true;
  }
  if (!*rest && (form == '_' || form == '+')) {
    option->value = words[1];
    option->words = words[1] ? 2 : 0;
  }
  return !*rest;
}

static Option look_up(const OptionGroup *group, char *const *words) {
  for (;; group++) {
    Option option = {.role = group->role, .words = 1};
    if (!group->names)
      return option;
    for (const char *name = group->names; *name; name += strspn(name, " ")) {
      size_t length = strcspn(name, " ");
      if (match(name, length, words, &option))
        return option;
      name += length;
    }
  }
}

Option option_of_compiler(char *const *words) {
  return look_up(compiler_options, words);
}

Option option_of_linker(char *const *words) {
  return look_up(linker_options, words);
}
