/* Follows a process that is no compiler, as it may generate files with code of the build. */
#pragma once

/* `path` is the file that the kernel has started, in PATH_MAX bytes. */
void mapped_code_watch(const char *path, char **argv);
