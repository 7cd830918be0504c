/* Runs the launcher, which starts the tasks whenever its queue lets it. */
#pragma once

void launcher_supervise(void);

/* Gives up if the command's own `program` is a launcher, whose processes we could not follow. */
void launcher_refuse_in_command(const char *program);
