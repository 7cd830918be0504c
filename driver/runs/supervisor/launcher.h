/* Runs the launcher, which starts the tasks whenever its queue lets it. */
#pragma once

#include "runs/protocol.h"

TaskReport launcher_supervise(void);
