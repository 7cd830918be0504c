/* Text and data written to C streams. Compilers turn printf into these calls, so they all feed the
 * labels of the values that follow. */
#include "observe/wrappers/streams.h"

#include "observe/formatted.h"
#include "observe/wrappers/wrap.h"
#include "observe/written.h"

#include <string.h>

enum { SNIFFED_BYTES = 64 };

static void observe_text(uintptr_t sink, const char *text, size_t length) {
  if (!bmoa_enter())
    return;
  bmoa_formatted_add_text(bmoa_line_of(sink), text, length);
  bmoa_leave();
}

static bool looks_like_text(const unsigned char *data, size_t size) {
  for (size_t i = 0; i < size && i < SNIFFED_BYTES; i++)
    if (data[i] < '\t' || (data[i] > '\r' && data[i] < ' ' && data[i] != '\033'))
      return false;
  return true;
}

void bmoa_observe_data(uintptr_t sink, const void *data, size_t size, void *stream,
                       int64_t (*tell)(void *stream)) {
  if (!bmoa_enter())
    return;
  if (bmoa_holds_values(data, size))
    bmoa_block_add_bytes(&(BmoaBlock){.offset = tell(stream)}, data, size);
  if (sink && looks_like_text(data, size))
    bmoa_formatted_add_text(bmoa_line_of(sink), data, size);
  bmoa_leave();
}

static int64_t tell_stream(void *stream) {
  return ftello(stream);
}

static void observe_fwrite(const void *data, size_t size, FILE *stream) {
  bmoa_observe_data((uintptr_t)stream, data, size, stream, tell_stream);
}

static void observe_character(int character, FILE *stream) {
  observe_text((uintptr_t)stream, &(char){(char)character}, 1);
}

size_t libc_fwrite(const void *data, size_t size, size_t count, FILE *stream) __asm__("_IO_fwrite");

/* --wrap does not reach into shared libraries, but a definition does. libc++'s std::cout needs it.
 */
__attribute__((weak)) size_t observed_fwrite(const void *data, size_t size, size_t count,
                                             FILE *stream) __asm__("fwrite");
size_t observed_fwrite(const void *data, size_t size, size_t count, FILE *stream) {
  observe_fwrite(data, size * count, stream);
  return libc_fwrite(data, size, count, stream);
}

WRAP(size_t, fwrite_unlocked, const void *data, size_t size, size_t count, FILE *stream) {
  observe_fwrite(data, size * count, stream);
  return real_fwrite_unlocked(data, size, count, stream);
}

WRAP(int, fputs, const char *text, FILE *stream) {
  observe_text((uintptr_t)stream, text, strlen(text));
  return real_fputs(text, stream);
}

WRAP(int, puts, const char *text) {
  observe_text((uintptr_t)stdout, text, strlen(text));
  observe_character('\n', stdout);
  return real_puts(text);
}

WRAP(int, fputc, int character, FILE *stream) {
  observe_character(character, stream);
  return real_fputc(character, stream);
}

WRAP(int, putc, int character, FILE *stream) {
  observe_character(character, stream);
  return real_putc(character, stream);
}

WRAP(int, putchar, int character) {
  observe_character(character, stdout);
  return real_putchar(character);
}

/* The next stream may get the same address. */
WRAP(int, fclose, FILE *stream) {
  bmoa_line_forget((uintptr_t)stream);
  return real_fclose(stream);
}

static int64_t tell_offset(void *offset) {
  return *(off_t *)offset;
}

WRAP(ssize_t, pwrite, int descriptor, const void *data, size_t size, long offset) {
  bmoa_observe_data(0, data, size, &(off_t){offset}, tell_offset);
  return real_pwrite(descriptor, data, size, offset);
}

WRAP(ssize_t, pwrite64, int descriptor, const void *data, size_t size, off_t offset) {
  bmoa_observe_data(0, data, size, &offset, tell_offset);
  return real_pwrite64(descriptor, data, size, offset);
}
