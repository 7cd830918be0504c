/* Turns the calls of compilers into steps of the history. */
#pragma once

#include "capture/call.h"
#include "capture/origin.h"

/* For a call that has just succeeded, while its files are as it left them. */
bool record_call(Recording *recording, const Call *call, GError **error);
