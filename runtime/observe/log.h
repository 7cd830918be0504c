/* This process's values file. */
#pragma once

#include "abi/values.h"

/* Opens the file if BMOA_OUTPUT_DIR is set. Only the first call counts. */
void bmoa_log_start(char *const *argv);

/* Starts observing a call. False outside an analysis, and inside another observed call, whose work
 * must not be recorded twice. After true, bmoa_leave must follow; it restores errno. */
bool bmoa_enter(void);
void bmoa_leave(void);
/* Leaves errno as it is now. */
void bmoa_leave_with_errno(void);
/* False in a shadowed program that runs outside an analysis: it has no file, and must not lock. */
bool bmoa_log_exists(void);

void bmoa_log_note_clock(void);

/* Unlike a pthread_t, a thread's number is never reused. */
unsigned bmoa_thread_number(void);

/* The functions below this one need the lock. Returns how many forks deep the process is: when
 * that changes, earlier records belong to the parent. */
unsigned bmoa_log_lock(void);
void bmoa_log_unlock(void);

/* Zeroed room for the next record, which stays mapped. It joins the file with bmoa_log_commit. */
void *bmoa_log_reserve(BmoaRecordKind kind, size_t size);
void bmoa_log_commit(const BmoaRecord *record);
/* Takes `count` places in the order of output, and returns the first. */
uint32_t bmoa_log_take_order(size_t count);
/* Leaves `reason` (an errno) for the driver and ends the process: its results would be partial. */
_Noreturn void bmoa_log_fail(int reason);
