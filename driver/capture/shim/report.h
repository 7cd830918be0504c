/* The shim's side of protocol.h. */
#pragma once

/* Connects and sends all up to the driver's answer. Returns the connection, or -1. */
int report_introduce(const char *program, char *const *argv, char *const *environment,
                     char *const *streams);

/* For a program that is about to run with our streams. It does nothing for the system's. */
void report_program(const char *program, char *const *argv, char *const *environment);
