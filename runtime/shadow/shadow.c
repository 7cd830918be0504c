#include "shadow/shadow.h"

enum { SMALLEST_PAGE = 4096 };

BmoaType shadow_type_at(const void *address, size_t room) {
  /* What is left of a shadow may outlive its memory, so stay on a page known to be mapped. */
  size_t rest_of_page = SMALLEST_PAGE - (uintptr_t)address % SMALLEST_PAGE;
  room = room < rest_of_page ? room : rest_of_page;
  for (BmoaType type = BMOA_TYPE_HALF; type <= BMOA_TYPE_QUAD; type++)
    if (native_formats[type].size <= room && shadow_is_intact(type, address))
      return type;
  return BMOA_TYPE_NONE;
}

void bmoa_forget(void *address) {
  BmoaType type = address ? shadow_type_at(address, SIZE_MAX) : BMOA_TYPE_NONE;
  if (type)
    bmoa_clear(address, native_formats[type].size);
}

int bmoa_same_shadows(const void *a, const void *b, size_t size) {
  DECLARE_SHADOW(x);
  DECLARE_SHADOW(y);
  for (size_t at = 0; at < size; at += 2) {
    BmoaType type = shadow_type_at((const char *)a + at, size - at);
    if (!type)
      continue;
    shadow_read(type, (const char *)a + at, &x);
    shadow_read(type, (const char *)b + at, &y);
    if (mpfr_lessgreater_p(x.value, y.value))
      return false;
  }
  return true;
}
