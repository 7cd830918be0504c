/* Records the items of one PRINT or WRITE statement. Callers have entered (see log.h). */
#pragma once

#include "observe/fortran_descriptor.h"
#include "observe/line.h"
#include "observe/written.h"

/* Units are sinks apart from descriptors and addresses. */
#define BMOA_SINK_OF_UNIT(unit) ((UINTPTR_MAX / 4 + 1) ^ (uint32_t)(unit))

typedef struct {
  const void *cookie; /* the Fortran runtime's handle */
  const char *file;
  int line_number;
  uintptr_t sink; /* 0 for an internal file */
  bool unformatted;
  BmoaFortranRuntime runtime;
  const char *format, *format_end; /* what is left of it */
  unsigned repeats;                /* further items that the last edit descriptor takes */
  char letter;                     /* of that descriptor */
  BmoaLine line;
  BmoaBlock block;
} BmoaStatement;

void bmoa_statement_begin(BmoaStatement statement);
/* This thread's statement in progress with this cookie, or NULL if it puts nothing out. */
BmoaStatement *bmoa_statement_of(const void *cookie);
void bmoa_statement_add_text(BmoaStatement *statement, const char *text, size_t length);
void bmoa_statement_add_value(BmoaStatement *statement, BmoaSample sample);
void bmoa_statement_add_array(BmoaStatement *statement, const BmoaDescriptor *descriptor);
/* The same, whatever type the descriptor names. */
void bmoa_statement_add_elements(BmoaStatement *statement, const BmoaDescriptor *descriptor,
                                 BmoaElementKind kind);
void bmoa_statement_end(BmoaStatement *statement);
