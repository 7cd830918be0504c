#include "capture/questions.h"

#include "support/files.h"
#include "support/process.h"

static Answerer answerer;
static void *answerer_data;

void reply_clear(Reply *reply) {
  g_free(reply->output);
  g_free(reply->messages);
}

void questions_route(Answerer answer, void *data) {
  answerer = answer;
  answerer_data = data;
}

Reply question_run(Question question, char **environment, const char *folder) {
  g_autofree char *input =
      question.empty_input && folder ? g_build_filename(folder, question.empty_input, NULL) : NULL;
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_strv_builder_addv(words, (const char **)question.command);
  g_strv_builder_add_many(words, input, NULL);
  g_auto(GStrv) command = g_strv_builder_end(words);
  g_auto(GStrv) variables = g_environ_setenv(g_strdupv(environment), "LC_ALL", "C", TRUE);
  if (question.traces_loader)
    variables = g_environ_setenv(variables, "LD_DEBUG", "files", TRUE);
  Ended ended = {0};
  if ((input && !write_text(input, "", NULL)) ||
      !run_program(variables, command, NULL, &ended, NULL))
    return (Reply){false, g_strdup(""), g_strdup("")};
  return (Reply){g_spawn_check_wait_status(ended.status, NULL), ended.output, ended.messages};
}

Reply compiler_ask(Question question) {
  if (answerer)
    return answerer(question, answerer_data);
  g_autofree char *folder = question.empty_input ? g_dir_make_tmp("bmoa-input-XXXXXX", NULL) : NULL;
  g_auto(GStrv) environment = g_get_environ();
  Reply reply = question_run(question, environment, folder);
  if (folder)
    remove_tree(folder, NULL);
  return reply;
}
