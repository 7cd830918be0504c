#include "execute/roundings.h"

#include "execute/code.h"
#include "execute/isa.h"

static const char math_routines[] = " "
#define BMOA_LIBM(name, ...) #name " " #name "f "
#define BMOA_LIBM_OTHER(name) #name " " #name "f "
#include "abi/libm.def"
    ;

static const char *const integer_routines[DIRECTIONS] = {[TO_EVEN] =
                                                             "^(l?l?rint|nearbyint|roundeven)f?$",
                                                         [DOWNWARDS] = "^floorf?$",
                                                         [UPWARDS] = "^ceilf?$",
                                                         [TO_ZERO] = "^truncf?$",
                                                         [TO_AWAY] = "^l?l?roundf?$"};

Roundings roundings_of_routine(const char *symbol) {
  for (Direction direction = 0; direction < DIRECTIONS; direction++)
    if (g_regex_match_simple(integer_routines[direction], symbol, G_REGEX_RAW, 0))
      return roundings_to_integer(direction);
  return is_among(symbol, math_routines) && !routine_is_exactly_defined(symbol)
             ? hash_bytes(0, symbol, strlen(symbol)) * FIRST_ROUTINE_BIT
             : 0;
}

Roundings roundings_join(Roundings a, Roundings b) {
  return (a ^ b) | (a & b & (FIRST_ROUTINE_BIT - 1));
}
