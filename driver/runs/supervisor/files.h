/* What the run's view makes of the calls that read or change files. */
#pragma once

#include "runs/supervisor/use.h"

void file_look(Use *use);
void file_look_at_link(Use *use);
void file_read_link(Use *use);
void file_name_own_folder(Use *use);
void file_open(Use *use);

void file_create(Use *use);
void file_link_from(Use *use);
void file_move_from(Use *use);
void file_move_to(Use *use);
void file_remove(Use *use);
void file_remove_folder(Use *use);

/* Of mode, owner, times, size or attributes. */
void file_change(Use *use);
void file_change_link(Use *use);
void file_change_open_mode(Use *use);
void file_control(Use *use);
