/* How a compiler, or a program that the build may have made, reports to the driver, on a connection
 * of its own.
 *
 * It sends texts that end in NUL: its folder, and then lists, each after its length: its arguments,
 * its variables, and (empty for a compiler) what its three standard streams lead to, and the file
 * of its code. It starts work once the driver has answered with a text. For a program that is
 * empty unless the build has linked it. Then it is a "+", and any file for a copy of its stdin.
 *
 * When a compiler exits it sends a byte that is 0 for success, and waits until the driver hangs up.
 * So the driver sees response files, sources and objects before the build can change them. */
#pragma once

#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

/* Holds the name of the driver's socket. */
#define SHIM_SOCKET_VARIABLE "BMOA_CAPTURE_SOCKET"

/* The address is abstract, so it leaves no file and does not depend on the length of TMPDIR. */
static inline struct sockaddr_un shim_address(const char *name) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  memcpy(address.sun_path + 1, name, strnlen(name, sizeof address.sun_path - 1));
  return address;
}
