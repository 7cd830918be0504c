#include "runs/supervisor/peers.h"

#include "runs/supervisor/orders.h"

#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

enum { PEER, OWN_PIECES, OWN_COUNT, PEER_PIECES, PEER_COUNT };

/* What is left of a list of pieces of one process's memory. */
typedef struct {
  pid_t process;
  struct iovec pieces[IOV_MAX];
  size_t next, count;
} Memory;

static bool read_pieces(const Call *call, int list, Memory *memory) {
  memory->next = 0;
  memory->count = call->argument[list + 1];
  return memory->count <= IOV_MAX && call_read_bytes(call, call->argument[list], memory->pieces,
                                                     memory->count * sizeof *memory->pieces);
}

static struct iovec *next_piece(Memory *memory) {
  while (memory->next < memory->count && !memory->pieces[memory->next].iov_len)
    memory->next++;
  return memory->next < memory->count ? &memory->pieces[memory->next] : NULL;
}

static void advance(struct iovec *piece, size_t size) {
  *piece = (struct iovec){(char *)piece->iov_base + size, piece->iov_len - size};
}

/* Returns the bytes moved, or minus an errno. */
static long copy(Memory *from, Memory *to) {
  static char buffer[1 << 18];
  long total = 0;
  for (struct iovec *source, *target; (source = next_piece(from)) && (target = next_piece(to));) {
    size_t size = source->iov_len < target->iov_len ? source->iov_len : target->iov_len;
    struct iovec room = {buffer, size < sizeof buffer ? size : sizeof buffer};
    ssize_t moved = process_vm_readv(from->process, &room, 1, source, 1, 0);
    room.iov_len = (size_t)moved;
    moved = moved > 0 ? process_vm_writev(to->process, &room, 1, target, 1, 0) : moved;
    if (moved <= 0)
      return total || !moved ? total : -errno;
    advance(source, (size_t)moved);
    advance(target, (size_t)moved);
    total += moved;
  }
  return total;
}

static struct {
  Memory own, peer;
  bool writes;
  long result;
  sem_t asked, answered;
} request;

static void *copy_on_request(void *unused) {
  while (TEMP_FAILURE_RETRY(sem_wait(&request.asked)) == 0) {
    request.result =
        request.writes ? copy(&request.own, &request.peer) : copy(&request.peer, &request.own);
    sem_post(&request.answered);
  }
  return unused;
}

void peers_prepare(void) {
  /* Nor may a rank open the descriptors of another. */
  setenv("UCX_POSIX_USE_PROC_LINK", "n", 1);
  sem_init(&request.asked, 0, 0);
  sem_init(&request.answered, 0, 0);
  pthread_t thread;
  errno = pthread_create(&thread, NULL, copy_on_request, NULL);
  require(errno == 0 && pthread_detach(thread) == 0, "start", "a thread");
}

static void serve(Call *call, bool writes) {
  request.own.process = call->thread;
  request.peer.process = (pid_t)call->argument[PEER];
  request.writes = writes;
  if (orders_have_launcher() && call->word_size == sizeof(void *) &&
      read_pieces(call, OWN_PIECES, &request.own) &&
      read_pieces(call, PEER_PIECES, &request.peer) && sem_post(&request.asked) == 0 &&
      TEMP_FAILURE_RETRY(sem_wait(&request.answered)) == 0)
    call_answer(call, request.result);
}

void peer_read(Use *use) {
  serve(use->call, false);
}

void peer_write(Use *use) {
  serve(use->call, true);
}
