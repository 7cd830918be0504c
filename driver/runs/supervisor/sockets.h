/* Sockets that have names in the file system.
 *
 * An address has room for 107 bytes, too few for a private path. So the kernel gets a short alias,
 * which reaches a folder of the task's through the supervisor's descriptor in /proc. The socket has
 * a name there, and another at its place in the run's view. */
#pragma once

#include "runs/supervisor/use.h"

/* For these, `path` is the position of the address, and its size follows. */
void socket_bind(Use *use);
void socket_reach(Use *use);
/* The call fills the address in. */
void socket_tell_name(Use *use);

/* For these, `path` is the position of the message or messages. */
void socket_send_message(Use *use);
void socket_send_messages(Use *use);
