/* Runs the launcher, which starts the tasks whenever its queue lets it. */
#pragma once

void launcher_supervise(void);
