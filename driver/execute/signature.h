/* The shape of a function's inputs and results, from the types of its parameters. It holds nothing
 * that depends on the compiler. */
#pragma once

#include "execute/types.h"

typedef struct {
  GArray *regions, *fields, *moves; /* of CallRegion, CallField and CallMove */
  GPtrArray *region_names, *field_names;
  unsigned vector_bytes;
  char *gap; /* what it reaches that inputs leave out; or NULL */
} Signature;

/* A variable that the function may read or write. */
typedef struct {
  const char *name;
  uint32_t table, size;
  bool has_die;
  Dwarf_Die die;
} Variable;

/* Fails, with the reason in words that follow "it", for a function that cannot be called. */
Signature *signature_of(Dwarf_Die function, const GArray *variables, bool is_aarch64,
                        GError **error);
void signature_free(Signature *signature);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Signature, signature_free)

/* Equal digests mean equal inputs. */
guint32 signature_digest(const Signature *signature);
/* Whether one's arguments and result are fit for the other. */
bool signatures_agree(const Signature *left, const Signature *right);

typedef struct {
  unsigned region;
  gint64 offset;
  guint64 bits;
} Value;

/* Such as "dst[3]". With `as_list`, without the index that tells the values of an array apart. */
char *signature_place_name(const Signature *signature, Value value, bool as_list);
/* With `with_bits`, a real is followed by its bits. Without, a valid pointer has no text. */
char *signature_value_text(const Signature *signature, Value value, bool with_bits);
