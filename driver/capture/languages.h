/* Asks a compiler what it would make of an input file. */
#pragma once

#include "capture/call.h"

/* Fills the role, language and `is_header` of `input` from its name and its forced language. */
void language_of_input(const Compiler *compiler, const char *directory, Word *input);
