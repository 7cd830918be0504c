#include "execute/types.h"

#include <dwarf.h>

enum { MOST_MEMBERS = 1024, OPEN_ARRAY = 256, LONGEST_LIST_OF_COUNTS = 4, WORD = 8 };

/* Where a type lies in the whole: `count` times, `stride` bytes apart. */
typedef struct {
  uint32_t offset, count, stride;
  const char *name, *own_name;
  bool is_alone; /* a parameter, or a member of a struct */
  bool is_restrict;
  unsigned vector_bytes;
} Spot;

typedef struct {
  Flat *flat;
  FlatUse use;
} Walk;

static void add_type(const Walk *walk, Dwarf_Die type, Spot spot);

bool type_of(Dwarf_Die *die, Dwarf_Die *type) {
  Dwarf_Attribute attribute;
  return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) != NULL;
}

Dwarf_Word number_of(Dwarf_Die *die, unsigned attribute, Dwarf_Word fallback) {
  Dwarf_Attribute found;
  Dwarf_Word number = 0;
  return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) == 0 ? number
                                                                                     : fallback;
}

/* Past typedefs and qualifiers. False for void. */
static bool peel(Dwarf_Die *type, bool *is_restrict) {
  for (int tag = dwarf_tag(type);
       tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
       tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type;
       tag = dwarf_tag(type)) {
    *is_restrict |= tag == DW_TAG_restrict_type;
    if (!type_of(type, type))
      return false;
  }
  return true;
}

/* 0 if it is not a constant. */
static Dwarf_Word length_of(Dwarf_Die *array) {
  Dwarf_Word length = 1;
  FOR_EACH_CHILD (range, array)
    if (dwarf_tag(range) == DW_TAG_subrange_type)
      length *=
          number_of(range, DW_AT_count, number_of(range, DW_AT_upper_bound, (Dwarf_Word)-1) + 1);
  return length;
}

static uint32_t size_of(Dwarf_Die type) {
  Dwarf_Die element;
  if (!peel(&type, &(bool){false}))
    return 0;
  int tag = dwarf_tag(&type);
  Dwarf_Word size = tag == DW_TAG_array_type && type_of(&type, &element)
                        ? MAX(length_of(&type), 1) * size_of(element)
                        : WORD;
  bool is_record =
      tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
  return (uint32_t)MIN(number_of(&type, DW_AT_byte_size, is_record ? 0 : size), G_MAXINT32);
}

static Member *add_member(const Walk *walk, Spot spot, CallKind kind, unsigned size) {
  Flat *flat = walk->flat;
  Member member = {{spot.offset, spot.count, spot.count > 1 ? spot.stride : size, 0, kind, size},
                   g_strdup(spot.name),
                   .is_restrict = spot.is_restrict,
                   .vector_bytes = spot.vector_bytes};
  flat->alignment = MAX(flat->alignment, MAX(size, spot.vector_bytes));
  flat->size = MAX(flat->size, spot.offset + (spot.count - 1) * member.field.stride + size);
  g_array_append_val(flat->members, member);
  return &g_array_index(flat->members, Member, flat->members->len - 1);
}

static bool is_named(Spot spot, const char *pattern) {
  return spot.own_name &&
         g_regex_match_simple(pattern, spot.own_name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* A name only steers which values come first: a stride also gets those of any other count. */
static void add_integer(const Walk *walk, Spot spot, unsigned size, bool is_signed) {
  bool is_stride =
      spot.own_name && (strcasestr(spot.own_name, "stride") || strcasestr(spot.own_name, "pitch") ||
                        strcasestr(spot.own_name, "linesize") ||
                        (g_str_has_prefix(spot.own_name, "ld") && strlen(spot.own_name) == 3));
  bool counts = spot.is_alone && spot.count <= LONGEST_LIST_OF_COUNTS && !spot.vector_bytes &&
                (size >= sizeof(int) || !*spot.name);
  add_member(walk, spot,
             !counts     ? KIND_INTEGER
             : is_stride ? KIND_STRIDE
                         : KIND_COUNT,
             size)
      ->is_signed = is_signed;
}

static void add_array(const Walk *walk, Spot spot, uint32_t length, uint32_t size,
                      void (*add)(const Walk *, Dwarf_Die, Spot), Dwarf_Die element) {
  g_autofree char *name =
      g_strconcat(spot.name, g_str_has_suffix(spot.name, "[]") ? "" : "[]", NULL);
  spot.name = name;
  if (spot.count == 1 || spot.stride == length * size) {
    spot.count *= length;
    spot.stride = size;
    add(walk, element, spot);
    return;
  }
  for (uint32_t i = 0; i < length && i <= MOST_MEMBERS; i++, spot.offset += size)
    add(walk, element, spot);
}

static void add_half_of_complex(const Walk *walk, Dwarf_Die type, Spot spot) {
  add_member(walk, spot, KIND_REAL, size_of(type) / 2);
}

static void add_base(const Walk *walk, Dwarf_Die type, Spot spot) {
  Dwarf_Word encoding = number_of(&type, DW_AT_encoding, DW_ATE_signed);
  unsigned size = size_of(type);
  unsigned part = encoding == DW_ATE_complex_float ? size / 2 : size;
  if (!part || part > WORD || part & (part - 1) || g_strcmp0(dwarf_diename(&type), "__bf16") == 0)
    walk->flat->left_out =
        g_intern_string(dwarf_diename(&type) ? dwarf_diename(&type) : "a wide number");
  else if (encoding == DW_ATE_complex_float)
    add_array(walk, spot, 2, part, add_half_of_complex, type);
  else if (encoding == DW_ATE_float || encoding == DW_ATE_boolean)
    add_member(walk, spot, encoding == DW_ATE_float ? KIND_REAL : KIND_BOOL, size);
  else
    add_integer(walk, spot, size, encoding == DW_ATE_signed || encoding == DW_ATE_signed_char);
}

static void add_pointer(const Walk *walk, Dwarf_Die type, Spot spot) {
  const GArray *members = walk->flat->members;
  const Member *before = members->len ? &g_array_index(members, Member, members->len - 1) : NULL;
  bool follows = before ? before->field.kind >= KIND_POINTER : !*spot.name;
  bool is_end = follows && is_named(spot, "(^|_)(end|finish)(_|$)|^_*last$");
  Member *member = add_member(walk, spot, is_end ? KIND_END : KIND_POINTER, WORD);
  member->has_pointee = type_of(&type, &member->pointee) &&
                        peel(&member->pointee, &(bool){false}) && size_of(member->pointee);
}

static void add_field(const Walk *walk, Dwarf_Die *field, Spot spot) {
  Dwarf_Die type;
  if (!type_of(field, &type))
    return;
  const char *own_name = dwarf_diename(field);
  g_autofree char *name = g_strconcat(spot.name, own_name ? "." : NULL, own_name, NULL);
  spot.offset += number_of(field, DW_AT_data_member_location, 0);
  spot = (Spot){spot.offset, spot.count, spot.stride, name, own_name, .is_alone = true};
  Dwarf_Word bits = number_of(field, DW_AT_bit_size, 0);
  if (!bits) {
    add_type(walk, type, spot);
    return;
  }
  Dwarf_Word first = number_of(field, DW_AT_data_bit_offset, 0);
  Dwarf_Word end = dwarf_hasattr(field, DW_AT_data_bit_offset)
                       ? first + bits
                       : (Dwarf_Word)size_of(type) * CHAR_BIT;
  for (Dwarf_Word byte = first / CHAR_BIT; byte * CHAR_BIT < end; byte++) {
    Spot of_byte = spot;
    of_byte.offset += byte;
    add_member(walk, of_byte, KIND_INTEGER, 1);
  }
}

static bool is_field(Dwarf_Die *die) {
  return (dwarf_tag(die) == DW_TAG_member && !dwarf_hasattr(die, DW_AT_declaration)) ||
         dwarf_tag(die) == DW_TAG_inheritance;
}

/* A union is generated as its first member of the full size. */
static void add_record(const Walk *walk, Dwarf_Die type, Spot spot) {
  bool takes_one = dwarf_tag(&type) == DW_TAG_union_type && walk->use != FLAT_CLASSIFY;
  Dwarf_Die largest;
  uint32_t largest_size = 0;
  walk->flat->is_by_reference |=
      number_of(&type, DW_AT_calling_convention, 0) == DW_CC_pass_by_reference;
  if (dwarf_hasattr(&type, DW_AT_declaration))
    walk->flat->left_out = "a type that is only declared";
  FOR_EACH_CHILD (field, &type) {
    Dwarf_Die own;
    if (is_field(field) && !takes_one) {
      add_field(walk, field, spot);
    } else if (is_field(field) && type_of(field, &own) && size_of(own) > largest_size) {
      largest = *field;
      largest_size = size_of(own);
    }
  }
  if (largest_size)
    add_field(walk, &largest, spot);
}

static void add_type(const Walk *walk, Dwarf_Die type, Spot spot) {
  Dwarf_Die element;
  if (walk->flat->members->len >= MOST_MEMBERS)
    walk->flat->left_out = "a struct of too many members";
  if (walk->flat->members->len >= MOST_MEMBERS || !peel(&type, &spot.is_restrict))
    return;
  walk->flat->alignment = MAX(walk->flat->alignment, number_of(&type, DW_AT_alignment, 1));
  switch (dwarf_tag(&type)) {
  case DW_TAG_base_type:
  case DW_TAG_enumeration_type:
    add_base(walk, type, spot);
    break;
  case DW_TAG_pointer_type:
  case DW_TAG_reference_type:
  case DW_TAG_rvalue_reference_type:
    add_pointer(walk, type, spot);
    break;
  case DW_TAG_structure_type:
  case DW_TAG_class_type:
  case DW_TAG_union_type:
    add_record(walk, type, spot);
    break;
  case DW_TAG_array_type:
    spot.vector_bytes = dwarf_hasattr(&type, DW_AT_GNU_vector) ? size_of(type) : 0;
    spot.is_alone &= *spot.name != '\0';
    /* A struct may end in an array of any length. */
    if (type_of(&type, &element) && size_of(element))
      add_array(walk, spot,
                length_of(&type) ? (uint32_t)length_of(&type)
                : *spot.name     ? OPEN_ARRAY
                                 : 1,
                size_of(element), add_type, element);
    break;
  case DW_TAG_subroutine_type:
    break;
  default:
    walk->flat->left_out = "a type of an unknown kind";
  }
}

static void member_clear(gpointer member) {
  g_free(((Member *)member)->name);
}

Flat flatten(Dwarf_Die type, const char *name, FlatUse use) {
  Flat flat = {g_array_new(FALSE, FALSE, sizeof(Member)), size_of(type), .alignment = 1};
  g_array_set_clear_func(flat.members, member_clear);
  add_type(&(Walk){&flat, use}, type,
           (Spot){.count = 1, .name = "", .own_name = name, .is_alone = use != FLAT_DATA});
  return flat;
}

void flat_clear(Flat *flat) {
  g_clear_pointer(&flat->members, g_array_unref);
}
