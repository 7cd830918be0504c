/* Recognizes a compiler's code in files that other tools have made of it. Stripping, renaming and
 * linking change an object's symbols and the places that it relocates, but leave the rest alone. */
#pragma once

#include "support/base.h"

typedef struct {
  bool has_code;
  bool is_signed;  /* it has a .comment section, as what compilers make */
  GArray *samples; /* of CodeSample: for each section of code, its longest stretch, if that is
                      telling */
} ObjectCode;

enum { SAMPLE_SIZE = 32 };
typedef struct {
  char bytes[SAMPLE_SIZE];
} CodeSample;

/* Whatever is no 64-bit ELF object, such as bitcode or assembly, has code and no samples. */
ObjectCode object_code(GBytes *content);
void object_code_clear(ObjectCode *code);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ObjectCode, object_code_clear)

/* A map from copies of samples to the caller's values. */
GHashTable *samples_new(void);
void samples_add(GHashTable *samples, const CodeSample *sample, const void *value);
/* The value of a sample that `content` holds, or NULL. */
const void *samples_find(GHashTable *samples, GBytes *content);
