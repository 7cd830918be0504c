/* How a compiler reports to the driver, on a connection of its own.
 *
 * The compiler sends texts that end in NUL: its folder, the number of its arguments, the arguments,
 * the number of its variables and the variables. It starts work once the driver has answered with
 * a byte. When it exits it sends a byte that is 0 for success, and waits until the driver hangs up.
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
