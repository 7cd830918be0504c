#include "runs/supervisor/sockets.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

typedef struct sockaddr_un Address;

/* Beside an alias, a link with this ending holds the name that the program gave. */
#define GIVEN_NAME ".name"
enum { PATH_OFFSET = offsetof(Address, sun_path) };
/* A struct msghdr is so many words, and starts with the address and its size. */
enum { MESSAGE_WORDS = 7, VECTOR_ENTRY_WORDS = 8, MOST_MESSAGES = 1024 };

static Address alias_of(char kind, unsigned long long number) {
  static int folder = -1;
  if (folder < 0) {
    Path path;
    require(mkdir(path_join(path, task_folder, "sockets"), 0777) == 0, "create", path);
    folder = open(path, O_PATH | O_CLOEXEC);
    require(folder >= 0, "open", path);
  }
  Address alias = {.sun_family = AF_UNIX};
  snprintf(alias.sun_path, sizeof alias.sun_path, "/proc/%d/fd/%d/%c%llu", getpid(), folder, kind,
           number);
  return alias;
}

/* False for any address but a path. */
static bool read_address(const Call *call, uint64_t place, uint32_t size, Path path) {
  Address address = {0};
  if (!place || size <= PATH_OFFSET || size > sizeof address ||
      !call_read_bytes(call, place, &address, size) || address.sun_family != AF_UNIX)
    return false;
  snprintf(path, PATH_MAX, "%.*s", (int)sizeof address.sun_path, address.sun_path);
  return *path;
}

static bool read_argument(Use *use) {
  const uint64_t *argument = use->call->argument + use->path;
  return read_address(use->call, argument[0], (uint32_t)argument[1], use->given);
}

static void pass_alias(Use *use, const Address *alias) {
  call_set_argument(use->call, use->path, call_lend_bytes(use->call, alias, sizeof *alias));
  call_set_argument(use->call, use->path + 1, sizeof *alias);
}

/* A hard link cannot leave its file system. */
static bool give_second_name(const char *socket, const char *name) {
  Path real;
  return link(socket, name) == 0 ||
         (errno != EEXIST && realpath(socket, real) && symlink(real, name) == 0);
}

typedef struct {
  Address alias;
  Path real;
} Binding;

static void finish_binding(Call *call) {
  const Binding *binding = call->finish_data;
  if (call->result == 0 && !give_second_name(binding->alias.sun_path, binding->real))
    call->result = errno == EEXIST ? -EADDRINUSE : -errno;
}

void socket_bind(Use *use) {
  static unsigned long long count;
  if (!read_argument(use) || !use_locate(use, FOLLOW_NOT) ||
      (use->entry.place == PLACE_SHARED && !use->entry.detoured))
    return;
  place_note_input(INPUT_STATUS, &use->entry);
  if (!use->entry.reachable || use->entry.exists)
    call_answer(use->call, use->entry.reachable ? -EADDRINUSE : -ENOENT);
  else if (use_is_users(use))
    use_claim(use, false, false);
  if (use->call->answered)
    return;
  Binding *binding = use->call->finish_data = malloc(sizeof *binding);
  require(binding, "bind", use->given);
  use->call->finish = finish_binding;
  binding->alias = alias_of('b', count++);
  path_set(binding->real, use->entry.real);
  Path note;
  snprintf(note, sizeof note, "%s" GIVEN_NAME, binding->alias.sun_path);
  require(symlink(use->given, note) == 0, "write to", task_folder);
  pass_alias(use, &binding->alias);
}

/* False if `given` can stay as it is, or if the call has its answer. */
static bool find_alias(Use *use, Address *alias) {
  if (!use_locate(use, FOLLOW_TO_READ) || !use->entry.detoured)
    return false;
  if (!use->entry.reachable || !use->entry.exists || !S_ISSOCK(use->entry.status.st_mode)) {
    call_answer(use->call, use->entry.exists ? -ECONNREFUSED : -ENOENT);
    return false;
  }
  *alias = alias_of('i', use->entry.status.st_ino);
  require(give_second_name(use->entry.real, alias->sun_path) || errno == EEXIST, "reach",
          use->given);
  return true;
}

void socket_reach(Use *use) {
  Address alias;
  if (read_argument(use) && find_alias(use, &alias))
    pass_alias(use, &alias);
}

static bool find_alias_for_message(Use *use, uint64_t message, Address *alias) {
  uint64_t place = 0;
  uint32_t size = 0;
  return call_read_word(use->call, message, &place) && place &&
         call_read_bytes(use->call, message + use->call->word_size, &size, sizeof size) &&
         read_address(use->call, place, size, use->given) && find_alias(use, alias);
}

void socket_send_message(Use *use) {
  Call *call = use->call;
  Address alias;
  char message[MESSAGE_WORDS * sizeof(uint64_t)];
  size_t size = (size_t)MESSAGE_WORDS * call->word_size;
  if (!find_alias_for_message(use, call->argument[use->path], &alias) ||
      !call_read_bytes(call, call->argument[use->path], message, size))
    return;
  memcpy(message, &(uint64_t){call_lend_bytes(call, &alias, sizeof alias)}, call->word_size);
  memcpy(message + call->word_size, &(uint32_t){sizeof alias}, sizeof(uint32_t));
  call_set_argument(call, use->path, call_lend_bytes(call, message, size));
}

/* The kernel writes into the messages, so copies would not do. Callers go on with sendmsg. */
void socket_send_messages(Use *use) {
  Call *call = use->call;
  uint64_t message = call->argument[use->path];
  uint32_t count = (uint32_t)call->argument[use->path + 1];
  for (uint32_t index = 0; index < count && index < MOST_MESSAGES && !call->answered; index++) {
    Address alias;
    if (find_alias_for_message(use, message, &alias))
      call_answer(call, -ENOSYS);
    message += (uint64_t)VECTOR_ENTRY_WORDS * call->word_size;
  }
}

typedef struct {
  uint64_t address, size; /* where the program wants them */
  uint32_t room;
} Question;

static void finish_telling(Call *call) {
  const Question *question = call->finish_data;
  uint32_t size = 0;
  Path alias;
  Path note;
  Path given;
  if (call->result < 0 || !call_read_bytes(call, question->size, &size, sizeof size) ||
      size > question->room || !read_address(call, question->address, size, alias) ||
      !path_below(alias, "/proc") || snprintf(note, sizeof note, "%s" GIVEN_NAME, alias) < 0 ||
      !read_link(note, given))
    return;
  char address[sizeof(Address) + 1];
  memcpy(address, &(sa_family_t){AF_UNIX}, PATH_OFFSET);
  size = PATH_OFFSET + (uint32_t)strlen(given) + 1;
  snprintf(address + PATH_OFFSET, sizeof address - PATH_OFFSET, "%.108s", given);
  call_write_bytes(call, question->address, address, size < question->room ? size : question->room);
  call_write_bytes(call, question->size, &size, sizeof size);
}

void socket_tell_name(Use *use) {
  Call *call = use->call;
  Question question = {call->argument[use->path], call->argument[use->path + 1], 0};
  if (!question.address ||
      !call_read_bytes(call, question.size, &question.room, sizeof question.room))
    return;
  call->finish_data = malloc(sizeof question);
  require(call->finish_data, "trace", "the program");
  memcpy(call->finish_data, &question, sizeof question);
  call->finish = finish_telling;
}
