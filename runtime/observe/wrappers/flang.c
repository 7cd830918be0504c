/* flang's runtime: PRINT and WRITE. Each statement is a Begin call, one call for each item, and an
 * End call. */
#include "observe/fortran_statement.h"
#include "observe/wrappers/wrap.h"

#include <string.h>

typedef void *Cookie;

typedef struct {
  const char *name;
  size_t count;
  const struct {
    const char *name;
    const BmoaDescriptor *descriptor;
  } *items;
} Namelist;

#define IO(name) "_FortranAio" #name

#define FORMAT .format = format, .format_end = format ? format + length : NULL

#define WRAP_BEGIN(name, parameters, names, ...)                                                   \
  WRAP_AS(Cookie, name, IO(name), LIST parameters, const char *file, int line) {                   \
    Cookie cookie = real_##name(LIST names, file, line);                                           \
    if (bmoa_enter()) {                                                                            \
      bmoa_statement_begin((BmoaStatement){cookie, file, line, __VA_ARGS__});                      \
      bmoa_leave();                                                                                \
    }                                                                                              \
    return cookie;                                                                                 \
  }

/* `action` uses `statement`. */
#define OBSERVE(action)                                                                            \
  if (bmoa_enter()) {                                                                              \
    BmoaStatement *statement = bmoa_statement_of(cookie);                                          \
    if (statement)                                                                                 \
      (action);                                                                                    \
    bmoa_leave();                                                                                  \
  }

#define WRAP_ITEM(name, parameters, names, action)                                                 \
  WRAP_AS(bool, name, IO(name), Cookie cookie, LIST parameters) {                                  \
    OBSERVE(action)                                                                                \
    UNOBSERVED_FROM_HERE;                                                                          \
    return real_##name(cookie, LIST names);                                                        \
  }

static void add_reals(BmoaStatement *statement, BmoaType type, const void *real,
                      const void *imaginary) {
  bmoa_statement_add_value(statement, bmoa_sample_argument(type, real));
  if (imaginary)
    bmoa_statement_add_value(statement, bmoa_sample_argument(type, imaginary));
}

static void add_namelist(BmoaStatement *statement, const Namelist *group) {
  for (size_t i = 0; i < group->count; i++) {
    bmoa_statement_add_text(statement, "\n", 1);
    bmoa_statement_add_text(statement, group->items[i].name, strlen(group->items[i].name));
    bmoa_statement_add_array(statement, group->items[i].descriptor);
  }
}

#define WRAP_INTEGER(bits)                                                                         \
  WRAP_ITEM(OutputInteger##bits, (int##bits##_t value), (value),                                   \
            bmoa_statement_add_value(statement, bmoa_sample_stored_integer(&value, sizeof value)))

#define WRAP_REAL(bits, type, kind)                                                                \
  WRAP_ITEM(OutputReal##bits, (type value), (value), add_reals(statement, kind, &value, NULL))     \
  WRAP_ITEM(OutputComplex##bits, (type real, type imaginary), (real, imaginary),                   \
            add_reals(statement, kind, &real, &imaginary))

// clang-format off
WRAP_BEGIN(BeginExternalListOutput, (int unit), (unit), .sink = BMOA_SINK_OF_UNIT(unit))
WRAP_BEGIN(BeginExternalFormattedOutput,
           (const char *format, size_t length, const void *array, int unit),
           (format, length, array, unit), .sink = BMOA_SINK_OF_UNIT(unit), FORMAT)
WRAP_BEGIN(BeginUnformattedOutput, (int unit), (unit), .unformatted = true)
WRAP_BEGIN(BeginInternalListOutput, (char *text, size_t size, void **scratch, size_t room),
           (text, size, scratch, room), .sink = 0)
WRAP_BEGIN(BeginInternalFormattedOutput,
           (char *text, size_t size, const char *format, size_t length, const void *array,
            void **scratch, size_t room),
           (text, size, format, length, array, scratch, room), FORMAT)
WRAP_BEGIN(BeginInternalArrayListOutput, (const void *text, void **scratch, size_t room),
           (text, scratch, room), .sink = 0)
WRAP_BEGIN(BeginInternalArrayFormattedOutput,
           (const void *text, const char *format, size_t length, const void *array, void **scratch,
            size_t room),
           (text, format, length, array, scratch, room), FORMAT)

WRAP_INTEGER(8)
WRAP_INTEGER(16)
WRAP_INTEGER(32)
WRAP_INTEGER(64)
WRAP_REAL(32, float, BMOA_TYPE_FLOAT)
WRAP_REAL(64, double, BMOA_TYPE_DOUBLE)
WRAP_ITEM(OutputLogical, (bool value), (value), bmoa_statement_add_text(statement, "", 0))
WRAP_ITEM(OutputAscii, (const char *text, size_t length), (text, length),
          bmoa_statement_add_text(statement, text, length))
WRAP_ITEM(OutputDescriptor, (const BmoaDescriptor *array), (array),
          bmoa_statement_add_array(statement, array))
WRAP_ITEM(OutputNamelist, (const Namelist *group), (group), add_namelist(statement, group))
// clang-format on

/* It may call the program's own output procedure, which is observed in turn. */
WRAP_AS(bool, OutputDerivedType, IO(OutputDerivedType), Cookie cookie, const BmoaDescriptor *array,
        const void *procedures) {
  OBSERVE(bmoa_statement_add_array(statement, array))
  return real_OutputDerivedType(cookie, array, procedures);
}

WRAP_AS(int, EndIoStatement, IO(EndIoStatement), Cookie cookie) {
  OBSERVE(bmoa_statement_end(statement))
  UNOBSERVED_FROM_HERE;
  return real_EndIoStatement(cookie);
}
