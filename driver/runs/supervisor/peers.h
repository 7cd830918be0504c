/* MPI libraries let ranks copy straight from and to each other's memory. Landlock forbids that
 * between processes that were confined apart, so the supervisor, which is outside, copies for them.
 */
#pragma once

#include "runs/supervisor/use.h"

/* For process_vm_readv and process_vm_writev. */
void peer_read(Use *use);
void peer_write(Use *use);
