/* Data written to descriptors. */
#include "observe/wrappers/streams.h"
#include "observe/wrappers/wrap.h"

#include <unistd.h>

ssize_t libc_write(int descriptor, const void *data, size_t size) __asm__("__write");

static int64_t tell_descriptor(void *descriptor) {
  return lseek(*(int *)descriptor, 0, SEEK_CUR);
}

STAND_IN ssize_t observed_write(int descriptor, const void *data, size_t size) __asm__("write");
ssize_t observed_write(int descriptor, const void *data, size_t size) {
  bmoa_observe_data(0, data, size, &descriptor, tell_descriptor);
  return libc_write(descriptor, data, size);
}
