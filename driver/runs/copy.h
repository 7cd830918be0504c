/* A private copy of the root, for commands that cannot be traced. One run uses it at a time. */
#pragma once

#include "runs/run.h"

typedef struct Copy Copy;

/* Lists the root, and refuses one that is too large. `reason` says why a copy is needed. */
Copy *copy_new(const RunSetup *setup, const char *folder, const char *reason, GError **error);
void copy_free(Copy *copy);

/* Where the copy has what is really at the absolute `path`. */
char *copy_path(const Copy *copy, const char *path);
/* The same for a product, which must never be reached through a link to a real folder. */
char *copy_product_path(const Copy *copy, const char *product);
/* `text` with the absolute paths of the root and of the products turned into the copy's. */
char *copy_translate(const Copy *copy, const char *text, GHashTable *replacements);

/* Makes the copy what the root is, and starts watching the user's own products. */
bool copy_prepare(Copy *copy, GHashTable *replacements, GError **error);
/* Moves what the run wrote to `result`/files. Fails if it used one of the user's own products. */
bool copy_take_files(Copy *copy, GHashTable *variants, const char *result, GError **error);
/* Throws away what a failed run left. */
void copy_discard(Copy *copy);
