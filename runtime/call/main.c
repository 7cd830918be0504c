/* bmoa-call IMAGE ORDERS: runs functions of an instrumented file on generated inputs, confined. */
#include "call/image.h"
#include "call/invoke.h"
#include "call/memory.h"
#include "call/pools.h"
#include "call/tasks.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const uint8_t *map_file(const char *path) {
  int file = open(path, O_RDONLY);
  struct stat status;
  if (file < 0 || fstat(file, &status) != 0)
    return NULL;
  void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  return bytes == MAP_FAILED ? NULL : bytes;
}

/* Each array starts at a multiple of 8 bytes. */
static const void *take(const uint8_t **rest, size_t count, size_t size) {
  const void *taken = *rest;
  *rest += (count * size + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
  return taken;
}

static Order take_order(const uint8_t **rest) {
  const CallOrder *head = take(rest, 1, sizeof *head);
  Order order = {.head = head};
  order.reals = take(rest, head->reals, sizeof *order.reals);
  order.integers = take(rest, head->integers, sizeof *order.integers);
  order.regions = take(rest, head->regions, sizeof *order.regions);
  order.fields = take(rest, head->fields, sizeof *order.fields);
  order.moves = take(rest, head->moves, sizeof *order.moves);
  order.flag_ranges = take(rest, head->flag_ranges, sizeof *order.flag_ranges);
  order.inputs = take(rest, head->inputs, sizeof *order.inputs);
  order.cells = take(rest, head->cells, sizeof *order.cells);
  return order;
}

static int give_up(const char *what) {
  perror(what);
  return 2;
}

int main(int argc, char **argv) {
  static void (*const tasks[])(const Order *) = {[TASK_CHOOSE] = task_choose,
                                                 [TASK_REPEAT] = task_repeat,
                                                 [TASK_RECOVER] = task_recover,
                                                 [TASK_DESCRIBE] = task_describe,
                                                 [TASK_DESCRIBE_IN_PLACE] = task_describe,
                                                 [TASK_PEEK] = task_peek};
  static char buffer[1 << 16];
  const uint8_t *image = argc == 3 ? map_file(argv[1]) : NULL;
  const uint8_t *rest = image ? map_file(argv[2]) : NULL;
  if (!rest || !image_load(image))
    return give_up("cannot load the image and its orders");
  const CallProgram *program = take(&rest, 1, sizeof *program);
  memory_set_tables(take(&rest, program->tables, sizeof(CallTable)), program->tables);
  image_bind(take(&rest, program->imports, sizeof(CallImport)), program->imports);
  setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
  if (setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) != 0 || !invoke_prepare())
    return give_up("cannot confine the code");
  for (uint64_t i = 0; i < program->orders; i++) {
    Order order = take_order(&rest);
    memory_drop_pages();
    pools_start(&order);
    tasks[order.head->task](&order);
    puts(".");
  }
  _exit(fflush(stdout) == 0 ? 0 : 2);
}
