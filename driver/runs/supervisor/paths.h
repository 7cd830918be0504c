/* Paths and files, without GLib. Whatever cannot be done ends the task with an error. */
#pragma once

#include "runs/supervisor/report.h"

#include <sys/stat.h>
#include <sys/types.h>

/* For nftw. */
enum { OPEN_FOLDERS = 8 };

/* These return `path`. */
char *path_set(Path path, const char *text);
char *path_join(Path path, const char *folder, const char *name);

/* What follows `folder` in `path` ("" or "/..."), or NULL if `path` is not at or below it. */
const char *path_below(const char *path, const char *folder);
bool read_link(const char *link, Path target);
/* Of two times of files. */
double seconds_between(struct timespec earlier, struct timespec later);

void make_parents(const char *path);
/* Removes as much as it can. */
void remove_all(const char *path);
/* Makes a pipe or a socket if `mode` says so, or else an empty file. Returns as mknod does. */
int make_node(const char *path, mode_t mode);
/* Creates `to` like `from`, which has `status` and is no folder. */
void copy_entry(const char *from, const char *to, const struct stat *status, bool with_contents);

/* Of a process or thread, as in its stat file in /proc. False if it is gone. */
bool read_process_state(pid_t process, char *state, pid_t *parent);
