/* A compiler tells how many words an option takes (arity.c), what an input is (languages.c), and
 * what a variable makes of the command (words.c). It cannot be asked what these tables hold: which
 * words a replay must take out or rewrite. A dry run shows only the jobs of the whole command, in
 * options of inner tools that would need a longer table, and does not say which files are written.
 *
 * No option that bears on arithmetic is here, and one that is missing stays in the command. */
#include "capture/options.h"

#include "capture/arity.h"

/* A name that ends in * may be followed by anything. The first match counts. */
typedef struct {
  OptionRole role;
  const char *names;
} Meaning;

static const Meaning compiler_meanings[] = {
    {OPTION_PLAIN, "-object* -openmp*"},
    {OPTION_NO_CODE, "-E -M -MM -### -fsyntax-only --preprocess --precompile --analyze -emit-ast "
                     "--version --help* -print-* --print-*"},
    {OPTION_SIDE_FILE,
     "-M* --write-* -Wp,-MD,* -Wp,-MMD,* -save-* --save-* -ftime-trace* -fstack-usage -dump* "
     "-serialize-* --serialize-* -fsave-optimization-record* -foptimization-record-* -fopt-info* "
     "-fproc-stat-report* -fmodule-output* -fdeps-* -fdump-* -aux-info* -gen-cdb-* -Wa,-a*"},
    {OPTION_OUTPUT, "-o* --output --output=*"},
    {OPTION_LANGUAGE, "-x* --language --language=*"},
    {OPTION_COMPILE, "-c -S --compile --assemble"},
    {OPTION_SHARED, "-shared --shared"},
    {OPTION_RELOCATABLE, "-r"},
    {OPTION_LIBRARY, "-l*"},
    {OPTION_LIBRARY_PATH, "-L* --library-directory --library-directory=*"},
    {OPTION_MODULE_PATH, "-J* -module-dir*"},
    {OPTION_LINKER_LIST, "-Wl,*"},
    {OPTION_LINKER_WORD, "-Xlinker --for-linker --for-linker=*"},
    {OPTION_PLAIN, NULL},
};

static const Meaning linker_meanings[] = {
    {OPTION_SIDE_FILE, "-Map* --Map* --dependency-file* --out-implib* --reproduce=* --save-temps* "
                       "--why-extract=* --thinlto-cache-* -plugin-opt=cache-* "
                       "-plugin-opt=save-temps"},
    {OPTION_LIBRARY_PATH, "-L* --library-path --library-path=*"},
    {OPTION_LIBRARY, "-l* --library --library=*"},
    {OPTION_SHARED, "-shared --shared -Bshareable"},
    {OPTION_RELOCATABLE, "-r --relocatable"},
    {OPTION_PLAIN, NULL},
};

static Option meaning_of(const Meaning *meaning, const char *word) {
  for (; meaning->names; meaning++) {
    for (const char *name = meaning->names; *name; name += strspn(name, " ")) {
      size_t length = strcspn(name, "* ");
      if (strncmp(word, name, length) == 0 && (name[length] == '*' || !word[length]))
        return (Option){meaning->role, word + length, 1};
      name += strcspn(name, " ");
    }
  }
  return (Option){OPTION_PLAIN, "", 1};
}

static Option with_next_word(Option option, char *const *words) {
  return (Option){option.role, words[1], words[1] ? 2 : 0};
}

/* A name from the table with more joined to it has its value there. */
static bool is_complete(Option option) {
  return *option.value && option.role != OPTION_PLAIN && option.role != OPTION_SIDE_FILE;
}

Option option_of_compiler(const Compiler *compiler, char *const *words) {
  Option option = meaning_of(compiler_meanings, *words);
  return !is_complete(option) && compiler_option_takes_word(compiler, words)
             ? with_next_word(option, words)
             : option;
}

Option option_of_linker(char *const *words) {
  Option option = meaning_of(linker_meanings, *words);
  return **words == '-' && words[1] && !is_complete(option) && linker_option_takes_word(*words)
             ? with_next_word(option, words)
             : option;
}
