/* What a launcher's ranks put in /dev/shm stays on their node, in a folder of the run's own there.
 * The run's working folder would not do: it is slow, and each node needs its own names. */
#pragma once

#include <stdbool.h>

#define SHARED_MEMORY "/dev/shm"

/* Starts to use the node's folder, if the run needs one. */
void node_join(void);
/* The folder, which holds what it stands for below "dev/shm"; or NULL. */
const char *node_folder(void);
/* The last task to leave a node copies what is left there to its TASK_NODE_FILES. */
void node_leave(void);
/* Leaves, if that is still to do, and saves nothing. */
void node_abandon(void);
