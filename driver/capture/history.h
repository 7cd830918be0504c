/* What watched builds have made, remembered from one call of BMOA to the next.
 *
 * A file is recognized by its content, so it may be moved, copied, archived or overwritten between
 * the step that makes it and the step that uses it. */
#pragma once

#include "capture/build.h"

typedef enum {
  STEP_UNIT,
  STEP_RELOCATABLE, /* objects linked into one with -r */
  STEP_ARCHIVE,
  STEP_SHARED,
  STEP_EXECUTABLE,
  STEP_ASSEMBLED,  /* an object that was made from no C, C++ or Fortran */
  STEP_HEADER,     /* a precompiled header; its source is absolute */
  STEP_READY_MADE, /* a file that the build never makes, or makes with an unknown tool */
  STEP_LEFTOVER,   /* a file that the build may have made while nobody watched */
  STEP_ALTERED,    /* compiled code that a tool which we cannot replay has rewritten */
  STEP_START,      /* the build started one of its programs; see generators.c */
  STEP_DOUBT,      /* a file may hold compiled code that no variant replaces; see doubts.c */
} StepKind;

/* The first character of each argument of an archive or a link says what follows. */
enum {
  ARGUMENT_TEXT = 't',
  ARGUMENT_STEP = 's',  /* the id of the step whose output stands here */
  ARGUMENT_ORIGIN = 'o' /* the id of a step that says where a text's file comes from */
};

/* Texts that do not apply are empty. */
typedef struct {
  const char *id; /* a digest of the rest */
  StepKind kind;
  const char *output; /* absolute; ARCHIVE(MEMBER) for a member of unknown origin */
  const char *digest; /* of the output */
  const char *compiler;
  const char *directory;
  const char *settings; /* the variables that the build command was given */
  const char *source; /* of a unit as it was spelled; for a leftover, the product that needed it */
  const char *source_digest;
  Language language;
  const char *const *words; /* a unit's flags, or arguments */
  bool fresh;               /* seen by this process */
} Step;

typedef struct History History;

History *history_open(const char *directory, GError **error);
void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

/* Stores a copy of `step`, in which NULL texts are empty, on disk at once. */
const Step *history_add(History *history, const Step *step, GError **error);
/* Of Step, oldest first. */
const GPtrArray *history_steps(const History *history);
const Step *history_step(const History *history, const char *id);
/* The step that made a file with this content. Among several, the latest of those whose output is
 * most like `path`. */
const Step *history_maker(const History *history, const char *digest, const char *path);
/* Sets `step` to the one whose output is the program or shared library at `path`, or to NULL. If
 * the file was moved, copied or installed there, or stripped since this process saw its link, adds
 * one. */
bool history_program_at(History *history, const char *path, const Step **step, GError **error);
/* The last step that wrote `path`, or NULL. */
const Step *history_latest(const History *history, const char *path);

/* The digest of a file, read once for each state of it. NULL if it cannot be read. */
const char *history_digest(History *history, const char *path);
/* Reads it in any case: timestamps may be too coarse to show that it was just rewritten. */
const char *history_renew_digest(History *history, const char *path);
/* Whether the file at `path` has this digest. */
bool history_holds(History *history, const char *path, const char *digest);

/* The name of the copies of objects. */
#define READY_OBJECT_NAME "ready-made.o"

/* Where the copy is of a file that the build may remove before we replay it. */
char *history_copy_path(const History *history, const char *digest, const char *path);
bool history_keep_copy(const History *history, const char *digest, const char *path,
                       GBytes *content, GError **error);

/* Whether the unit's source is as it was compiled: in its place, or there or as a copy. */
bool history_source_is_intact(History *history, const Step *unit);
bool history_has_source(History *history, const Step *unit);

/* Forgets all but the set `steps`, and the copies whose digests are not in the set `copies`. */
bool history_prune(History *history, GHashTable *steps, GHashTable *copies, GError **error);

bool step_is_program(const Step *step);
/* The step's output, or the archive around it. */
char *step_file(const Step *step);
