#include "compare/decimals.h"

#include "compare/text_scan.h"

#include <math.h>

enum { LONGEST = 400 };

typedef struct {
  double value;
  long double unit; /* of its last digit */
  int digits;       /* significant ones */
  bool fits;        /* a double has all of them */
} Decimal;

bool decimal_is_integer(Span number) {
  for (size_t i = 0; i < number.size; i++)
    if (!g_ascii_isdigit(number.data[i]) && (i || !strchr("+-", number.data[i])))
      return false;
  return number.size < LONGEST;
}

bool decimal_is_real(Span number) {
  return !decimal_is_integer(number) && number.size < LONGEST &&
         read_number(number, NOTATION_PLAIN).text.size == number.size &&
         !memchr(number.data, '*', number.size) && !memchr(number.data, 'x', number.size);
}

static Decimal decimal_of(Span number) {
  char text[LONGEST] = "";
  memcpy(text, number.data, MIN(number.size, sizeof text - 1));
  g_strdelimit(text, "dD", 'e');
  Decimal decimal = {.value = g_ascii_strtod(text, NULL)};
  int decimals = 0;
  const char *p = text;
  for (bool has_point = false; *p && !g_ascii_isalpha(*p); p++) {
    decimal.digits += g_ascii_isdigit(*p) && (decimal.digits || *p != '0');
    decimals += has_point;
    has_point |= *p == '.';
  }
  /* The shortest digits of a large value are padded with zeros. */
  for (const char *last = p - 1; !strchr(text, '.') && decimal.digits > 1 && *last == '0'; last--) {
    decimal.digits--;
    decimals--;
  }
  decimal.unit = powl(10, (*p ? (long double)g_ascii_strtoll(p + 1, NULL, 10) : 0) - decimals);
  char again[LONGEST + G_ASCII_DTOSTR_BUF_SIZE];
  decimal.fits = decimal.digits <= DBL_DECIMAL_DIG;
  if (!decimal.fits) {
    g_snprintf(again, sizeof again, "%.*e", decimal.digits - 1, decimal.value);
    decimal.fits = strtold(again, NULL) == strtold(text, NULL);
  }
  return decimal;
}

static Value as_float(double value) {
  return value_from_bytes(BMOA_TYPE_FLOAT, &(float){(float)value});
}

/* As its shortest digits, or as the nine that tell every float. */
static bool prints_a_float(const Decimal *decimal) {
  if (!isfinite(decimal->value) || decimal->digits == FLT_DECIMAL_DIG)
    return !(fabsl(decimal->value - (long double)(float)decimal->value) > decimal->unit / 2);
  g_autofree char *shortest = value_decimal_text(as_float(decimal->value));
  return g_ascii_strtod(shortest, NULL) == decimal->value;
}

long double decimals_read(const Span *numbers, size_t count, Printer *printer, Value *values) {
  Decimal longest = {0};
  bool all_fit = true;
  bool are_promoted = true;
  bool are_floats = printer->shows_last_places;
  long double coarsest = 0;
  for (size_t i = 0; i < count; i++) {
    values[i] = (Value){0};
    if (!numbers[i].data)
      continue;
    Decimal decimal = decimal_of(numbers[i]);
    values[i] = value_from_bytes(BMOA_TYPE_DOUBLE, &decimal.value);
    if (isfinite(decimal.value) &&
        (decimal.digits > longest.digits ||
         (decimal.digits == longest.digits && decimal.unit > longest.unit)))
      longest = decimal;
    coarsest = decimal.digits < DBL_DECIMAL_DIG ? fmaxl(coarsest, decimal.unit) : coarsest;
    all_fit &= decimal.fits;
    are_promoted &= value_as(values[i], BMOA_TYPE_FLOAT).type == BMOA_TYPE_FLOAT;
    are_floats = are_floats && decimal.digits <= FLT_DECIMAL_DIG && prints_a_float(&decimal);
  }
  are_floats = (are_floats && longest.digits > FLT_DIG + 1) ||
               (are_promoted && longest.digits > FLT_DECIMAL_DIG && all_fit);
  for (size_t i = 0; are_floats && i < count; i++)
    if (values[i].type)
      values[i] = as_float((double)value_approximate(values[i]));
  long double last_place = ldexpl(1, ilogb(fmax(fabs(longest.value), DBL_MIN)) + 1 - DBL_MANT_DIG);
  printer->is_exact |= longest.digits == DBL_DECIMAL_DIG && coarsest > longest.unit;
  bool has_all_digits = longest.digits > DBL_DIG && longest.unit <= last_place;
  if (are_floats ||
      (all_fit && (has_all_digits || (printer->is_exact && longest.digits >= DBL_DIG))))
    return 0;
  /* A larger one may have as many digits, and so fewer decimals. */
  long double blur = longest.unit / 2;
  for (size_t i = 0; i < count; i++)
    if (values[i].type && value_is_finite(values[i]) && longest.value != 0)
      blur = fmaxl(blur, longest.unit / 2 * fabsl(value_approximate(values[i]) / longest.value));
  return fmaxl(blur, last_place);
}
