/* A build as BMOA replays it: what is compiled, and how the objects become programs. */
#pragma once

#include "capture/compiler.h"

typedef enum { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_FORTRAN } Language;

/* One source file compiled once. Assembly and ready-made objects are no units: they stay plain
 * arguments of their products. */
typedef struct {
  const Compiler *compiler;
  char *directory;
  char *source; /* as the command spelled it, so that __FILE__ stays the same */
  Language language;
  /* Final flags, response files expanded. They hold no source, -c, -o, -l, -L, -Wl, or flag
   * that writes a file beside the object (-MD, -save-temps, -J...), so that
   * `compiler FLAGS -c source -o X` in `directory` writes only to X's folder. */
  GStrv flags;
  char *object;       /* absolute path of the object that the build left, or NULL if it left none */
  bool is_remembered; /* an earlier build compiled it, and its headers may have changed since */
} Unit;

/* Its source's absolute path, interned. */
const char *unit_path(const Unit *unit);

typedef enum { PRODUCT_ARCHIVE, PRODUCT_SHARED, PRODUCT_EXECUTABLE } ProductKind;
typedef struct Product Product;

/* Exactly one field is set. -lfoo that finds one of the build's own libraries is a `product`. */
typedef struct {
  char *text;
  const Unit *unit;
  const Product *product;
} Argument;

struct Product {
  ProductKind kind;
  char *path; /* absolute, where the build put it */
  char *directory;
  const Compiler *linker; /* the compiler that links it; NULL for an archive */
  char *archiver;         /* `archiver rcs X ARGUMENTS` makes an archive; NULL otherwise */
  GArray *arguments;      /* of Argument: without -o, or flags that write other files */
  char *unchecked; /* why it may keep code with the candidate's flags in a variant; or NULL */
};

/* Without tool and arguments. */
Product *product_new(ProductKind kind, const char *path, const char *directory);
/* Its arguments, without the build's objects and libraries. */
GStrv product_flags(const Product *product);
/* `dropped` has an element for each of those. */
void product_drop_flags(Product *product, const bool *dropped);
/* `texts` may be NULL. */
void product_add_texts(Product *product, char *const *texts);
void product_free(Product *product);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Product, product_free)

/* One start, by the build itself, of a program that it has linked or that opens such a library. */
typedef struct {
  const Product *program;
  char *command; /* a shell command that repeats it; its stdout is that of the program if the build
                    kept that */
  char *output;  /* the file that took its stdout, or NULL */
} Generator;

typedef struct {
  char *root;            /* the folder that the build command ran in */
  GPtrArray *units;      /* of Unit, in an order that does not depend on the build's scheduling */
  GPtrArray *products;   /* of Product, each after those that it uses */
  GPtrArray *generators; /* of Generator */
  GHashTable
      *refusals;   /* the path of a program or library that cannot be replayed -> why (GError) */
  char *unchecked; /* why what it generated may hold the candidate's results unseen; or NULL */
} Build;

Build *build_new(const char *root);
/* Appends a unit without flags. */
Unit *build_add_unit(Build *build, const Compiler *compiler, const char *directory,
                     const char *source, Language language);
void build_free(Build *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Build, build_free)

/* For a generator that cannot be built again. Also prints a note. */
void build_note_unchecked(Build *build, const char *why);

/* Borrows the set `products`, those that they use, and their units. It has no generators. */
Build *build_part(const Build *build, GHashTable *products);
/* Its own copies of the units and the products, in the same order. */
Build *build_copy(const Build *build);
/* Its units will be compiled anew, whatever objects the build has left. */
void build_forget_objects(Build *build);
/* Appends a product that is linked like `original`, and lies at `path`. */
const Product *build_add_copy(Build *build, const Product *original, const char *path);
/* The unit of `build` that compiles the same file as the unit `index` of `other`, or else a file of
 * the same name; or NULL. */
const Unit *build_counterpart(const Build *build, const Build *other, guint index);
guint build_count_programs(const Build *build);
/* The build's one program, not counting generators if there is another. NULL if there are more. */
const Product *build_only_program(const Build *build);

/* Reads one compiler call without running it. `linker -o X` is a product if it links. */
Build *build_from_compiler_call(char *const *argv, const char *directory, GError **error);

/* The build that `argv` makes in the current folder. One compiler call is only read. Any other
 * command is run and watched, and what it did is merged with what `state_directory` remembers of
 * earlier calls, so that an incremental build yields the whole. Configure probes are left out. */
Build *build_capture(char *const *argv, const char *state_directory, GError **error);
/* The same without a note on programs that it did not build, as another command has. */
Build *build_capture_one_of_two(char *const *argv, const char *state_directory, GError **error);
