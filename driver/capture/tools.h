/* Recognizes tools by their names. It needs only libc, since the shim uses it too. */
#pragma once

#include <stdbool.h>

/* Such as cc, clang++-22 or aarch64-linux-gnu-gfortran-12, in any folder. */
bool tool_is_compiler(const char *path);
/* A program such as ccache, which stands before a compiler and may run it elsewhere or never. */
bool tool_is_launcher(const char *path);
