#include "observe/gfortran_items.h"

#include "observe/fortran_statement.h"
#include "observe/log.h"

#include <string.h>

enum {
  IS_LIST_DIRECTED = 1 << 7,
  READS_NAMELIST = 1 << 8,
  HAS_FORMAT = 1 << 12,
  IS_INTERNAL = 1 << 14,
  HAS_NAMELIST = 1 << 15
};

enum { X87_KIND = 10 };

typedef struct {
  BmoaDescriptor descriptor;
  BmoaElementKind kind;
} Item;

/* The last variable of a namelist, whose dimensions may still follow. */
static _Thread_local Item variable;

static BmoaType real_type(size_t kind) {
  switch (kind) {
  case sizeof(float):
    return BMOA_TYPE_FLOAT;
  case sizeof(double):
    return BMOA_TYPE_DOUBLE;
  default:
    return kind == X87_KIND ? BMOA_TYPE_X87 : BMOA_TYPE_QUAD;
  }
}

static BmoaElementKind element_kind(GfortranType type, size_t kind, size_t size) {
  if (type == GFORTRAN_INTEGER && size <= sizeof(int64_t))
    return (BmoaElementKind){BMOA_TYPE_SIGNED, 1, size, false};
  if (type != GFORTRAN_REAL && type != GFORTRAN_COMPLEX)
    return (BmoaElementKind){BMOA_TYPE_NONE, 1, size, type == GFORTRAN_CHARACTER};
  return (BmoaElementKind){real_type(kind), type == GFORTRAN_COMPLEX ? 2 : 1,
                           kind == X87_KIND ? sizeof(long double) : kind, false};
}

static void describe(Item *item, void *base, GfortranElement element, size_t kind) {
  item->kind = element_kind((GfortranType)element.type, kind, element.size);
  item->descriptor.base = base;
  item->descriptor.element_size = element.size;
  item->descriptor.rank = (uint8_t)element.rank;
}

static void set_dimension(Item *item, int index, GfortranDimension dimension) {
  BmoaDescriptor *descriptor = &item->descriptor;
  descriptor->dimensions[index].extent = dimension.upper_bound - dimension.lower_bound + 1;
  descriptor->dimensions[index].stride = dimension.stride * (ptrdiff_t)descriptor->element_size;
}

static void add_item(const GfortranStatement *parameters, const Item *item) {
  BmoaStatement *statement = bmoa_statement_of(parameters);
  if (statement)
    bmoa_statement_add_elements(statement, &item->descriptor, item->kind);
}

static void begin(const GfortranStatement *parameters, uintptr_t sink) {
  const char *format = parameters->flags & HAS_FORMAT ? parameters->format : NULL;
  bmoa_statement_begin((BmoaStatement){
      .cookie = parameters,
      .file = parameters->file,
      .line_number = parameters->line,
      .sink = sink,
      .unformatted = !(parameters->flags & (IS_LIST_DIRECTED | HAS_FORMAT | HAS_NAMELIST)),
      .runtime = BMOA_GFORTRAN,
      .format = format,
      .format_end = format ? format + parameters->format_length : NULL});
}

void bmoa_gfortran_begin(const GfortranStatement *parameters) {
  if (!bmoa_enter())
    return;
  uintptr_t sink = parameters->flags & IS_INTERNAL ? 0 : BMOA_SINK_OF_UNIT(parameters->unit);
  BmoaStatement *namelist = parameters->flags & HAS_NAMELIST ? bmoa_statement_of(parameters) : NULL;
  if (namelist) {
    namelist->sink = sink;
    add_item(parameters, &variable);
  } else {
    begin(parameters, sink);
  }
  bmoa_leave();
}

void bmoa_gfortran_add_scalar(const GfortranStatement *parameters, GfortranType type, void *address,
                              size_t kind) {
  if (!bmoa_enter())
    return;
  Item item;
  describe(&item, address, (GfortranElement){.size = kind, .type = (int8_t)type}, kind);
  add_item(parameters, &item);
  bmoa_leave();
}

void bmoa_gfortran_add_array(const GfortranStatement *parameters, const GfortranArray *array,
                             int kind) {
  if (!bmoa_enter())
    return;
  Item item;
  describe(&item, array->base, array->element, (size_t)kind);
  for (int i = 0; i < array->element.rank; i++)
    set_dimension(&item, i, array->dimensions[i]);
  add_item(parameters, &item);
  bmoa_leave();
}

void bmoa_gfortran_end(const GfortranStatement *parameters) {
  if (!bmoa_enter())
    return;
  BmoaStatement *statement = bmoa_statement_of(parameters);
  if (statement)
    bmoa_statement_end(statement);
  bmoa_leave();
}

void bmoa_gfortran_add_variable(const GfortranStatement *parameters, const char *name,
                                void *address, GfortranElement element, int kind) {
  if (parameters->flags & READS_NAMELIST || !bmoa_enter())
    return;
  if (bmoa_statement_of(parameters))
    add_item(parameters, &variable);
  else
    begin(parameters, 0); /* its unit is not set yet */
  BmoaStatement *statement = bmoa_statement_of(parameters);
  if (statement) {
    bmoa_statement_add_text(statement, "\n", 1);
    bmoa_statement_add_text(statement, name, strlen(name));
  }
  describe(&variable, address, element, (size_t)kind);
  bmoa_leave();
}

void bmoa_gfortran_add_dimension(int index, GfortranDimension dimension) {
  set_dimension(&variable, index, dimension);
}
