/* Short runs of a compiler that only ask it something. Starting clang takes as long as compiling a
 * small file, so a command may keep the answers from one run to the next. */
#pragma once

#include "support/base.h"

typedef struct {
  char *const *command;
  const char *empty_input; /* the name of an empty file to add to the command, or NULL */
  bool traces_loader;      /* the messages then name the libraries that it loads */
} Question;

typedef struct {
  bool succeeded;
  char *output, *messages; /* never NULL */
} Reply;

void reply_clear(Reply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reply, reply_clear)

/* Replies are in English. */
Reply compiler_ask(Question question);

/* From now on compiler_ask calls `answer`; NULL ends that. Not for use while other threads ask. */
typedef Reply (*Answerer)(Question question, void *data);
void questions_route(Answerer answer, void *data);

/* Really runs the command, in `environment`. Its empty input is made in `folder`. */
Reply question_run(Question question, char **environment, const char *folder);
