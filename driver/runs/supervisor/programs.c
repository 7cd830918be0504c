#include "runs/supervisor/programs.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* As in the kernel. */
enum { FIRST_LINE_BYTES = 256, MOST_INTERPRETERS = 5 };

static void refuse_launcher(const char *program) {
  static const char *const launchers[] = {"srun",  "sbatch", "salloc", "qsub",   "bsub",
                                          "aprun", "jsrun",  "ssh",    "docker", "podman"};
  const char *name = basename(program);
  for (size_t index = 0; index < sizeof launchers / sizeof *launchers; index++)
    if (strcmp(name, launchers[index]) == 0)
      give_up(END_ERROR,
              "the command calls %s, whose processes would use your own program and files.\n"
              "Give what starts the processes as --launcher, and what each of them runs as --run",
              name);
}

typedef struct {
  char text[FIRST_LINE_BYTES];
  const char *interpreter;
  const char *option; /* or empty */
} FirstLine;

/* False for all but a script that may be executed. */
static bool read_first_line(const Entry *script, FirstLine *line) {
  if (!script->reachable || !script->exists || !S_ISREG(script->status.st_mode))
    return false;
  int file = open(script->real, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return false;
  ssize_t size = read(file, line->text, sizeof line->text - 1);
  close(file);
  if (size < 2 || strncmp(line->text, "#!", 2) != 0 || access(script->real, X_OK) != 0)
    return false;
  line->text[size] = '\0';
  char *end = strchrnul(line->text, '\n');
  while (end[-1] == ' ' || end[-1] == '\t')
    end--;
  *end = '\0';
  char *word = line->text + 2 + strspn(line->text + 2, " \t");
  char *gap = word + strcspn(word, " \t");
  line->interpreter = word;
  line->option = gap + strspn(gap, " \t");
  *gap = '\0';
  return *word;
}

static void add_word(FILE *words, const Call *call, uint64_t word) {
  fwrite(&word, call->word_size, 1, words);
}

/* The arguments as the kernel would give them to the last of the interpreters. */
static void pass_script_arguments(Use *use, const char *script, const FirstLine *lines, int count) {
  Call *call = use->call;
  char *bytes = NULL;
  size_t size = 0;
  FILE *words = open_memstream(&bytes, &size);
  require(words, "start", script);
  while (count-- > 0) {
    add_word(words, call, call_lend_text(call, lines[count].interpreter));
    if (*lines[count].option)
      add_word(words, call, call_lend_text(call, lines[count].option));
  }
  add_word(words, call, call_lend_text(call, script));
  uint64_t first = call->argument[use->path + 1];
  uint64_t word = 0;
  for (uint64_t at = first; first && call_read_word(call, at, &word) && word; at += call->word_size)
    if (at != first)
      add_word(words, call, word);
  add_word(words, call, 0);
  require(fclose(words) == 0, "start", script);
  call_set_argument(call, use->path + 1, call_lend_bytes(call, bytes, size));
  free(bytes);
}

static bool is_for_aarch64(const Entry *program) {
  Elf64_Ehdr header = {0};
  bool may_run = program->reachable && program->exists && S_ISREG(program->status.st_mode) &&
                 access(program->real, X_OK) == 0;
  int file = may_run ? open(program->real, O_RDONLY | O_CLOEXEC) : -1;
  if (file < 0)
    return false;
  bool is_whole = read(file, &header, sizeof header) == sizeof header;
  close(file);
  return is_whole && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_machine == EM_AARCH64;
}

static bool find_on_path(const char *name, Path found) {
  for (const char *folders = getenv("PATH"); folders && *folders;) {
    int length = (int)strcspn(folders, ":");
    snprintf(found, PATH_MAX, "%.*s/%s", length, folders, name);
    if (*found == '/' && access(found, X_OK) == 0)
      return true;
    folders += length + (folders[length] == ':');
  }
  return false;
}

/* Fills `line` as if the program were a script that names its emulator. */
static bool find_emulator(const Entry *program, FirstLine *line) {
  if (!is_for_aarch64(program))
    return false;
  static Path emulator;
  if (!find_on_path("qemu-aarch64", emulator) && !find_on_path("qemu-aarch64-static", emulator)) {
    if (access("/proc/sys/fs/binfmt_misc/qemu-aarch64", F_OK) == 0)
      return false;
    give_up(END_ERROR, "%s is for AArch64, and needs qemu-aarch64: install qemu-user",
            program->name);
  }
  *line = (FirstLine){.interpreter = emulator, .option = ""};
  return true;
}

/* The kernel would look for a script's interpreter among the real files, and tell it where a
 * private script really is. If either is private, we start the interpreter instead. So we do with
 * an emulator, of which the kernel may not know. */
void program_execute(Use *use) {
  if (!use_resolve(use, use->flags & AT_SYMLINK_NOFOLLOW ? FOLLOW_NOT : FOLLOW_TO_READ))
    return;
  if (use_is_users_of_type(use, S_IFREG))
    refuse_launcher(use->entry.name);
  place_note_input(INPUT_CONTENTS, &use->entry);
  Path script;
  path_set(script, use->folder == NONE ? use->given : use->entry.name);
  use->folder = NONE;
  bool detoured = use->entry.detoured;
  FirstLine lines[MOST_INTERPRETERS];
  int count = 0;
  for (; count < MOST_INTERPRETERS; count++) {
    if (find_emulator(&use->entry, &lines[count]))
      detoured = true;
    else if (!read_first_line(&use->entry, &lines[count]))
      break;
    path_set(use->given, lines[count].interpreter);
    if (!use_locate(use, FOLLOW_TO_READ))
      return;
    place_note_input(INPUT_CONTENTS, &use->entry);
    detoured |= use->entry.detoured;
  }
  if (!detoured)
    return;
  if (count > 0)
    pass_script_arguments(use, script, lines, count);
  use->entry.detoured = true;
  use_proceed(use);
}

void program_refuse_debugger(Use *use) {
  (void)use;
  give_up(END_ERROR, "cannot isolate the run: the command starts a debugger or a tracer (it calls "
                     "ptrace). Let --run start the program directly");
}

void program_refuse_container(Use *use) {
  (void)use;
  give_up(END_ERROR, "cannot isolate the run: the command starts a container or mounts a file "
                     "system. Start bmoa inside the container instead");
}

void program_ignore(Use *use) {
  call_answer(use->call, 0);
}

void program_keep_limit(Use *use) {
  call_set_argument(use->call, use->path, 0);
}
