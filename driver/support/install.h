/* Finds BMOA's own files, relative to the running driver. */
#pragma once

#include "support/base.h"

/* `relative` is below the prefix that holds bin/, lib/, include/ and share/. */
char *install_path(const char *relative);
/* The versions of LLVM that it has a plugin for, rising. */
GStrv install_plugin_majors(void);
/* Fails, naming the majors that it has, if this installation has no plugin for `llvm_major`. */
char *install_plugin(int llvm_major, GError **error);
/* The folder with the programs of the LLVM that this plugin was built for, or NULL. */
char *install_llvm_tools(const char *plugin);
/* A file of the runtime for `processor`, such as "x86_64". */
char *install_runtime(const char *processor, const char *name, GError **error);
/* Appends what links a program with libNAME of that runtime, as a shared library or under -static.
 */
bool install_add_runtime_library(const char *processor, const char *name, GStrvBuilder *flags,
                                 GError **error);
