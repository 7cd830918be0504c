/* Answers that are worked out once, so that a check of unchanged files reads no assembly. */
#pragma once

#include "variants/store.h"

typedef json_t *(*JsonMaker)(void *data, GError **error);

/* What `make` returned for `key` with this bmoa on this machine. The caller owns the result. */
json_t *cached_json(Store *store, const char *kind, const char *key, JsonMaker make, void *data,
                    GError **error);
