/* MPI libraries let ranks copy straight from and to each other's memory. Landlock forbids that
 * between processes that were confined apart, so a thread of the supervisor that stays outside
 * copies for them. */
#pragma once

#include "runs/supervisor/use.h"

/* Comes before the supervisor confines itself. */
void peers_prepare(void);

/* For process_vm_readv and process_vm_writev. */
void peer_read(Use *use);
void peer_write(Use *use);
