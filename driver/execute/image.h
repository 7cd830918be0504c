/* Instrumented assembly as a static ELF file, and what its symbols and debug information say. */
#pragma once

#include "capture/build.h"
#include "execute/layout.h"
#include "execute/types.h"
#include "variants/store.h"

typedef struct Image Image;

/* Turns the piece's text into its object, unless the store has that. Here and below, an ERROR_TOOL
 * means that the code does not lend itself to this. */
bool image_assemble(Store *store, const Unit *unit, Instrumented *piece, GError **error);
/* `definers` is as for layout_script. With it, the image has no debug information. */
Image *image_link(Store *store, const char *processor, const GPtrArray *pieces,
                  GHashTable *definers, GError **error);
void image_free(Image *image);

const char *image_path(const Image *image);
const Layout *image_layout(const Image *image);
/* The address of a piece's function, by the index of its Block. */
guint64 image_entry(const Image *image, const Instrumented *piece, guint block);

/* A function or variable of the source. */
typedef struct {
  Dwarf_Die die;
  char *name; /* with its namespaces and classes */
} Described;

/* The one that starts at `address`, or NULL. libdw is not safe for several threads. */
const Described *image_describe(const Image *image, guint64 address);
