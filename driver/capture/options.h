/* What the options of clang, flang and gcc, and those that they hand to the linker, are for. */
#pragma once

#include "support/base.h"

typedef enum {
  OPTION_PLAIN,        /* for compiling and linking alike */
  OPTION_LINK,         /* only for linking */
  OPTION_SIDE_FILE,    /* asks for a file beside the output */
  OPTION_OUTPUT,       /* -o */
  OPTION_LANGUAGE,     /* -x */
  OPTION_COMPILE,      /* stops before the link */
  OPTION_NO_CODE,      /* stops before there is code */
  OPTION_SHARED,       /* links a shared library */
  OPTION_RELOCATABLE,  /* links objects into one object */
  OPTION_LIBRARY,      /* -l */
  OPTION_LIBRARY_PATH, /* -L */
  OPTION_MODULE_PATH,  /* where Fortran modules are written and searched */
  OPTION_LINKER_LIST,  /* -Wl, */
  OPTION_LINKER_WORD,  /* -Xlinker */
} OptionRole;

typedef struct {
  OptionRole role;
  const char *value; /* NULL if it has none */
  unsigned words;    /* how many it takes up; 0 if its value is missing */
} Option;

/* Read the option that starts at words[0]. One that is not in the table is a word by itself. */
Option option_of_compiler(char *const *words);
Option option_of_linker(char *const *words);
