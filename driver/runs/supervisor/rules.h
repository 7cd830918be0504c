/* The system calls that the supervisor handles, for each kind of program that it can run. */
#pragma once

#include "runs/supervisor/files.h"
#include "runs/supervisor/peers.h"
#include "runs/supervisor/programs.h"
#include "runs/supervisor/sockets.h"

#include <sys/resource.h>

/* A call stops only if `argument & mask` equals `value`, or only if it differs. */
typedef struct {
  int argument;
  uint32_t mask; /* 0: it always stops */
  uint32_t value;
  bool equals;
} Condition;

typedef struct {
  long number;
  void (*action)(Use *); /* NULL: the call seems to be missing */
  int folder, path, flags;
  Condition condition;
} Rule;

typedef struct {
  uint32_t architecture; /* an AUDIT_ARCH_ value */
  unsigned word_size;
  const Rule *rules;
  size_t count;
} RuleSet;

extern const RuleSet native_rules;
/* On x86-64 only. */
extern const RuleSet i386_rules;

/* For rules.def. */
#define CALL_IF(name, action, folder, path, flags, condition)                                      \
  {__NR_##name, action, folder, path, flags, condition},
#define CALL(name, action, folder, path, flags) {__NR_##name, action, folder, path, flags, {0}},
#define MISSING(name) CALL(name, NULL, NONE, NONE, NONE)
#define IS(argument, value) {argument, UINT32_MAX, value, true}
#define IS_SET(argument) {argument, UINT32_MAX, 0, false}
#define IS_NO_TERMINAL_REQUEST(argument) {argument, 0xff00, 'T' << 8, false}
