/* Paths and files, without GLib. Whatever cannot be done ends the task with an error. */
#pragma once

#include "runs/supervisor/task.h"

/* These return `path`. */
char *path_set(Path path, const char *text);
char *path_join(Path path, const char *folder, const char *name);

/* What follows `folder` in `path` ("" or "/..."), or NULL if `path` is not at or below it. */
const char *path_below(const char *path, const char *folder);
bool read_link(const char *link, Path target);
bool exists(const char *path);

void make_parents(const char *path);
void remove_all(const char *path);
/* Creates `to` with the mode and times of `from`, and its contents too unless `empty`. */
void copy_file(const char *from, const char *to, bool empty);
