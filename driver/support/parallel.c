#include "support/parallel.h"

#include <stdatomic.h>

static unsigned job_limit;
static atomic_int helpers; /* threads at work, less one */

typedef struct {
  ParallelTask task;
  void *data;
  unsigned count;
  atomic_uint next;
  _Atomic(GError *) first_error;
} Loop;

void parallel_set_jobs(int jobs) {
  job_limit = jobs > 0 ? (unsigned)jobs : 0;
}

unsigned parallel_jobs(void) {
  return job_limit ? job_limit : g_get_num_processors();
}

static bool do_next_task(Loop *loop) {
  unsigned index = loop->next++;
  if (index >= loop->count || loop->first_error)
    return false;
  GError *error = NULL;
  GError *none = NULL;
  if (loop->task(index, loop->data, &error))
    return true;
  if (!error)
    fail(&error, "internal error: a step failed and gave no reason");
  if (!atomic_compare_exchange_strong(&loop->first_error, &none, error))
    g_error_free(error);
  return true;
}

static gpointer help(gpointer loop) {
  while (do_next_task(loop)) {
  }
  helpers--;
  return NULL;
}

static bool reserve_helper(void) {
  if (++helpers < (int)parallel_jobs())
    return true;
  helpers--;
  return false;
}

bool parallel_for(unsigned count, ParallelTask task, void *data, GError **error) {
  Loop loop = {.task = task, .data = data, .count = count};
  GSList *threads = NULL;
  do {
    for (unsigned taken = loop.next + 1; taken < count && reserve_helper(); taken++)
      threads = g_slist_prepend(threads, g_thread_new("job", help, &loop));
  } while (do_next_task(&loop));

  /* While this thread waits, loops inside the last tasks can use its core. */
  helpers -= threads != NULL;
  for (GSList *thread = threads; thread; thread = thread->next)
    g_thread_join(thread->data);
  helpers += threads != NULL;
  g_slist_free(threads);
  if (loop.first_error)
    g_propagate_error(error, loop.first_error);
  return !loop.first_error;
}
