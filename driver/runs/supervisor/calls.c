#include "runs/supervisor/calls.h"

#include "runs/supervisor/rules.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The message of a stop is an index into these. */
static const RuleSet *const rule_sets[] = {
    &native_rules,
#ifdef __x86_64__
    &i386_rules,
#endif
};
enum { RULE_SETS = sizeof rule_sets / sizeof *rule_sets };

void calls_handle(pid_t thread, unsigned long message) {
  if (message >= RULE_SETS)
    give_up(END_ERROR, "cannot isolate the run: the command starts a 32-bit program, which can "
                       "be traced on x86-64 only");
  const RuleSet *set = rule_sets[message];
  Call call;
  if (!call_read(&call, thread, set->word_size))
    return;
  for (const Rule *rule = set->rules; rule < set->rules + set->count && !call.answered; rule++)
    if (rule->number == call.number && rule->action) {
      Use use = {
          .call = &call, .folder = rule->folder, .path = rule->path, .flags_at = rule->flags};
      use.flags = rule->flags != NONE ? (int)call.argument[rule->flags] : 0;
      rule->action(&use);
    }
  call_resume(&call);
}

/* Calls that are newer than the rules look as on an older kernel. */
enum { FIRST_UNKNOWN_CALL = 452, SEEMS_MISSING = SECCOMP_RET_ERRNO | ENOSYS };

typedef struct {
  struct sock_filter code[BPF_MAXINSNS];
  unsigned short length;
} Filter;

static void emit(Filter *filter, uint16_t code, uint32_t value, uint8_t if_true, uint8_t if_false) {
  filter->code[filter->length++] = (struct sock_filter){code, if_true, if_false, value};
}

static void load(Filter *filter, size_t offset) {
  emit(filter, BPF_LD | BPF_W | BPF_ABS, (uint32_t)offset, 0, 0);
}

static void give(Filter *filter, uint32_t verdict) {
  emit(filter, BPF_RET | BPF_K, verdict, 0, 0);
}

/* What becomes of the calls from number `first` up to the next range. */
typedef struct {
  uint32_t first;
  uint32_t verdict;
  const Condition *condition; /* or NULL */
} Range;

static void add_verdict(Filter *filter, const Range *range) {
  const Condition *condition = range->condition;
  if (condition) {
    load(filter, offsetof(struct seccomp_data, args) + (condition->argument * sizeof(uint64_t)));
    emit(filter, BPF_ALU | BPF_AND | BPF_K, condition->mask, 0, 0);
    emit(filter, BPF_JMP | BPF_JEQ | BPF_K, condition->value, condition->equals,
         !condition->equals);
    give(filter, SECCOMP_RET_ALLOW);
  }
  give(filter, range->verdict);
}

/* A binary search, since the kernel tries the filter on every number when it is installed. */
static void add_search(Filter *filter, const Range *ranges, size_t count) {
  if (count == 1) {
    add_verdict(filter, ranges);
    return;
  }
  size_t half = count / 2;
  unsigned test = filter->length;
  emit(filter, BPF_JMP | BPF_JGE | BPF_K, ranges[half].first, 0, 0);
  add_search(filter, ranges, half);
  unsigned distance = filter->length - test - 1;
  if (distance > UINT8_MAX)
    abort();
  filter->code[test].jt = (uint8_t)distance;
  add_search(filter, ranges + half, count - half);
}

static void add_rule_set(Filter *filter, unsigned index) {
  const RuleSet *set = rule_sets[index];
  Range ranges[FIRST_UNKNOWN_CALL + 1];
  for (uint32_t number = 0; number <= FIRST_UNKNOWN_CALL; number++)
    ranges[number] =
        (Range){number, number < FIRST_UNKNOWN_CALL ? SECCOMP_RET_ALLOW : SEEMS_MISSING, NULL};
  for (const Rule *rule = set->rules; rule < set->rules + set->count; rule++) {
    ranges[rule->number].verdict = rule->action ? SECCOMP_RET_TRACE | index : SEEMS_MISSING;
    ranges[rule->number].condition = rule->condition.mask ? &rule->condition : NULL;
  }
  size_t count = 1;
  for (const Range *next = ranges + 1; next <= ranges + FIRST_UNKNOWN_CALL; next++)
    if (next->verdict != ranges[count - 1].verdict ||
        next->condition != ranges[count - 1].condition)
      ranges[count++] = *next;

  emit(filter, BPF_JMP | BPF_JEQ | BPF_K, set->architecture, 1, 0);
  unsigned to_next_set = filter->length;
  emit(filter, BPF_JMP | BPF_JA, 0, 0, 0);
  load(filter, offsetof(struct seccomp_data, nr));
  add_search(filter, ranges, count);
  filter->code[to_next_set].k = filter->length - to_next_set - 1;
}

bool calls_install_filter(void) {
  static Filter filter;
  load(&filter, offsetof(struct seccomp_data, arch));
  for (unsigned index = 0; index < RULE_SETS; index++)
    add_rule_set(&filter, index);
  give(&filter, SECCOMP_RET_TRACE | RULE_SETS);
  /* Without SPEC_ALLOW, older kernels slow the program down with speculation barriers. */
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                 &(struct sock_fprog){filter.length, filter.code}) == 0;
}
