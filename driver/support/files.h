/* Files and their digests. */
#pragma once

#include "support/base.h"

/* Digests are so many hex digits of SHA-256. */
enum { DIGEST_DIGITS = 32 };
bool is_digest(const char *text);
char *digest_of_texts(char *const *texts);
char *digest_of_bytes(GBytes *bytes);
char *digest_of_file(const char *path, GError **error);
/* Whether both can be read and hold the same bytes. */
bool files_equal(const char *path, const char *other);
/* Size and times of a regular file: they change when it does. NULL for anything else. */
char *file_stamp(const char *path);

/* Whether `path` is `folder` or below it. Both are absolute and normalized. */
bool path_is_within(const char *path, const char *folder);
/* The same, but being in the root folder, which holds everything, does not count. */
bool path_is_near(const char *path, const char *folder);
/* The way from `folder` to `path`, both absolute and normalized. Empty if they are the same. */
char *path_relative_to(const char *path, const char *folder);

/* Sorted. A folder that cannot be read is empty. */
GStrv folder_names(const char *folder);

bool make_directory(const char *path, GError **error);
/* Follows no links. A path that does not exist is no error. */
bool remove_tree(const char *path, GError **error);

/* Writes replace the file at once or not at all. */
bool write_text(const char *path, const char *text, GError **error);
bool write_bytes(const char *path, GBytes *bytes, GError **error);
bool write_json(const char *path, const json_t *value, GError **error);
json_t *read_json(const char *path, GError **error);
