/* What a run is allowed, going by the runs before it. Safe to use from several threads. */
#pragma once

#include "runs/protocol.h"
#include "support/base.h"

typedef struct {
  GMutex mutex;
  guint64 output_bytes;   /* as the user set it */
  guint64 largest_result; /* 0 until a run has come to an end */
  double longest_useful_sleep;
  bool met_daemon;
} Limits;

/* `limits` must be zeroed. */
bool limits_init(Limits *limits, GError **error);
void limits_clear(Limits *limits);

/* From a run that came to an end. */
void limits_learn(Limits *limits, guint64 result_bytes, Sleep sleep);

/* For a run that writes below `folder`. */
guint64 limits_output_bytes(Limits *limits, const char *folder);
/* Seconds that the processes which outlive the command may sleep. */
double limits_patience(Limits *limits);
