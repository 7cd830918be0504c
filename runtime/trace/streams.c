/* Reads the order, and gives each thread its file. */
#include "abi/abi.h"
#include "abi/rank.h"
#include "trace/trace.h"

#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

/* Later threads and processes are not traced, so that the disk they need has a bound. */
enum { MAX_THREADS = 256, MAX_PROCESSES = 256 };
enum { NAME_BYTES = 64 };

static const struct {
  BmoaTraceOrder order;
  BmoaSiteOrder unknown;
} no_order = {.order.site_count = 1};

const BmoaTraceOrder *bmoa_order = &no_order.order;
uint8_t __bmoa_trace_fill;

static struct {
  char folder[PATH_MAX];
  uint32_t rank;
  uint16_t number, thread_count;
  bool is_traced, is_marked;
  BmoaTraceThread *threads[MAX_THREADS];
  BmoaTraceThread *untraced; /* shared by the threads that have no file */
  uint32_t landmarks[BMOA_MAX_LANDMARKS], landmark_count;
} process;

_Thread_local BmoaTraceThread *__bmoa_trace_thread;
static _Thread_local struct {
  uint16_t number;
  uint8_t *chunk; /* of its log */
} own;

uint16_t bmoa_take_thread_number(void) {
  return __atomic_load_n(&process.thread_count, __ATOMIC_RELAXED) < MAX_THREADS
             ? __atomic_add_fetch(&process.thread_count, 1, __ATOMIC_RELAXED)
             : MAX_THREADS;
}

void bmoa_set_thread_number(uint16_t number) {
  own.number = number;
}

bool bmoa_own_stream(BmoaStream *stream) {
  *stream = bmoa_stream(process.rank, process.number, own.number);
  return process.is_traced && own.number < MAX_THREADS;
}

/* In a static program, what snprintf formats would count as an output. */
static char *append_number(char *end, uint64_t number) {
  size_t length = 1;
  for (uint64_t rest = number / 10; rest; rest /= 10)
    length++;
  end[length] = '\0';
  for (size_t i = length; i-- > 0; number /= 10)
    end[i] = (char)('0' + (number % 10));
  return end + length;
}

static char *own_path(char path[PATH_MAX + NAME_BYTES]) {
  BmoaStream stream = 0;
  bmoa_own_stream(&stream);
  append_number(stpcpy(stpcpy(path, process.folder), "/" BMOA_TRACE_PREFIX), stream);
  return path;
}

static size_t head_bytes(void) {
  return sizeof(BmoaTraceThread) + (bmoa_order->site_count * sizeof(BmoaTally));
}

static void open_stream(void) {
  char path[PATH_MAX + NAME_BYTES];
  __bmoa_trace_thread = bmoa_map_to_write(own_path(path), 0, head_bytes(), __bmoa_trace_thread);
  __bmoa_trace_thread->log_start = __bmoa_trace_thread->log_end =
      (head_bytes() + BMOA_LOG_CHUNK - 1) / BMOA_LOG_CHUNK * BMOA_LOG_CHUNK;
  __bmoa_trace_thread->is_marked = process.is_marked;
  bmoa_schedule_sites(__bmoa_trace_thread, bmoa_stream(process.rank, process.number, own.number));
  __atomic_store_n(&process.threads[own.number], __bmoa_trace_thread, __ATOMIC_RELEASE);
}

static void number_process(void) {
  char path[PATH_MAX + NAME_BYTES];
  own.number = process.number = 0;
  while (process.number < MAX_PROCESSES && !bmoa_claim_file(own_path(path)))
    process.number++;
  process.is_traced = process.number < MAX_PROCESSES;
}

/* Running functions hold the thread's address, so the child's own file takes the same place. */
static void in_forked_child(void) {
  int program_errno = errno;
  memset((void *)process.threads, 0, sizeof process.threads);
  process.thread_count = 0;
  __bmoa_trace_thread = __bmoa_trace_thread == process.untraced ? NULL : __bmoa_trace_thread;
  number_process();
  open_stream();
  errno = program_errno;
}

static void start(void) {
  const char *path = getenv(BMOA_ENV_TRACE);
  const char *folder = getenv(BMOA_ENV_OUTPUT_DIR);
  const BmoaTraceOrder *order =
      path && folder && realpath(folder, process.folder) ? bmoa_map_to_read(path) : NULL;
  bmoa_order = order ? order : bmoa_order;
  process.untraced = bmoa_map_blank(head_bytes());
  if (!order)
    return;
  __bmoa_trace_fill = (uint8_t)order->fill;
  mallopt(M_PERTURB, (uint8_t)~order->fill);
  for (uint32_t site = 0; site < order->site_count; site++)
    if ((bmoa_site_order(site)->flags & BMOA_ORDER_LANDMARK) &&
        process.landmark_count < BMOA_MAX_LANDMARKS)
      process.landmarks[process.landmark_count++] = site;
  int rank = bmoa_find_rank();
  process.rank = rank < 0 ? 0 : (uint32_t)rank;
  bmoa_find_anchors();
  number_process();
  __bmoa_trace_thread = process.untraced;
  if (process.is_traced) {
    __bmoa_trace_thread = NULL;
    open_stream();
  }
  pthread_atfork(NULL, NULL, in_forked_child);
}

static void start_once(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  int program_errno = errno;
  pthread_once(&once, start);
  errno = program_errno;
}

static int by_key(const void *key, const void *site) {
  uint64_t wanted = *(const uint64_t *)key;
  uint64_t found = ((const BmoaSiteOrder *)site)->key;
  return (wanted > found) - (wanted < found);
}

static bool is_idle(uint32_t site) {
  const BmoaSiteOrder *order = bmoa_site_order(site);
  return !order->flags && !order->window.end && !order->tape.end && site != bmoa_order->mark_site;
}

void __bmoa_trace_register(const uint64_t *keys, uint32_t *offsets, uint32_t count,
                           uint32_t *groups) {
  start_once();
  const BmoaSiteOrder *all = bmoa_site_order(0);
  for (uint32_t i = 0; i < count; i++) {
    const BmoaSiteOrder *site = bsearch(&keys[i], all, bmoa_order->site_count, sizeof *all, by_key);
    uint32_t number = site ? (uint32_t)(site - all) : 0;
    offsets[i] = is_idle(number) ? 0 : number * sizeof(BmoaTally);
  }
  for (uint32_t size = 0; (size = *groups) != 0; groups += size + 1) {
    uint32_t any = 0;
    for (uint32_t i = 1; i <= size; i++)
      any |= offsets[groups[i]];
    *groups = any ? size : 0;
  }
}

BmoaTraceThread *__bmoa_trace_meet_thread(void) {
  /* A program's own malloc can run before the environment is known, or within start(). */
  static struct {
    BmoaTraceThread thread;
    BmoaTally unknown;
  } early;
  if (!process.untraced || !process.folder[0] || !process.is_traced)
    return process.untraced ? process.untraced : &early.thread;
  int program_errno = errno;
  own.number = own.number ? own.number : bmoa_take_thread_number();
  if (own.number < MAX_THREADS)
    open_stream();
  else
    __bmoa_trace_thread = process.untraced;
  errno = program_errno;
  return __bmoa_trace_thread;
}

void bmoa_log_event(BmoaTraceThread *thread, const void *event, size_t size) {
  uint64_t end = thread->log_end;
  if (end % BMOA_LOG_CHUNK + size > BMOA_LOG_CHUNK)
    end += BMOA_LOG_CHUNK - end % BMOA_LOG_CHUNK;
  char path[PATH_MAX + NAME_BYTES];
  if (end % BMOA_LOG_CHUNK == 0)
    own.chunk = bmoa_map_to_write(own_path(path), end, BMOA_LOG_CHUNK, own.chunk);
  memcpy(own.chunk + (end % BMOA_LOG_CHUNK), event, size);
  thread->log_end = end + size;
}

void bmoa_mark_threads(void) {
  process.is_marked = !bmoa_order->marks_each;
  for (size_t i = 0; i < MAX_THREADS; i++) {
    BmoaTraceThread *thread = __atomic_load_n(&process.threads[i], __ATOMIC_ACQUIRE);
    if (!thread || (bmoa_order->marks_each && thread != __bmoa_trace_thread))
      continue;
    thread->is_marked = true;
    for (uint32_t site = 0; site < bmoa_order->site_count; site++) {
      BmoaTally *tally = bmoa_tally(thread, site);
      tally->marked_count = bmoa_count(tally);
      tally->marked_digest = tally->digest;
    }
  }
}

uint64_t bmoa_position(BmoaTraceThread *thread) {
  uint64_t position = 0;
  for (uint32_t i = 0; i < process.landmark_count; i++)
    position += bmoa_count(bmoa_tally(thread, process.landmarks[i]));
  return position;
}

BmoaTape *bmoa_open_tape(uint32_t site, size_t size, uint64_t *is_borrowed) {
  const BmoaSiteOrder *order = bmoa_site_order(site);
  bool records = order->flags & BMOA_ORDER_RECORD;
  const char *folder = records ? process.folder : (const char *)bmoa_order + order->tape_folder;
  BmoaStream stream = 0;
  bmoa_own_stream(&stream);
  char path[PATH_MAX + NAME_BYTES];
  char *name = stpcpy(append_number(stpcpy(stpncpy(path, folder, PATH_MAX), "/tape-"), site), "-");
  append_number(name, stream);
  if (records)
    return bmoa_map_to_write(path, 0, size, NULL);
  BmoaTape *tape = bmoa_map_to_read(path);
  /* A thread or rank that the other side lacks gets what the first one had. */
  append_number(name, bmoa_stream(0, process.number, 0));
  *is_borrowed = !tape;
  return tape ? tape : bmoa_map_to_read(path);
}
