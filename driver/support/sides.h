/* The two things that are compared. */
#pragma once

typedef enum { BASELINE, CANDIDATE, SIDE_COUNT } SideIndex;

static const char *const side_names[SIDE_COUNT] = {"baseline", "candidate"};
