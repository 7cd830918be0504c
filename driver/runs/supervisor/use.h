/* One path or descriptor among the arguments of a system call. */
#pragma once

#include "runs/supervisor/resolve.h"
#include "runs/supervisor/tracee.h"

enum { NONE = -1 };

typedef struct {
  Call *call;
  int folder, path, flags_at; /* positions among the arguments, or NONE */
  int flags;
  Path given; /* the path as the program wrote it */
  Entry entry;
} Use;

/* Each of these is false if there is no more to do: the call has its answer, or can only fail. */

/* Fills `given`. */
bool use_read_path(Use *use);
/* Fills `entry` from `given`. */
bool use_locate(Use *use, Follow follow);
/* Both. */
bool use_resolve(Use *use, Follow follow);

/* After use_read_path: whether the call means the open file `folder` itself. */
bool use_means_descriptor(const Use *use);
/* The link in /proc to that file, or to the working folder. Returns `link`. */
char *use_descriptor_link(const Use *use, Path link);

/* Whether the entry is one of the user's, or could become one. */
bool use_is_users(const Use *use);
bool use_is_users_of_type(const Use *use, mode_t type);

/* Makes the entry private, or answers the call. The user must be allowed to write to the entry
 * (`in_place`) or else to its folder. */
void use_claim(Use *use, bool in_place, bool with_contents);

/* Points the call at the entry, if the path would lead the kernel elsewhere. */
void use_proceed(Use *use);
