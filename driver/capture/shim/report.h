/* The shim's side of protocol.h. */
#pragma once

/* Connects and sends all up to the driver's answer. Returns the connection, or -1. */
int report_introduce(const char *program, char *const *argv, char *const *environment,
                     char *const *streams);

/* For a program that runs with our streams. `code` is the file that the build may have linked: the
 * program, or a library that it has opened. It does nothing if that is the system's. */
void report_program(const char *code, const char *program, char *const *argv,
                    char *const *environment);
