/* An entry is the name of a record of inputs, "yes" or "no" for success, the output and the
 * messages, each with a NUL after it. */
#include "snapshot/replies.h"

#include "support/files.h"
#include "variants/inputs.h"

#define KIND "replies"

enum { PART_INPUTS, PART_SUCCESS, PART_OUTPUT, PART_MESSAGES, PARTS };

static bool read_entry(Store *store, const char *path, Reply *reply) {
  g_autofree char *bytes = NULL;
  gsize size = 0;
  if (!g_file_get_contents(path, &bytes, &size, NULL))
    return false;
  const char *parts[PARTS];
  gsize at = 0;
  for (int part = 0; part < PARTS; part++) {
    if (at >= size)
      return false;
    parts[part] = bytes + at;
    at += strlen(parts[part]) + 1;
  }
  if (at != size || !inputs_unchanged(store, parts[PART_INPUTS]))
    return false;
  *reply = (Reply){g_str_equal(parts[PART_SUCCESS], "yes"), g_strdup(parts[PART_OUTPUT]),
                   g_strdup(parts[PART_MESSAGES])};
  return true;
}

static void write_entry(Store *store, const char *path, const char *inputs, const Reply *reply) {
  const char *parts[PARTS] = {inputs, reply->succeeded ? "yes" : "no", reply->output,
                              reply->messages};
  GString *entry = g_string_new(NULL);
  for (int part = 0; part < PARTS; part++)
    g_string_append_len(entry, parts[part], (gssize)strlen(parts[part]) + 1);
  g_autoptr(GBytes) bytes = g_string_free_to_bytes(entry);
  g_autofree char *folder = store_path(store, KIND, NULL);
  if (make_directory(folder, NULL))
    write_bytes(path, bytes, NULL);
}

typedef struct {
  Question question;
  const char *folder;
  Reply reply;
} Asking;

/* A refusal of the command's last word is an answer. Any other failure may pass. */
static bool ask(char **environment, void *data, GError **error G_GNUC_UNUSED) {
  Asking *asking = data;
  char **command = (char **)asking->question.command;
  asking->reply = question_run(asking->question, environment, asking->folder);
  return asking->reply.succeeded ||
         strstr(asking->reply.messages, command[g_strv_length(command) - 1]);
}

Reply reply_from_store(Question question, void *store) {
  g_autofree char *here = g_get_current_dir();
  g_autofree char *command = digest_of_texts(question.command);
  g_autofree char *key = digest_of_texts((char *[]){
      here, command, question.traces_loader ? "traced" : "", (char *)question.empty_input, NULL});
  g_autofree char *path = store_path(store, KIND, key);
  g_autofree char *folder = store_scratch_path(store, key);
  Asking asking = {question, folder, {0}};
  if (read_entry(store, path, &asking.reply))
    return asking.reply;
  g_autofree char *inputs = make_directory(folder, NULL) ? inputs_of_run(store, question.command[0],
                                                                         folder, ask, &asking, NULL)
                                                         : NULL;
  if (inputs)
    write_entry(store, path, inputs, &asking.reply);
  g_auto(GStrv) environment = g_get_environ();
  return asking.reply.output ? asking.reply : question_run(question, environment, folder);
}
