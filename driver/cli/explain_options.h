/* The command line of `bmoa explain`. */
#pragma once

#include "explain/explain.h"

typedef struct {
  ExplainOptions analysis;
  char *run, *out, *launcher, *input;
  gboolean json, only_degradation, bisect;
  char **build; /* the build command; it points into argv */
} ExplainRequest;

bool explain_request_parse(ExplainRequest *request, int argc, char **argv, GError **error);
void explain_request_clear(ExplainRequest *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ExplainRequest, explain_request_clear)
