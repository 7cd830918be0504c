#include "shadow/calls.h"

#include "shadow/report.h"
#include "shadow/shadow.h"

#include <string.h>

__attribute__((visibility("default"))) _Thread_local BmoaCall bmoa_call;
/* The call of the innermost instrumented variadic function. */
static _Thread_local BmoaCall variadic_call;

static bool argument_matches(const BmoaCall *call, unsigned index, BmoaType type,
                             const void *native) {
  const BmoaArgument *argument = &call->site->arguments[index];
  return argument->type == type && argument->size == native_formats[type].space &&
         memcmp(call->frame + argument->offset, native, native_formats[type].size) == 0;
}

/* Goes round, since a list may be printed twice, or out of order with %2$f. */
static const void *next_argument(BmoaCall *call, unsigned first, BmoaType type,
                                 const void *native) {
  for (unsigned tried = first; tried < call->site->count; tried++) {
    call->cursor++;
    if (call->cursor < first || call->cursor >= call->site->count)
      call->cursor = first;
    if (argument_matches(call, call->cursor, type, native))
      return call->frame + call->site->arguments[call->cursor].offset;
  }
  return NULL;
}

const void *calls_next_argument(BmoaType type, const void *native) {
  const void *found = bmoa_call.signature ? next_argument(&bmoa_call, 1, type, native) : NULL;
  if (found)
    return found;
  if (variadic_call.frame)
    return next_argument(&variadic_call, variadic_call.site->first_variadic, type, native);
  return NULL;
}

static void spoil_result(const BmoaArgument *result, char *frame) {
  DECLARE_SHADOW(shadow);
  shadow.spoiled = BMOA_SPOILED_BY_UNHANDLED;
  for (size_t at = 0; at < result->size; at += native_formats[result->type].space) {
    native_to_mpfr(shadow.value, result->type, frame + result->offset + at);
    shadow_write(result->type, frame + result->offset + at, &shadow);
  }
}

/* A function that makes floating-point values from none is a source of exact inputs. One that
 * computes them from others is an operation without a rule. */
void bmoa_foreign_call(const BmoaCallSite *site, char *frame) {
  const BmoaArgument *result = &site->arguments[0];
  bmoa_call.signature = 0;
  bmoa_clear(frame + result->offset, result->size);
  if (site->rounds) {
    bmoa_unhandled(site->site, false);
    spoil_result(result, frame);
  }
}

void bmoa_variadic_enter(BmoaCall *saved, char *frame) {
  *saved = variadic_call;
  variadic_call = (BmoaCall){.frame = frame, .site = bmoa_call.site};
}

void bmoa_variadic_leave(const BmoaCall *saved) {
  variadic_call = *saved;
}

/* What is left of one kind of argument registers, as a variadic function saved them. */
typedef struct {
  char *next, *end;
  size_t size;
} Registers;

typedef struct {
  Registers registers[BMOA_IN_MEMORY];
  char *stack;
} ArgumentAreas;

#ifdef __aarch64__
enum { SPILL_ENDS_REGISTERS = true };

static ArgumentAreas areas_of(const void *list) {
  struct {
    char *stack, *integer_end, *float_end;
    int integer_offset, float_offset;
  } fields;
  memcpy(&fields, list, sizeof fields);
  return (ArgumentAreas){{{fields.integer_end + fields.integer_offset, fields.integer_end, 8},
                          {fields.float_end + fields.float_offset, fields.float_end, 16}},
                         fields.stack};
}
#else
enum { SPILL_ENDS_REGISTERS = false };

static ArgumentAreas areas_of(const void *list) {
  struct {
    unsigned integer_offset, float_offset;
    char *stack, *saved;
  } fields;
  memcpy(&fields, list, sizeof fields);
  return (ArgumentAreas){{{fields.saved + fields.integer_offset, fields.saved + 48, 8},
                          {fields.saved + fields.float_offset, fields.saved + 176, 16}},
                         fields.stack};
}
#endif

static bool copy_to_registers(Registers *registers, const BmoaArgument *argument,
                              const char *from) {
  if (registers->next + argument->registers * registers->size > registers->end) {
    if (SPILL_ENDS_REGISTERS)
      registers->next = registers->end;
    return false;
  }
  size_t piece = argument->size / argument->registers;
  for (unsigned i = 0; i < argument->registers; i++, registers->next += registers->size)
    bmoa_copy(registers->next, from + i * piece, piece);
  return true;
}

/* Puts the shadows where va_arg will find the values. */
void bmoa_variadic_start(void *list) {
  ArgumentAreas areas = areas_of(list);
  Registers *floats = &areas.registers[BMOA_IN_FLOAT_REGISTERS];
  bmoa_clear(floats->next, floats->end - floats->next);
  if (!variadic_call.frame)
    return;
  const BmoaCallSite *site = variadic_call.site;
  for (unsigned i = site->first_variadic; i < site->count; i++) {
    const BmoaArgument *argument = &site->arguments[i];
    const char *from = variadic_call.frame + argument->offset;
    if (argument->passing != BMOA_IN_MEMORY &&
        copy_to_registers(&areas.registers[argument->passing], argument, from))
      continue;
    size_t alignment = argument->alignment > 8 ? argument->alignment : 8;
    areas.stack += -(uintptr_t)areas.stack % alignment;
    bmoa_copy(areas.stack, from, argument->size);
    areas.stack += argument->size;
  }
}
