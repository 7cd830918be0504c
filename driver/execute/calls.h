/* Has bmoa-call run functions of a program, and reads its answers. */
#pragma once

#include "execute/outcome.h"
#include "execute/program.h"

typedef struct {
  guint32 flag, size;
  guint64 bits;
} Intermediate;

/* A value that one of two parities has, and the other lacks. */
typedef struct {
  guint32 number;
  Value value;
} Recovered;

/* With a signature and numbers, this determines inputs. */
typedef struct {
  bool is_finite, is_plain;
  GArray *reals, *integers; /* of double and gint64 */
} Recipe;

typedef struct {
  CallTask task;
  const Routine *routine;
  const Signature *signature;
  Recipe recipe;
  GArray *numbers; /* of guint32; owned */

  GArray *outcomes; /* of Outcome */
  GArray *flags;    /* of guint32, sorted: those that were set */
  /* For TASK_DESCRIBE: */
  GArray *inputs, *values; /* of Value */
  GArray *intermediates;   /* of Intermediate */
  unsigned copy, original; /* regions that are the same memory, or 0 */
  GArray
      *parity; /* of CallCell: what TASK_REPEAT finds, or the difference that TASK_RECOVER takes */
  GArray *recovered; /* of Recovered */
  Value peeked;      /* the place of TASK_PEEK, whose value comes in `inputs` */
} Call;

/* Of Call. */
GArray *calls_new(void);
/* The result is good until the next one is added. */
Call *calls_add(GArray *calls, CallTask task, const Routine *routine, const Signature *signature,
                Recipe recipe);
static inline Call *calls_at(const GArray *calls, guint index) {
  return &g_array_index(calls, Call, index);
}
/* An array of one call like `model`, as yet without numbers. */
GArray *calls_like(const Call *model, CallTask task);
/* All are of one program. */
bool calls_run(GArray *calls, GError **error);

/* Why this machine cannot run code for `processor`, in words that follow "it"; or NULL. */
char *calls_refusal(const char *processor);
/* Changes with what results depend on besides the code: processor, math library and bmoa itself. */
const char *calls_identity(Store *store);

/* How a call ended that did not return, in words that follow "it". */
char *outcome_failure(const Outcome *outcome, const Program *program);
/* NULL if the call has none for that input. */
const Outcome *call_outcome(const Call *call, guint32 number);
