#include "runs/supervisor/calls.h"

#include "runs/supervisor/launcher.h"
#include "runs/supervisor/paths.h"
#include "runs/supervisor/view.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NONE = -1 };

/* One path argument of a call. */
typedef struct {
  Call *call;
  int folder, path, flags_at; /* positions among the arguments */
  int flags;
  bool by_descriptor; /* no path: it means the open file `folder` */
  Entry entry;
} Use;

/* The real path of the folder or file that the use starts from. */
static bool find_start(const Use *use, Path start) {
  int descriptor = use->folder == NONE ? AT_FDCWD : (int)use->call->argument[use->folder];
  Path link;
  if (descriptor == AT_FDCWD)
    snprintf(link, sizeof link, "/proc/%d/cwd", use->call->thread);
  else
    snprintf(link, sizeof link, "/proc/%d/fd/%d", use->call->thread, descriptor);
  return read_link(link, start) && *start == '/';
}

/* False if the call names no file of ours to handle; the kernel then has the answer. */
static bool resolve(Use *use, bool follow_last_link) {
  Path given = "";
  Path start = "";
  uint64_t address = use->path == NONE ? 0 : use->call->argument[use->path];
  if (address && !call_read_text(use->call, address, given))
    return false;
  use->by_descriptor = !*given;
  if (use->by_descriptor && (use->folder == NONE || (address && !(use->flags & AT_EMPTY_PATH))))
    return false;
  if (*given != '/' && !find_start(use, start))
    return false;
  if (use->by_descriptor && path_below(start, plan.folder) && !view_is_stand_in(start))
    return false;
  Path absolute;
  if (!view_resolve(path_join(absolute, start, given), follow_last_link, &use->entry)) {
    call_answer(use->call, -ELOOP);
    return false;
  }
  return !use->by_descriptor || use->entry.exists;
}

static void proceed(Use *use) {
  if (use->entry.detoured && !use->call->answered)
    call_redirect(use->call, use->path, use->entry.real);
}

static bool is_users(const Use *use) {
  return use->entry.place == PLACE_USERS && use->entry.reachable;
}

static bool is_users_of_type(const Use *use, mode_t type) {
  return is_users(use) && use->entry.exists && (use->entry.status.st_mode & S_IFMT) == type;
}

/* Claims the entry if the user may write to it (`in_place`) or to its folder. */
static void claim(Use *use, bool in_place, bool with_contents) {
  Path guard;
  path_set(guard, use->entry.name);
  if (!in_place)
    strrchr(guard, '/')[1] = '\0';
  int problem = access(guard, W_OK) == 0 ? view_claim(&use->entry, with_contents) : errno;
  if (problem)
    call_answer(use->call, -problem);
}

static bool follows_links(const Use *use) {
  return !(use->flags & AT_SYMLINK_NOFOLLOW);
}

static void look(Use *use) {
  if (!resolve(use, follows_links(use)))
    return;
  if (!use->by_descriptor)
    view_note_input(INPUT_STATUS, &use->entry);
  if (!use->by_descriptor || is_users_of_type(use, S_IFDIR))
    proceed(use);
}

static void look_at_link(Use *use) {
  use->flags = AT_SYMLINK_NOFOLLOW;
  look(use);
}

static void open_file(Use *use) {
  int flags = use->flags_at != NONE ? use->flags : O_WRONLY | O_CREAT | O_TRUNC;
  bool must_be_new = (flags & O_CREAT) && (flags & O_EXCL);
  bool writes = (flags & (O_ACCMODE | O_TRUNC)) && !(flags & O_PATH) && !must_be_new;
  use->flags = 0;
  if (!resolve(use, !(flags & O_NOFOLLOW) && !must_be_new))
    return;
  if (must_be_new || !(flags & O_TRUNC) || !(flags & O_CREAT) || !use->entry.reachable)
    view_note_input(must_be_new || (flags & O_DIRECTORY) ? INPUT_STATUS : INPUT_CONTENTS,
                    &use->entry);
  if (is_users(use) && !use->entry.exists && (flags & O_CREAT))
    claim(use, false, false);
  else if (is_users_of_type(use, S_IFREG) && writes)
    claim(use, true, !(flags & O_TRUNC));
  else if (is_users_of_type(use, S_IFDIR) && !writes && !(flags & O_PATH))
    view_prepare_listing(&use->entry);
  /* Ours are files, but the program expects a terminal or a pipe, which keep what they got. */
  if (use->flags_at != NONE &&
      (strcmp(use->entry.real, "/dev/stdout") == 0 || strcmp(use->entry.real, "/dev/stderr") == 0))
    call_set_argument(use->call, use->flags_at, (uint64_t)((flags & ~O_TRUNC) | O_APPEND));
  proceed(use);
}

static void execute(Use *use) {
  if (!resolve(use, follows_links(use)) || use->by_descriptor)
    return;
  if (is_users_of_type(use, S_IFREG))
    launcher_refuse_in_command(use->entry.name);
  view_note_input(INPUT_CONTENTS, &use->entry);
  proceed(use);
}

static void create(Use *use) {
  if (!resolve(use, false))
    return;
  view_note_input(INPUT_STATUS, &use->entry);
  if (is_users(use) && !use->entry.exists)
    claim(use, false, false);
  proceed(use);
}

/* The source of a rename or a hard link. */
static void take(Use *use) {
  if (!resolve(use, false))
    return;
  view_note_input(INPUT_STATUS, &use->entry);
  if (is_users(use) && use->entry.exists)
    claim(use, false, true);
  proceed(use);
}

/* The target of a rename, which must be intact if that fails. */
static void replace(Use *use) {
  if (!resolve(use, false))
    return;
  if (is_users(use))
    claim(use, false, !is_users_of_type(use, S_IFDIR));
  proceed(use);
}

static void remove_file(Use *use) {
  if (!resolve(use, false))
    return;
  view_note_input(INPUT_STATUS, &use->entry);
  /* A call for the wrong type fails by itself. */
  bool is_folder = is_users_of_type(use, S_IFDIR);
  if (is_users(use) && use->entry.exists && is_folder == ((use->flags & AT_REMOVEDIR) != 0))
    claim(use, false, false);
  proceed(use);
}

/* Not every architecture has rmdir. */
__attribute__((unused)) static void remove_folder(Use *use) {
  use->flags = AT_REMOVEDIR;
  remove_file(use);
}

/* A change of mode, owner, times or size. Only regular files are worth a copy for it. */
static void change(Use *use) {
  if (!resolve(use, follows_links(use)))
    return;
  view_note_input(INPUT_STATUS, &use->entry);
  if (is_users_of_type(use, S_IFREG) && !use->by_descriptor)
    view_claim(&use->entry, true);
  bool is_protected = use->by_descriptor ? use->entry.place != PLACE_SHARED : is_users(use);
  if (is_protected && use->entry.exists)
    call_answer(use->call, 0);
  else if (!use->by_descriptor)
    proceed(use);
}

static void change_link(Use *use) {
  use->flags = AT_SYMLINK_NOFOLLOW;
  change(use);
}

static void answer_with_text(Call *call, int buffer, const char *text, size_t size) {
  bool written = call_write_bytes(call, call->argument[buffer], text, size);
  call_answer(call, written ? (long)size : -EFAULT);
}

/* /proc/self/exe and /proc/self/fd/N show the names that the run knows. */
static void read_link_text(Use *use) {
  if (!resolve(use, false))
    return;
  view_note_input(INPUT_STATUS, &use->entry);
  const char *own = path_below(use->entry.real, "/proc/self");
  Path link;
  Path target;
  if (own && snprintf(link, sizeof link, "/proc/%d%s", use->call->thread, own) < PATH_MAX &&
      read_link(link, target) && view_name_of(target) != target) {
    size_t room = use->call->argument[use->path + 2];
    const char *name = view_name_of(target);
    answer_with_text(use->call, use->path + 1, name, strnlen(name, room));
  }
  proceed(use);
}

static void name_own_folder(Use *use) {
  Path real;
  if (!find_start(use, real) || view_name_of(real) == real)
    return;
  const char *name = view_name_of(real);
  if (strlen(name) < use->call->argument[1])
    answer_with_text(use->call, 0, name, strlen(name) + 1);
  else
    call_answer(use->call, -ERANGE);
}

/* A socket's address has no room for a private path. */
static void bind_socket(Use *use) {
  Path family;
  Path name;
  uint64_t address = use->call->argument[1];
  if (call_read_text(use->call, address, family) && *family == AF_UNIX &&
      use->call->argument[2] > sizeof(sa_family_t) &&
      call_read_text(use->call, address + sizeof(sa_family_t), name) && *name)
    give_up(END_UNTRACEABLE, "the command makes the socket %s", name);
}

static void leave_view(Use *use) {
  (void)use;
  give_up(END_UNTRACEABLE, "the command starts a debugger or a container");
}

static const struct Row {
  long number;
  void (*action)(Use *);
  int folder, path, flags;
} rows[] = {
#define CALL(name, action, folder, path, flags) {SYS_##name, action, folder, path, flags},
#include "runs/supervisor/calls.def"
#undef CALL
};

void calls_handle(Call *call) {
  for (const struct Row *row = rows; row < rows + (sizeof rows / sizeof *rows); row++)
    if (row->number == call->number && !call->answered) {
      Use use = {.call = call, .folder = row->folder, .path = row->path, .flags_at = row->flags};
      use.flags = row->flags != NONE ? (int)call->argument[row->flags] : 0;
      row->action(&use);
    }
}

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define RETURN(verdict) BPF_STMT(BPF_RET | BPF_K, verdict)
#define IF(test, value, verdict) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 0, 1), RETURN(verdict)

/* Calls that reach files past the table, and those newer than it, look as on an older kernel. */
enum { LAST_KNOWN_CALL = 451, MISSING = SECCOMP_RET_ERRNO | ENOSYS };

bool calls_install_filter(void) {
  struct sock_filter filter[] = {LOAD(arch),
                                 BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, tracee_architecture, 1, 0),
                                 RETURN(SECCOMP_RET_TRACE | FOREIGN_CALL),
                                 LOAD(nr),
                                 IF(BPF_JGT, LAST_KNOWN_CALL, MISSING),
                                 IF(BPF_JEQ, SYS_openat2, MISSING),
                                 IF(BPF_JEQ, SYS_io_uring_setup, MISSING),
#define CALL(name, action, folder, path, flags) IF(BPF_JEQ, SYS_##name, SECCOMP_RET_TRACE),
#include "runs/supervisor/calls.def"
                                 RETURN(SECCOMP_RET_ALLOW)};
  struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
  /* Without SPEC_ALLOW, older kernels slow the program down with speculation barriers. */
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) ==
             0;
}
