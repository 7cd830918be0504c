/* The command's environment. It is edited here since the plan, a file, must hold none of it. */
#pragma once

void environment_prepare(void);
