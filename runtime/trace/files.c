/* Mapped files, which are whole however the process ends. */
#include "trace/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FAILURE_STATUS = 125 };

static _Noreturn void give_up(const char *path, int reason) {
  dprintf(STDERR_FILENO, "bmoa: cannot trace with %s: %s\n", path, strerror(reason));
  _exit(FAILURE_STATUS);
}

/* Far from the program's own mappings, so that those lie alike whatever the order asks for. */
static void *next_place(size_t size) {
  static uintptr_t next = sizeof(void *) == 8 ? (uintptr_t)0x2000000000 : 0x10000000;
  size_t rounded = (size + BMOA_LOG_CHUNK - 1) / BMOA_LOG_CHUNK * BMOA_LOG_CHUNK;
  return (void *)__atomic_fetch_add(&next, rounded, __ATOMIC_RELAXED);
}

static void *checked(void *mapped, const char *path) {
  if (mapped == MAP_FAILED)
    give_up(path, errno);
  return mapped;
}

void *bmoa_map_to_read(const char *path) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0 && errno == ENOENT)
    return NULL;
  struct stat status;
  if (file < 0 || fstat(file, &status) != 0)
    give_up(path, errno);
  size_t size = (size_t)status.st_size;
  void *mapped = checked(mmap(next_place(size), size, PROT_READ, MAP_PRIVATE, file, 0), path);
  close(file);
  return mapped;
}

void *bmoa_map_to_write(const char *path, uint64_t offset, size_t size, void *place) {
  int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  int problem = file < 0 ? errno : EINTR;
  while (problem == EINTR)
    problem = posix_fallocate(file, (off_t)offset, (off_t)size);
  if (problem)
    give_up(path, problem);
  void *mapped = checked(mmap(place ? place : next_place(size), size, PROT_READ | PROT_WRITE,
                              MAP_SHARED | (place ? MAP_FIXED : 0), file, (off_t)offset),
                         path);
  close(file);
  return mapped;
}

void *bmoa_map_blank(size_t size) {
  return checked(
      mmap(next_place(size), size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
      "more memory");
}

bool bmoa_claim_file(const char *path) {
  int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file < 0 && errno != EEXIST)
    give_up(path, errno);
  return file >= 0 && close(file) == 0;
}
