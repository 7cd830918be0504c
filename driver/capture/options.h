/* The few options that a replay has to take out or rewrite. All others pass as they are. */
#pragma once

#include "capture/compiler.h"

typedef enum {
  OPTION_PLAIN,        /* stays */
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
  const char *value; /* the next word if it takes that, or else what follows its name */
  unsigned words;    /* how many it takes up, as the tool itself says; 0 if its value is missing */
} Option;

/* Read the option that starts at words[0]. */
Option option_of_compiler(const Compiler *compiler, char *const *words);
Option option_of_linker(char *const *words);
