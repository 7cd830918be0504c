/* What a compile looked at, to tell later whether it would find the same again: the files that it
 * read, those that it sought in vain, and its variables. The compiler's own calls to the C library
 * say so, whichever compiler it is. */
#pragma once

#include "variants/store.h"

/* Runs a compiler as run_tool does, with its temporary files in `folder`, which is in the store.
 * Returns the name of the record of its inputs. Equal inputs share a record. */
char *inputs_of_compile(Store *store, char *const *command, const char *directory,
                        const char *folder, GError **error);

/* The same for any way to start `program`. `run` must do so in `environment`. */
typedef bool (*WatchedRun)(char **environment, void *data, GError **error);
char *inputs_of_run(Store *store, const char *program, const char *folder, WatchedRun run,
                    void *data, GError **error);

/* A file that the compile has read and that was changed after `time`, or NULL. */
char *inputs_changed_after(Store *store, const char *record, gint64 time);

/* Asks once while the store is open. A record that is missing or damaged counts as changed. */
bool inputs_unchanged(Store *store, const char *record);
