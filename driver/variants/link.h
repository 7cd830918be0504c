/* Links a build's products from chosen objects, with observation. */
#pragma once

#include "support/mechanisms.h"
#include "variants/compile.h"

/* What to change in each link of a program or shared library. */
typedef struct {
  char *const *flags; /* they follow the product's own; or NULL */
  BmoaMechanisms off; /* those that cannot act in a link are ignored */
} LinkEdit;

/* The products of one variant. */
typedef struct {
  GHashTable *replacements; /* a product's real path -> the variant's file */
  char *digest;             /* equal for variants whose programs and libraries are equal */
  json_t *commands;         /* each {"directory", "command"} */
} Linked;

/* `objects` has one object for each of the build's units. `salt` stands for whatever else a link
 * reads, such as system libraries: only results made with the same salt are reused. */
Linked *link_products(Store *store, const Build *build, const Object *const *objects,
                      const LinkEdit *edit, const char *salt, GError **error);
Linked *linked_copy(const Linked *linked);
void linked_free(Linked *linked);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Linked, linked_free)
