#include "runs/supervisor/files.h"

#include "runs/supervisor/orders.h"
#include "runs/supervisor/view.h"

#include <fcntl.h>
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <unistd.h>

static Follow follow_of(const Use *use, Follow wanted) {
  return use->flags & AT_SYMLINK_NOFOLLOW ? FOLLOW_NOT : wanted;
}

/* Goes on as if the program had given the descriptor's link in /proc. */
static bool locate_descriptor(Use *use) {
  use_descriptor_link(use, use->given);
  return use_locate(use, FOLLOW_TO_CHANGE) && use->entry.exists;
}

void file_look(Use *use) {
  if (!use_read_path(use))
    return;
  Path link;
  Path real;
  if (use_means_descriptor(use)) {
    if (read_link(use_descriptor_link(use, link), real) && place_is_stand_in(real) &&
        locate_descriptor(use))
      use_proceed(use);
  } else if (use_locate(use, follow_of(use, FOLLOW_TO_READ))) {
    place_note_input(INPUT_STATUS, &use->entry);
    use_proceed(use);
  }
}

void file_look_at_link(Use *use) {
  use->flags = AT_SYMLINK_NOFOLLOW;
  file_look(use);
}

static void answer_with_text(Call *call, int buffer, const char *text, size_t size) {
  bool written = call_write_bytes(call, call->argument[buffer], text, size);
  call_answer(call, written ? (long)size : -EFAULT);
}

/* /proc/self/exe and /proc/self/fd/N show the names that the run knows. */
void file_read_link(Use *use) {
  if (!use_resolve(use, FOLLOW_NOT))
    return;
  place_note_input(INPUT_STATUS, &use->entry);
  Path target;
  if (path_below(use->entry.real, "/proc") && read_link(use->entry.real, target) &&
      place_name_of(target) != target) {
    const char *name = place_name_of(target);
    answer_with_text(use->call, use->path + 1, name,
                     strnlen(name, use->call->argument[use->path + 2]));
  }
  use_proceed(use);
}

void file_name_own_folder(Use *use) {
  Path link;
  Path real;
  if (!read_link(use_descriptor_link(use, link), real) || place_name_of(real) == real)
    return;
  const char *name = place_name_of(real);
  if (strlen(name) < use->call->argument[1])
    answer_with_text(use->call, 0, name, strlen(name) + 1);
  else
    call_answer(use->call, -ERANGE);
}

static bool is_pipe_or_stray_device(const Use *use) {
  return use_is_users_of_type(use, S_IFIFO) ||
         (use_is_users_of_type(use, S_IFCHR) && !path_below(use->entry.name, "/dev"));
}

/* Landlock cannot be loosened, so the driver starts the run again with this one allowed. */
static void require_pipe(const char *name) {
  for (char **pipe = orders.pipes; *pipe; pipe++)
    if (strcmp(*pipe, name) == 0)
      return;
  give_up(END_NEEDS_PIPE, "%s", name);
}

/* A file without a name must be on the file system where it may be given one. */
static void open_unnamed(Use *use) {
  Path inside;
  if (access(use->entry.name, W_OK) != 0)
    call_answer(use->call, -errno);
  make_parents(path_join(inside, place_private_path(use->entry.real, use->entry.name), "."));
  use->entry.detoured = true;
}

static bool is_own_stream(const Entry *entry) {
  const char *name = path_below(entry->name, task_folder);
  return name && (strcmp(name, "/stdout") == 0 || strcmp(name, "/stderr") == 0);
}

void file_open(Use *use) {
  int flags = use->flags_at != NONE ? use->flags : O_WRONLY | O_CREAT | O_TRUNC;
  if (flags & O_PATH)
    flags &= O_PATH | O_DIRECTORY | O_NOFOLLOW;
  bool must_be_new = (flags & O_CREAT) && (flags & O_EXCL);
  bool writes = (flags & (O_ACCMODE | O_TRUNC)) && !must_be_new;
  if (!use_resolve(use, (flags & O_NOFOLLOW) || must_be_new ? FOLLOW_NOT
                        : writes                            ? FOLLOW_TO_CHANGE
                                                            : FOLLOW_TO_READ))
    return;
  if (must_be_new || !(flags & O_TRUNC) || !(flags & O_CREAT) || !use->entry.reachable)
    place_note_input(must_be_new || (flags & O_DIRECTORY) ? INPUT_STATUS : INPUT_CONTENTS,
                     &use->entry);
  if (use_is_users(use) && !use->entry.exists && (flags & O_CREAT))
    use_claim(use, false, false);
  else if (use_is_users_of_type(use, S_IFREG) && writes)
    use_claim(use, true, !(flags & O_TRUNC));
  else if (writes && is_pipe_or_stray_device(use))
    require_pipe(use->entry.name);
  else if (use_is_users_of_type(use, S_IFDIR) && (flags & O_TMPFILE) == O_TMPFILE)
    open_unnamed(use);
  else if (use_is_users_of_type(use, S_IFDIR) && !writes && !(flags & O_PATH))
    view_prepare_listing(&use->entry);
  /* Ours are files, but the program expects a terminal or a pipe, which keep what they got. */
  if (use->flags_at != NONE && is_own_stream(&use->entry))
    call_set_argument(use->call, use->flags_at, (uint64_t)((flags & ~O_TRUNC) | O_APPEND));
  use_proceed(use);
}

void file_create(Use *use) {
  if (!use_resolve(use, FOLLOW_NOT))
    return;
  place_note_input(INPUT_STATUS, &use->entry);
  if (use_is_users(use) && !use->entry.exists)
    use_claim(use, false, false);
  use_proceed(use);
}

/* A second name for a real file would be a way to change it. */
void file_link_from(Use *use) {
  if (!use_read_path(use))
    return;
  Follow follow = use->flags & AT_SYMLINK_FOLLOW ? FOLLOW_TO_CHANGE : FOLLOW_NOT;
  if (use_means_descriptor(use)) {
    use_descriptor_link(use, use->given);
    follow = FOLLOW_TO_CHANGE;
  }
  if (!use_locate(use, follow))
    return;
  place_note_input(INPUT_STATUS, &use->entry);
  if (use_is_users_of_type(use, S_IFDIR))
    call_answer(use->call, -EPERM);
  else if (use_is_users(use) && use->entry.exists)
    view_claim(&use->entry, true);
  use_proceed(use);
}

void file_move_from(Use *use) {
  if (!use_resolve(use, FOLLOW_NOT))
    return;
  place_note_input(INPUT_STATUS, &use->entry);
  if (use_is_users(use) && use->entry.exists)
    use_claim(use, false, true);
  use_proceed(use);
}

/* The target must be intact if the rename fails. */
void file_move_to(Use *use) {
  if (!use_resolve(use, FOLLOW_NOT))
    return;
  if (use->flags & RENAME_NOREPLACE)
    place_note_input(INPUT_STATUS, &use->entry);
  if (use_is_users(use) && use->entry.exists && (use->flags & RENAME_NOREPLACE))
    call_answer(use->call, -EEXIST);
  else if (use_is_users(use))
    use_claim(use, false, !use_is_users_of_type(use, S_IFDIR) || (use->flags & RENAME_EXCHANGE));
  use_proceed(use);
}

void file_remove(Use *use) {
  if (!use_resolve(use, FOLLOW_NOT))
    return;
  place_note_input(INPUT_STATUS, &use->entry);
  bool wants_folder = use->flags & AT_REMOVEDIR;
  if (use_is_users(use) && use->entry.exists) {
    if (S_ISDIR(use->entry.status.st_mode) == wants_folder)
      use_claim(use, false, false);
    else
      call_answer(use->call, wants_folder ? -ENOTDIR : -EISDIR);
  }
  use_proceed(use);
}

void file_remove_folder(Use *use) {
  use->flags = AT_REMOVEDIR;
  file_remove(use);
}

/* The type of the open file if it is one of the user's, whatever has become of its name in the
 * run's view; or 0. What cannot be told counts as the user's. */
static mode_t type_of_users_descriptor(const Use *use) {
  Path link;
  Path real;
  struct stat status;
  if (stat(use_descriptor_link(use, link), &status) != 0)
    return errno == ENOENT ? 0 : S_IFREG;
  bool is_free = read_link(link, real) && (*real != '/' || place_is_shared(real));
  return is_free || status.st_nlink == 0 ? 0 : status.st_mode & S_IFMT;
}

/* Only a regular file is worth a copy. For the rest, the change seems to succeed. */
void file_change(Use *use) {
  if (!use_read_path(use))
    return;
  if (use_means_descriptor(use)) {
    if (type_of_users_descriptor(use))
      call_answer(use->call, 0);
    return;
  }
  if (!use_locate(use, follow_of(use, FOLLOW_TO_CHANGE)))
    return;
  place_note_input(INPUT_STATUS, &use->entry);
  if (use_is_users_of_type(use, S_IFREG))
    view_claim(&use->entry, true);
  else if (use_is_users(use) && use->entry.exists)
    call_answer(use->call, 0);
  use_proceed(use);
}

void file_change_link(Use *use) {
  use->flags = AT_SYMLINK_NOFOLLOW;
  file_change(use);
}

/* The mode decides what the run can do next, so the file's copy gets it. */
void file_change_open_mode(Use *use) {
  mode_t type = type_of_users_descriptor(use);
  if (type == S_IFREG && locate_descriptor(use)) {
    if (use_is_users_of_type(use, S_IFREG))
      view_claim(&use->entry, true);
    if (use->entry.place == PLACE_PRIVATE)
      chmod(use->entry.real, (mode_t)use->call->argument[1]);
  }
  if (type)
    call_answer(use->call, 0);
}

/* File systems have ioctls of their own, and many change a file that is open only for reading.
 * But for the common questions, the user's files seem to be on one that has none. */
void file_control(Use *use) {
  static const unsigned questions[] = {FS_IOC_GETFLAGS,   FS_IOC32_GETFLAGS, FS_IOC_FSGETXATTR,
                                       FS_IOC_GETVERSION, FS_IOC_FIEMAP,     FIGETBSZ};
  for (size_t index = 0; index < sizeof questions / sizeof *questions; index++)
    if ((unsigned)use->call->argument[1] == questions[index])
      return;
  mode_t type = type_of_users_descriptor(use);
  if (type == S_IFREG || type == S_IFDIR)
    call_answer(use->call, -ENOTTY);
}
