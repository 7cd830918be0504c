/* Changes files in every way that Linux has, and prints what it then sees. `changes setup` makes
 * the files. Whatever it prints must be the same in a run as when it really happens. */
#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#define SHOW(call) printf("%s: %s\n", #call, (call) < 0 ? strerror(errno) : "done")

enum { FILES = 32, SET_FLAGS = _IOW('f', 2, long), GET_FLAGS = _IOR('f', 1, long), NO_DUMP = 0x40 };
static char name[16], path[4096];

/* Each way gets a file that nothing has made private yet. */
static int next_file(void) {
  static int count;
  sprintf(name, "f%d", count++);
  return open(name, O_RDONLY);
}

static void show(const char *file) {
  char text[64] = "";
  struct stat status = {0};
  int descriptor = open(file, O_RDONLY);
  read(descriptor, text, sizeof text - 1);
  stat(file, &status);
  printf("%s holds '%s', mode %o, %s\n", file, text, status.st_mode,
         status.st_mtime == 7 ? "old" : "new");
  close(descriptor);
}

static void append(const char *file) {
  int descriptor = open(file, O_WRONLY | O_APPEND);
  SHOW(write(descriptor, "+", 1));
  close(descriptor);
}

static void reach_by_other_names(void) {
  static const char *const by_descriptor[] = {
      "/proc/self/fd/%d", "/dev/fd/%d", "/proc/thread-self/fd/%d", "/proc/self/root/dev/fd/%d"};
  for (int way = 0; way < 4; way++) {
    sprintf(path, by_descriptor[way], next_file());
    append(path);
    show(name);
  }
  static const char *const by_folder[] = {"/proc/self/root%s/%s", "/dev/..%s/%s",
                                          "/proc/../sys/..%s/%s"};
  for (int way = 0; way < 3; way++) {
    next_file();
    sprintf(path, by_folder[way], getcwd(NULL, 0), name);
    append(path);
    show(name);
  }
  next_file();
  sprintf(path, "/proc/%d/cwd/%s", getpid(), name);
  append(path);
  show(name);
  int folder = open("folder", O_PATH);
  sprintf(path, "/dev/fd/%d/new", folder);
  SHOW(close(creat(path, 0644)));
  show("folder/new");
  FILE *stream = freopen(NULL, "w", fdopen(next_file(), "r"));
  fputs("reopened", stream);
  fclose(stream);
  show(name);
  dup2(next_file(), STDIN_FILENO);
  SHOW(truncate("/dev/stdin", 1));
  show(name);
}

static void link_and_move(void) {
  SHOW(linkat(AT_FDCWD, "link", AT_FDCWD, "followed", AT_SYMLINK_FOLLOW));
  append("followed");
  show("target");
  sprintf(path, "/proc/self/fd/%d", next_file());
  SHOW(linkat(AT_FDCWD, path, AT_FDCWD, "by-proc", AT_SYMLINK_FOLLOW));
  append("by-proc");
  show(name);
  if (linkat(next_file(), "", AT_FDCWD, "by-descriptor", AT_EMPTY_PATH) == 0) /* root only */
    append("by-descriptor");
  int unnamed = open("folder", O_TMPFILE | O_WRONLY, 0644);
  SHOW(write(unnamed, "unnamed", 7));
  sprintf(path, "/proc/self/fd/%d", unnamed);
  SHOW(linkat(AT_FDCWD, path, AT_FDCWD, "named", AT_SYMLINK_FOLLOW));
  show("named");
  next_file();
  SHOW(renameat2(AT_FDCWD, name, AT_FDCWD, "full", RENAME_NOREPLACE));
  SHOW(renameat2(AT_FDCWD, name, AT_FDCWD, "full", RENAME_EXCHANGE));
  show("full");
}

static void change_metadata(void) {
  const struct timespec old[] = {{7, 0}, {7, 0}};
  next_file();
  SHOW(fchmodat(AT_FDCWD, name, 0600, AT_SYMLINK_NOFOLLOW));
  show(name);
  SHOW(fchmod(next_file(), 0700));
  show(name);
  sprintf(path, "/proc/self/fd/%d", next_file());
  SHOW(utimensat(AT_FDCWD, path, old, 0));
  show(name);
  int removed = next_file();
  SHOW(unlink(name));
  SHOW(fchmod(removed, 0600));
  SHOW(futimens(removed, old));
  SHOW(futimens(next_file(), old));
  SHOW(fchown(next_file(), getuid(), getgid()));
  SHOW(fchownat(next_file(), "", getuid(), getgid(), AT_EMPTY_PATH));
  SHOW(fchownat(AT_FDCWD, "", getuid(), getgid(), AT_EMPTY_PATH));
  SHOW(fchmod(open(".", O_RDONLY), 0750));
  SHOW(lchown("link", getuid(), getgid()));
  /* Not every file system has these. */
  fsetxattr(next_file(), "user.mark", "1", 1, 0);
  int flagged = next_file();
  long flags = 0;
  ioctl(flagged, GET_FLAGS, &flags);
  flags |= NO_DUMP;
  ioctl(flagged, SET_FLAGS, &flags);
}

static struct sockaddr_un address_of(const char *file) {
  struct sockaddr_un address = {AF_UNIX};
  memcpy(address.sun_path, file, strlen(file));
  return address;
}

static void use_sockets(void) {
  char longest[108] = "";
  memset(longest, 's', sizeof longest - 1);
  struct sockaddr_un address = address_of(longest), told = {0};
  struct sockaddr *any = (struct sockaddr *)&address;
  socklen_t size = sizeof told;
  int server = socket(AF_UNIX, SOCK_STREAM, 0), client = socket(AF_UNIX, SOCK_STREAM, 0);
  SHOW(connect(client, any, sizeof address));
  SHOW(bind(server, any, sizeof address));
  SHOW(bind(client, any, sizeof address));
  SHOW(listen(server, 1));
  SHOW(connect(client, any, sizeof address));
  SHOW(close(accept(server, NULL, NULL)));
  SHOW(getpeername(client, (struct sockaddr *)&told, &size));
  printf("%s, %u bytes\n", told.sun_path, size);
  show(longest);
  SHOW(unlink(longest));

  int inbox = socket(AF_UNIX, SOCK_DGRAM, 0), sender = socket(AF_UNIX, SOCK_DGRAM, 0);
  address = address_of("sender");
  SHOW(bind(sender, any, sizeof address));
  address = address_of("folder/inbox");
  SHOW(bind(inbox, any, sizeof address));
  SHOW(sendto(sender, "1", 1, 0, any, sizeof address));
  struct msghdr message = {any, sizeof address, &(struct iovec){"2", 1}, 1};
  SHOW(sendmsg(sender, &message, 0));
  for (int count = 0; count < 2; count++) {
    char byte = '?';
    size = sizeof told;
    SHOW(recvfrom(inbox, &byte, 1, MSG_DONTWAIT, (struct sockaddr *)&told, &size));
    printf("%c from %s\n", byte, told.sun_path);
  }
  address = address_of("target");
  SHOW(bind(socket(AF_UNIX, SOCK_DGRAM, 0), any, sizeof address));
}

static void dump_core(void) {
  if (fork() == 0) {
    close(STDERR_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY});
    abort();
  }
  wait(NULL);
}

static void set_up(void) {
  for (int count = 0; count < FILES; count++) {
    sprintf(path, "echo -n mine > f%d", count);
    system(path);
  }
  system("mkdir folder full; echo -n mine | tee target core > full/file; ln -s $PWD/target link");
}

int main(int argc, char **argv) {
  if (argc > 1) {
    set_up();
    return 0;
  }
  setbuf(stdout, NULL);
  dump_core();
  reach_by_other_names();
  link_and_move();
  change_metadata();
  use_sockets();
}
