/* The memory that a function sees. A page appears when it is first touched, so no array needs a
 * known length. What the function stored is what differs afterwards. */
#pragma once

#include "call/order.h"

void memory_set_tables(const CallTable *all, size_t count);
/* Code lies from CALL_IMAGE up to this address. */
void memory_set_code_end(uint64_t end);
/* Gives every page the contents that it has in `next`, which must outlive the call. */
void memory_start(const Input *next, unsigned most_pages);
/* Afterwards, the pages that are there are those that were touched. */
void memory_drop_pages(void);
/* From the fault handler. END_RETURNED if the access can now go on. */
CallEnd memory_provide(uint64_t address);
/* How many pages were filled since memory_start, and how many of those were new. */
unsigned memory_pages(void);
unsigned memory_faults(void);
bool memory_has_page(unsigned region, int64_t offset);

/* All NaNs have the same `bits`, since their sign and payload are the compiler's to choose. */
typedef void (*ValueVisitor)(unsigned region, int64_t offset, uint64_t bits, void *data);
/* Visits the result, and each value that the function changed. */
void memory_visit_changes(ValueVisitor visit, void *data);
/* Right after memory_drop_pages and memory_start: visits the value of one place, if there is any.
 */
void memory_visit_original(unsigned region, int64_t offset, ValueVisitor visit, void *data);

/* In place of the C library's, on REGION_HEAP. */
void *heap_allocate(size_t alignment, size_t size);
size_t heap_size_of(const void *block);
void heap_free(void *block);
