/* Whether an option takes the next word as its value. Only the tool can tell, so it is asked, once
 * in a process for each option. Safe to call from several threads. */
#pragma once

#include "capture/compiler.h"

/* For words[0]. One question covers the rest of `words` too. */
bool compiler_option_takes_word(const Compiler *compiler, char *const *words);
bool linker_option_takes_word(const char *option);
