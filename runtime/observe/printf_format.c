/* Three steps, since `%2$g` may use arguments in any order: learn their types from the format, take
 * them in the order of the call, and record them in the order of the text. */
#include "observe/printf_format.h"

#include "observe/formatted.h"

#include <string.h>

enum { MAX_ARGUMENTS = 128, NONE = -1, LONGEST_STRING = 4096 };

typedef enum { UNKNOWN, INT, LONG, POINTER, DOUBLE, LONG_DOUBLE } Passing;

typedef struct {
  char letter;
  Passing passing;
  unsigned bits; /* of an integer */
  int argument, width_argument, precision_argument, precision;
  const char *end;
} Conversion;

typedef struct {
  Passing passing;
  union {
    uint64_t integer;
    const char *string;
    BmoaSample real;
  };
} Argument;

static int read_number(const char **cursor) {
  int number = 0;
  for (; **cursor >= '0' && **cursor <= '9'; ++*cursor)
    number = number < LONGEST_STRING ? number * 10 + (**cursor - '0') : number;
  return number;
}

/* Reads `N$`, if it is there. */
static int read_position(const char **cursor) {
  const char *after = *cursor;
  int number = read_number(&after);
  if (number == 0 || *after != '$')
    return NONE;
  *cursor = after + 1;
  return number - 1;
}

/* Reads `*` or `*N$`, if it is there. */
static int read_star(const char **cursor, int *next) {
  if (**cursor != '*')
    return NONE;
  ++*cursor;
  int position = read_position(cursor);
  return position == NONE ? (*next)++ : position;
}

static bool is_one_of(char letter, const char *letters) {
  return letter && strchr(letters, letter);
}

static void read_type(Conversion *conversion, const char *cursor) {
  size_t modifiers = strspn(cursor, "hlLqjzZt");
  bool is_long = modifiers && *cursor != 'h';
  bool is_long_double = is_one_of(*cursor, "Lq") || (*cursor == 'l' && modifiers == 2);
  conversion->letter = cursor[modifiers];
  conversion->end = cursor + modifiers + (conversion->letter != '\0');
  conversion->bits = is_long ? 64 : 32U >> (modifiers < 2 ? modifiers : 2);
  if (is_one_of(conversion->letter, "aAeEfFgG"))
    conversion->passing = is_long_double ? LONG_DOUBLE : DOUBLE;
  else if (is_one_of(conversion->letter, "diuoxXbB"))
    conversion->passing = is_long ? LONG : INT;
  else if (is_one_of(conversion->letter, "cC"))
    conversion->passing = INT;
  else if (is_one_of(conversion->letter, "sSpn"))
    conversion->passing = POINTER;
  if (conversion->letter == 's' && is_long)
    conversion->letter = 'S';
}

/* `cursor` follows a percent sign. `next` is the argument that comes next by default. */
static Conversion read_conversion(const char *cursor, int *next) {
  Conversion conversion = {
      .argument = read_position(&cursor), .precision = NONE, .precision_argument = NONE};
  cursor += strspn(cursor, "-+ #0'I");
  conversion.width_argument = read_star(&cursor, next);
  read_number(&cursor);
  if (*cursor == '.') {
    cursor++;
    conversion.precision_argument = read_star(&cursor, next);
    conversion.precision = read_number(&cursor);
  }
  read_type(&conversion, cursor);
  if (conversion.passing != UNKNOWN && conversion.argument == NONE)
    conversion.argument = (*next)++;
  return conversion;
}

static void expect(Argument *arguments, int *count, int index, Passing passing) {
  if (index == NONE || index >= MAX_ARGUMENTS)
    return;
  while (*count <= index)
    arguments[(*count)++].passing = UNKNOWN;
  arguments[index].passing = passing;
}

/* Stops at a conversion that it does not know, whose argument could be anything. */
static int learn_types(const char *format, Argument *arguments) {
  int count = 0;
  for (int next = 0; (format = strchr(format, '%'));) {
    Conversion conversion = read_conversion(format + 1, &next);
    if (conversion.passing == UNKNOWN && !is_one_of(conversion.letter, "%m"))
      break;
    expect(arguments, &count, conversion.width_argument, INT);
    expect(arguments, &count, conversion.precision_argument, INT);
    expect(arguments, &count, conversion.argument, conversion.passing);
    format = conversion.end;
  }
  return count;
}

static void take_argument(Argument *argument, va_list *list) {
  if (argument->passing == DOUBLE) {
    double value = va_arg(*list, double);
    argument->real = bmoa_sample_argument(BMOA_TYPE_DOUBLE, &value);
  } else if (argument->passing == LONG_DOUBLE) {
    long double value = va_arg(*list, long double);
    argument->real = bmoa_sample_argument(BMOA_TYPE_LONG_DOUBLE, &value);
  } else if (argument->passing == POINTER) {
    argument->string = va_arg(*list, const char *);
  } else {
    argument->integer =
        argument->passing == LONG ? va_arg(*list, uint64_t) : va_arg(*list, unsigned);
  }
}

static BmoaSample integer_sample(const Conversion *conversion, uint64_t bits) {
  if (is_one_of(conversion->letter, "di"))
    return bmoa_sample_stored_integer(&bits, conversion->bits / 8);
  return bmoa_sample_integer(BMOA_TYPE_UNSIGNED, bits & (UINT64_MAX >> (64 - conversion->bits)));
}

static void add_string(BmoaLine *line, const Conversion *conversion, const Argument *arguments) {
  const char *string = arguments[conversion->argument].string;
  int limit = conversion->precision_argument == NONE
                  ? conversion->precision
                  : (int)arguments[conversion->precision_argument].integer;
  if (string)
    bmoa_formatted_add_text(line, string,
                            strnlen(string, limit < 0 ? LONGEST_STRING : (size_t)limit));
}

static void add_number(BmoaLine *line, const char *format, const Conversion *conversion,
                       const Argument *argument) {
  /* "%g seconds" is labelled by what follows. */
  size_t following = strcspn(conversion->end, "%\n");
  if (!bmoa_line_has_words(line) && conversion->end[following] != '%')
    bmoa_line_add_text(line, conversion->end, following);
  BmoaSite site = {.format = format,
                   .argument = (unsigned)conversion->argument,
                   .bit_pattern = is_one_of(conversion->letter, "oxXbB")};
  BmoaSample sample = conversion->passing >= DOUBLE ? argument->real
                                                    : integer_sample(conversion, argument->integer);
  bmoa_line_add_value(line, site, &sample);
}

static void add_conversion(BmoaLine *line, const char *format, const Conversion *conversion,
                           const Argument *arguments) {
  const Argument *argument = &arguments[conversion->argument];
  if (argument->passing != conversion->passing)
    return;
  if (conversion->letter == 's')
    add_string(line, conversion, arguments);
  else if (conversion->letter == 'c')
    bmoa_line_add_text(line, (const char *)&argument->integer, 1);
  else if (!is_one_of(conversion->letter, "CSpn"))
    add_number(line, format, conversion, argument);
}

void bmoa_record_printf(BmoaLine *line, const char *format, va_list arguments) {
  Argument taken[MAX_ARGUMENTS];
  int expected = learn_types(format, taken);
  int count = 0;
  va_list list;
  va_copy(list, arguments);
  for (; count < expected && taken[count].passing != UNKNOWN; count++)
    take_argument(&taken[count], &list);
  va_end(list);

  /* One call in a loop is one output, wherever on the line it prints. */
  line->position = 0;
  const char *text = format;
  for (int next = 0;;) {
    const char *percent = strchrnul(text, '%');
    bmoa_line_add_text(line, text, (size_t)(percent - text));
    if (!*percent)
      return;
    Conversion conversion = read_conversion(percent + 1, &next);
    if (conversion.passing != UNKNOWN && conversion.argument < count &&
        conversion.precision_argument < count)
      add_conversion(line, format, &conversion, taken);
    text = conversion.end;
  }
}
