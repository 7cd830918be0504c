/* Compiles a unit, unless the store has the result. Safe to call from several threads. */
#pragma once

#include "capture/build.h"
#include "variants/store.h"

/* In a flag, stands for the folder that receives the object. */
#define OBJECT_FOLDER "@OBJECT_FOLDER@"

/* Among the flags, this keeps the compiler's warnings on, so that the unit's -Werror counts as it
 * does in the user's build. Without it they are off. */
#define WITH_WARNINGS "@WITH_WARNINGS@"

/* The store owns objects. */
typedef struct {
  char *path;
  char *folder;    /* holds the files that flags named with OBJECT_FOLDER */
  char *digest;    /* of the content */
  char *directory; /* where the command ran */
  GStrv command;
} Object;

/* Compiles the unit's source with `flags` after its own. */
const Object *compile_source(Store *store, const Unit *unit, char *const *flags, GError **error);

/* Finishes `bitcode`, a file in the store that the front end made of the unit. */
const Object *compile_bitcode(Store *store, const Unit *unit, const char *bitcode,
                              char *const *flags, GError **error);

/* One object with the code of two of the unit's. */
const Object *compile_join(Store *store, const Unit *unit, const Object *first,
                           const Object *second, GError **error);

/* The object that the user's build left, or a plain compile if it left none. */
const Object *compile_as_built(Store *store, const Unit *unit, GError **error);

/* After compile_source without flags: a file that it read and that changed after `time`, or NULL.
 */
char *compile_input_changed_after(Store *store, const Unit *unit, gint64 time);

/* A text that tells this machine's processor from others. */
const char *compile_processor_traits(Store *store);

/* The JSON file `name` beside an object. The store owns it. */
json_t *object_json(Store *store, const Object *object, const char *name, GError **error);

/* {"directory", "command", "object": the digest} */
json_t *object_to_json(const Object *object);

/* Whether its machine code is made only by the link. */
bool object_is_for_lto(const Object *object);
