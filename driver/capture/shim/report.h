/* The shim's side of protocol.h. */
#pragma once

#include <stdbool.h>

/* Comes first. False if no driver watches. */
bool report_prepare(void);

/* Connects and sends all up to the driver's answer. Returns the connection, or -1. */
int report_introduce(const char *program, char *const *argv, char *const *environment,
                     char *const *streams);

/* For a program that runs with our streams. `code` is the file that the build may have linked: the
 * program, or a library that it has opened. It does nothing if that is the system's. Returns
 * whether the build has linked it. */
bool report_program(const char *code, const char *program, char *const *argv,
                    char *const *environment);
