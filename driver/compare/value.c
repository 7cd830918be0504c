#include "compare/value.h"

#include <math.h>

typedef unsigned __int128 Bits;

static const struct {
  const char *name;
  int exponent_bits, fraction_bits;
  int stored_unit; /* x87 stores the leading bit that other formats imply */
} formats[] = {
    [BMOA_TYPE_HALF] = {"half", 5, 10, 0},      [BMOA_TYPE_FLOAT] = {"float", 8, 23, 0},
    [BMOA_TYPE_DOUBLE] = {"double", 11, 52, 0}, [BMOA_TYPE_X87] = {"long double", 15, 63, 1},
    [BMOA_TYPE_QUAD] = {"quad", 15, 112, 0},    [BMOA_TYPE_SIGNED] = {"integer", 0, 0, 0},
    [BMOA_TYPE_UNSIGNED] = {"integer", 0, 0, 0}};

/* An integer has only a sign and a fraction. */
typedef struct {
  bool negative;
  int exponent;
  Bits fraction;
} Fields;

static int top_exponent(BmoaType type) {
  return (1 << formats[type].exponent_bits) - 1;
}

static Fields fields_of(Value value) {
  if (bmoa_is_integer(value.type)) {
    bool negative = value.type == BMOA_TYPE_SIGNED && (gint64)value.low < 0;
    return (Fields){negative, 0, negative ? -value.low : value.low};
  }
  Bits bits = (Bits)value.high << 64 | value.low;
  int fraction_bits = formats[value.type].fraction_bits;
  int above = (int)(bits >> (fraction_bits + formats[value.type].stored_unit));
  return (Fields){above >> formats[value.type].exponent_bits & 1, above & top_exponent(value.type),
                  bits & (((Bits)1 << fraction_bits) - 1)};
}

Value value_from_bytes(BmoaType type, const void *bytes) {
  guint64 words[2] = {0};
  /* A copy of constant size is many times faster. */
  if (bmoa_type_size(type) == sizeof *words)
    memcpy(words, bytes, sizeof *words);
  else if (type == BMOA_TYPE_FLOAT)
    memcpy(words, bytes, sizeof(float));
  else
    memcpy(words, bytes, bmoa_type_size(type));
  return (Value){type, words[0], words[1]};
}

BmoaClass value_class(Value value) {
  Fields fields = fields_of(value);
  if (!bmoa_is_integer(value.type) && fields.exponent == top_exponent(value.type))
    return fields.fraction ? BMOA_NAN : BMOA_INFINITE;
  return fields.exponent || fields.fraction ? BMOA_FINITE : BMOA_ZERO;
}

bool value_is_finite(Value value) {
  return value.type != BMOA_TYPE_NONE && value_class(value) <= BMOA_FINITE;
}

bool value_is_negative(Value value) {
  return fields_of(value).negative;
}

/* A finite value is +-significand * 2^scale. */
static Bits significand_of(Value value, int *scale) {
  Fields fields = fields_of(value);
  int fraction_bits = formats[value.type].fraction_bits;
  int bias = top_exponent(value.type) / 2;
  *scale = bmoa_is_integer(value.type) ? 0 : MAX(fields.exponent, 1) - bias - fraction_bits;
  return fields.fraction | (Bits)(fields.exponent != 0) << fraction_bits;
}

long double value_approximate(Value value) {
  union {
    guint64 bits;
    float as_float;
    double as_double;
  } native = {value.low};
  if (value.type == BMOA_TYPE_DOUBLE)
    return native.as_double;
  if (value.type == BMOA_TYPE_FLOAT)
    return native.as_float;
  int scale;
  long double size = (long double)significand_of(value, &scale);
  BmoaClass class = value_class(value);
  size = class == BMOA_NAN ? NAN : class == BMOA_INFINITE ? INFINITY : ldexpl(size, scale);
  return value_is_negative(value) ? -size : size;
}

void value_to_mpfr(mpfr_t result, Value value) {
  BmoaClass class = value_class(value);
  int scale;
  Bits significand = significand_of(value, &scale);
  if (class == BMOA_NAN) {
    mpfr_set_nan(result);
  } else if (class == BMOA_INFINITE) {
    mpfr_set_inf(result, 1);
  } else if (significand >> 64) {
    mpfr_set_ui_2exp(result, (guint64)(significand >> 64), 64, MPFR_RNDN);
    mpfr_add_ui(result, result, (guint64)significand, MPFR_RNDN);
    mpfr_mul_2si(result, result, scale, MPFR_RNDN);
  } else {
    mpfr_set_ui_2exp(result, (guint64)significand, scale, MPFR_RNDN);
  }
  if (value_is_negative(value))
    mpfr_neg(result, result, MPFR_RNDN);
}

static int highest_bit(Bits bits) {
  return bits >> 64 ? 127 - __builtin_clzll((guint64)(bits >> 64))
                    : 63 - __builtin_clzll((guint64)bits);
}

/* Fails if the finite, nonzero `value` has no exact counterpart. */
static bool convert_fields(Value value, BmoaType type, Fields *fields) {
  int scale;
  Bits significand = significand_of(value, &scale);
  int fraction_bits = formats[type].fraction_bits;
  int bias = top_exponent(type) / 2;
  fields->exponent = MAX(highest_bit(significand) + scale + bias, 0);
  int shift = scale - (MAX(fields->exponent, 1) - bias - fraction_bits);
  if (shift <= -128 || fields->exponent >= top_exponent(type))
    return false;
  Bits moved = shift >= 0 ? significand << shift : significand >> -shift;
  fields->fraction = moved & (((Bits)1 << fraction_bits) - 1);
  return shift >= 0 || moved << -shift == significand;
}

Value value_as(Value value, BmoaType type) {
  if (value.type == type || value.type == BMOA_TYPE_NONE || type == BMOA_TYPE_NONE ||
      bmoa_is_integer(value.type) || bmoa_is_integer(type))
    return value;
  BmoaClass class = value_class(value);
  int fraction_bits = formats[type].fraction_bits;
  Fields fields = {value_is_negative(value), class > BMOA_FINITE ? top_exponent(type) : 0,
                   (Bits)(class == BMOA_NAN) << (fraction_bits - 1)};
  if (class == BMOA_FINITE && !convert_fields(value, type, &fields))
    return value;
  Bits bits = (Bits)fields.negative << formats[type].exponent_bits | (unsigned)fields.exponent;
  if (formats[type].stored_unit)
    bits = bits << 1 | (fields.exponent != 0);
  bits = bits << fraction_bits | fields.fraction;
  return (Value){type, (guint64)bits, (guint64)(bits >> 64)};
}

static Bits steps_from_zero(Value value) {
  Fields fields = fields_of(value);
  return (Bits)fields.exponent << formats[value.type].fraction_bits | fields.fraction;
}

guint64 value_steps_between(Value a, Value b) {
  Bits x = steps_from_zero(a);
  Bits y = steps_from_zero(b);
  Bits steps = value_is_negative(a) != value_is_negative(b) ? x + y : MAX(x, y) - MIN(x, y);
  return (guint64)MIN(steps, (Bits)G_MAXINT64);
}

int type_precision(BmoaType type) {
  static const int bits[] = {[BMOA_TYPE_HALF] = 11,
                             [BMOA_TYPE_FLOAT] = FLT_MANT_DIG,
                             [BMOA_TYPE_DOUBLE] = DBL_MANT_DIG,
                             [BMOA_TYPE_X87] = 64,
                             [BMOA_TYPE_QUAD] = 113};
  return bits[type];
}

const char *type_name(BmoaType type) {
  return formats[type].name;
}

BmoaType type_from_name(const char *name) {
  for (BmoaType type = BMOA_TYPE_HALF; type <= BMOA_TYPE_UNSIGNED; type++)
    if (g_strcmp0(name, formats[type].name) == 0)
      return type;
  return BMOA_TYPE_NONE;
}

char *value_exact_text(Value value) {
  BmoaClass class = value_class(value);
  const char *sign = value_is_negative(value) ? "-" : "";
  int scale;
  Bits significand = significand_of(value, &scale);
  if (bmoa_is_integer(value.type))
    return g_strdup_printf("%s%" G_GUINT64_FORMAT, sign, (guint64)significand);
  if (class != BMOA_FINITE)
    return g_strconcat(sign, class == BMOA_NAN ? "nan" : class ? "inf" : "0x0p+0", NULL);
  int top = highest_bit(significand);
  GString *text = g_string_new(sign);
  Bits fraction = significand << (127 - top) << 1;
  g_string_append(text, fraction ? "0x1." : "0x1");
  for (; fraction; fraction <<= 4)
    g_string_append_printf(text, "%x", (unsigned)(fraction >> 124));
  g_string_append_printf(text, "p%+d", top + scale);
  return g_string_free(text, FALSE);
}

char *value_decimal_text(Value value) {
  BmoaClass class = value_class(value);
  if (bmoa_is_integer(value.type) || class > BMOA_FINITE)
    return value_exact_text(value);
  int precision = formats[value.type].fraction_bits + 1;
  MPFR_DECL_INIT(exact, VALUE_PRECISION);
  value_to_mpfr(exact, value);
  mpfr_t read;
  mpfr_init2(read, precision);
  char text[64];
  /* Starting at six digits keeps 100 from becoming 1e+02. */
  for (int digits = 6;; digits++) {
    mpfr_snprintf(text, sizeof text, "%.*Rg", digits, exact);
    mpfr_strtofr(read, text, NULL, 10, MPFR_RNDN);
    if (mpfr_equal_p(read, exact) || digits >= (int)mpfr_get_str_ndigits(10, precision))
      break;
  }
  mpfr_clear(read);
  mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
  return g_strdup(text);
}

char *value_bits_text(Value value) {
  int digits = 2 * (int)bmoa_type_size(value.type);
  if (digits <= 16)
    return g_strdup_printf("0x%0*" G_GINT64_MODIFIER "x", digits, value.low);
  return g_strdup_printf("0x%0*" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x", digits - 16,
                         value.high, value.low);
}
