/* Instrumented assembly as a static ELF file, and what its symbols and debug information say. */
#pragma once

#include "capture/build.h"
#include "execute/instrument.h"
#include "execute/types.h"
#include "variants/store.h"

typedef struct Image Image;

/* Assembles and links `instrumented`, unless the store has it under `key`, and gives its tables
 * their final addresses. An ERROR_TOOL means that the code does not lend itself to this. */
Image *image_make(Store *store, const Unit *unit, const char *key, Instrumented *instrumented,
                  GError **error);
void image_free(Image *image);

const char *image_path(const Image *image);
/* 0 if there is no such symbol. */
guint64 image_address(const Image *image, const char *symbol);

/* A function or variable of the source. */
typedef struct {
  Dwarf_Die die;
  char *name; /* with its namespaces and classes */
} Described;

/* The one that starts at `address`, or NULL. libdw is not safe for several threads. */
const Described *image_describe(const Image *image, guint64 address);
