#include "capture/watch.h"

#include "capture/preload.h"
#include "capture/shim/protocol.h"
#include "capture/words.h"
#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { QUOTED_LOG_LINES = 30 };

typedef struct {
  const Watcher *watcher;
  GMainContext *context;
  GPid child; /* 0 once it has ended */
  int wait_status;
  GError *error;
} Watch;

typedef struct {
  Watch *watch;
  FILE *stream;
  void *job;
} Connection;

static char *read_text(FILE *stream) {
  char *text = NULL;
  size_t capacity = 0;
  ssize_t length = getdelim(&text, &capacity, '\0', stream);
  if (length <= 0 || text[length - 1] != '\0')
    g_clear_pointer(&text, free);
  return text;
}

static GStrv read_list(FILE *stream) {
  g_autofree char *count = read_text(stream);
  g_autoptr(GStrvBuilder) list = g_strv_builder_new();
  for (guint64 left = count ? g_ascii_strtoull(count, NULL, 10) : 0; left; left--) {
    g_autofree char *text = read_text(stream);
    if (!text)
      return NULL;
    g_strv_builder_add(list, text);
  }
  return count ? g_strv_builder_end(list) : NULL;
}

static void stop(Watch *watch, GError *error) {
  if (watch->error) {
    g_error_free(error);
    return;
  }
  watch->error = error;
  if (watch->child)
    kill(watch->child, SIGTERM);
}

static void end_job(Connection *connection, int status) {
  const Watcher *watcher = connection->watch->watcher;
  GError *error = NULL;
  if (connection->job &&
      !watcher->ended(g_steal_pointer(&connection->job), status, watcher->data, &error))
    stop(connection->watch, error);
}

static void close_connection(void *data) {
  Connection *connection = data;
  end_job(connection, WATCH_KILLED);
  fclose(connection->stream);
  g_free(connection);
}

static gboolean on_compiler_end(int socket, GIOCondition condition G_GNUC_UNUSED, void *data) {
  char failed = 0;
  if (read(socket, &failed, 1) == 1)
    end_job(data, failed ? WATCH_FAILED : WATCH_SUCCEEDED);
  return G_SOURCE_REMOVE;
}

static void attach(Watch *watch, GSource *source, GSourceFunc callback, void *data,
                   GDestroyNotify release) {
  g_source_set_callback(source, callback, data, release);
  g_source_attach(source, watch->context);
  g_source_unref(source);
}

/* Other users of the machine can reach an abstract socket, and must not get to name a compiler. */
static bool is_from_our_user(int socket) {
  struct ucred peer;
  socklen_t size = sizeof peer;
  return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

static void greet_program(Watch *watch, int socket, const StartedProgram *program) {
  g_autofree char *input_copy = NULL;
  GError *error = NULL;
  if (!watch->watcher->program_started(program, &input_copy, watch->watcher->data, &error))
    stop(watch, error);
  g_autofree char *answer = input_copy ? g_strconcat("+", input_copy, NULL) : NULL;
  if (answer)
    send(socket, answer, strlen(answer), MSG_NOSIGNAL);
}

static gboolean on_start(int listener, GIOCondition condition G_GNUC_UNUSED, void *data) {
  Watch *watch = data;
  int socket = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
  GError *error = NULL;
  if (socket < 0) {
    fail_with_errno(&error, "cannot follow one more compiler");
    stop(watch, error);
    shutdown(listener, SHUT_RDWR);
    return G_SOURCE_REMOVE;
  }
  FILE *stream = is_from_our_user(socket) ? fdopen(socket, "r") : NULL;
  if (!stream) {
    close(socket);
    return G_SOURCE_CONTINUE;
  }
  Connection *connection = g_new0(Connection, 1);
  *connection = (Connection){.watch = watch, .stream = stream};
  g_autofree char *directory = read_text(connection->stream);
  g_auto(GStrv) argv = read_list(connection->stream);
  g_auto(GStrv) environment = read_list(connection->stream);
  g_auto(GStrv) streams = read_list(connection->stream);
  if (streams && g_strv_length(streams) == 4 && *argv) {
    greet_program(watch, socket,
                  &(StartedProgram){directory, argv, environment, streams, streams[3]});
    close_connection(connection);
    return G_SOURCE_CONTINUE;
  }
  if (streams && !watch->watcher->started(argv, directory, environment, &connection->job,
                                          watch->watcher->data, &error))
    stop(watch, error);
  send(socket, "", 1, MSG_NOSIGNAL);
  attach(watch, g_unix_fd_source_new(socket, G_IO_IN), G_SOURCE_FUNC(on_compiler_end), connection,
         close_connection);
  return G_SOURCE_CONTINUE;
}

static void on_build_end(GPid child G_GNUC_UNUSED, int wait_status, void *data) {
  Watch *watch = data;
  watch->child = 0;
  watch->wait_status = wait_status;
}

static GStrv build_environment(const char *socket_name, GError **error) {
  GStrv environment =
      preload_into(g_strdupv((char **)words_user_environment()), "libbmoa-capture.so", error);
  if (!environment)
    return NULL;
  environment = g_environ_setenv(environment, "CCACHE_DISABLE", "1", TRUE);
  return g_environ_setenv(environment, SHIM_SOCKET_VARIABLE, socket_name, TRUE);
}

/* SIGTERM, so that make and ninja can stop their jobs and remove unfinished files. */
static void end_with_parent(void *unused G_GNUC_UNUSED) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
}

static bool explain_failure(char *const *argv, const char *log, GError **error) {
  g_autofree char *command = shell_join(argv);
  g_autofree char *text = NULL;
  g_file_get_contents(log, &text, NULL, NULL);
  g_auto(GStrv) lines = g_strsplit(text ? g_strchomp(text) : "", "\n", 0);
  guint count = g_strv_length(lines);
  g_autofree char *end = g_strjoinv("\n", lines + count - MIN(count, QUOTED_LOG_LINES));
  return fail(error, "the build failed:\n  %s\n%s%sIts whole output is in %s", command, end,
              count ? "\n" : "", log);
}

static bool follow(Watch *watch, int listener, GError **error) {
  watch->context = g_main_context_new();
  attach(watch, g_unix_fd_source_new(listener, G_IO_IN), G_SOURCE_FUNC(on_start), watch, NULL);
  attach(watch, g_child_watch_source_new(watch->child), G_SOURCE_FUNC(on_build_end), watch, NULL);
  while (watch->child)
    g_main_context_iteration(watch->context, TRUE);
  g_main_context_unref(watch->context);
  if (watch->error)
    g_propagate_error(error, watch->error);
  return !watch->error;
}

static void close_descriptor(const int *descriptor) {
  if (*descriptor >= 0)
    close(*descriptor);
}
#define AUTO_CLOSE __attribute__((cleanup(close_descriptor)))

bool watch_build(char *const *argv, const char *log, const Watcher *watcher, GError **error) {
  AUTO_CLOSE int output = open(log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (output < 0)
    return fail_with_errno(error, "cannot write %s", log);
  g_autofree char *socket_name = g_uuid_string_random();
  struct sockaddr_un address = shim_address(socket_name);
  AUTO_CLOSE int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (listener < 0 || bind(listener, (struct sockaddr *)&address, sizeof address) != 0 ||
      listen(listener, SOMAXCONN) != 0)
    return fail_with_errno(error, "cannot listen to the build's compilers");

  /* Our stdin is meant for the runs, so the build gets none. */
  g_auto(GStrv) environment = build_environment(socket_name, error);
  Watch watch = {.watcher = watcher};
  GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDIN_FROM_DEV_NULL;
  if (!environment ||
      !g_spawn_async_with_fds(NULL, (char **)argv, environment, flags, end_with_parent, NULL,
                              &watch.child, -1, output, output, error))
    return false;
  return follow(&watch, listener, error) &&
         (g_spawn_check_wait_status(watch.wait_status, NULL) || explain_failure(argv, log, error));
}
