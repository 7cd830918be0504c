/* Reads every link, dataset and attribute of an HDF5 file, which a NetCDF-4 file is too. How they
 * are laid out, compressed and dated is no result. */
#include "runs/unpack/container.h"

#include <hdf5.h>

static void release(const hid_t *id) {
  if (*id >= 0)
    H5Idec_ref(*id);
}
#define HANDLE __attribute__((cleanup(release))) hid_t

/* `count` elements of a type in memory, one after the other. */
typedef struct {
  const Container *container;
  hid_t object; /* that they are from */
  const char *name;
  hid_t type;
  const char *data;
  size_t count;
} Elements;

static bool add_elements(Elements elements);

static void list_text(const Elements *elements, const char *text) {
  g_autofree char *name = g_strescape(elements->name, NULL);
  g_autofree char *escaped = g_strescape(text ? text : "", NULL);
  g_string_append_printf(elements->container->listing, "%s: %s\n", name, escaped);
}

static bool add_numbers(const Elements *elements, BmoaType type) {
  if (!container_has_room(elements->count))
    return false;
  container_add(elements->container, elements->name, type, elements->data,
                H5Tget_size(elements->type), elements->count);
  return true;
}

/* Bytes and short integers are mostly images and masks, which would take many times their size. */
static bool add_digest(const Elements *elements) {
  g_autofree char *digest =
      g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)elements->data,
                                  elements->count * H5Tget_size(elements->type));
  g_autofree char *text = g_strconcat("sha256_", digest, NULL);
  list_text(elements, text);
  return true;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the type
static bool add_member(Elements elements, unsigned index) {
  HANDLE type = H5Tget_member_type(elements.type, index);
  char *member = H5Tget_member_name(elements.type, index);
  g_autofree char *name = g_strconcat(elements.name, ".", member, NULL);
  H5free_memory(member);
  size_t size = H5Tget_size(type);
  size_t stride = H5Tget_size(elements.type);
  const char *first = elements.data + H5Tget_member_offset(elements.type, index);
  g_autofree char *column = g_malloc_n(elements.count + 1, size);
  for (size_t i = 0; i < elements.count; i++)
    memcpy(column + (i * size), first + (i * stride), size);
  return add_elements(
      (Elements){elements.container, elements.object, name, type, column, elements.count});
}

/* One element of a type whose elements differ in size. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the type
static bool add_irregular(Elements elements, const char *element) {
  size_t size = H5Tget_size(elements.type);
  if (H5Tget_class(elements.type) == H5T_STRING) {
    g_autofree char *text = H5Tis_variable_str(elements.type) > 0
                                ? g_strdup(*(char *const *)element)
                                : g_strndup(element, size);
    list_text(&elements, text);
    return true;
  }
  if (H5Tget_class(elements.type) == H5T_REFERENCE) {
    char target[PATH_MAX] = "";
    bool is_named = H5Tequal(elements.type, H5T_STD_REF_OBJ) > 0 &&
                    H5Rget_name(elements.object, H5R_OBJECT, element, target, sizeof target) >= 0;
    list_text(&elements, target);
    return is_named;
  }
  const hvl_t *sequence = (const hvl_t *)element;
  g_autofree char *length = g_strdup_printf("%zu elements", sequence->len);
  list_text(&elements, length);
  HANDLE inner = H5Tget_super(elements.type);
  return add_elements((Elements){elements.container, elements.object, elements.name, inner,
                                 sequence->p, sequence->len});
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the type
static bool add_elements(Elements elements) {
  size_t size = H5Tget_size(elements.type);
  bool added = true;
  switch (H5Tget_class(elements.type)) {
  case H5T_FLOAT:
    return size >= sizeof(float) && size <= sizeof(double) &&
           add_numbers(&elements, size == sizeof(float) ? BMOA_TYPE_FLOAT : BMOA_TYPE_DOUBLE);
  case H5T_INTEGER:
    return size == sizeof(gint32) || size == sizeof(gint64)
               ? add_numbers(&elements, BMOA_TYPE_SIGNED)
               : add_digest(&elements);
  case H5T_COMPOUND:
    for (int i = 0; added && i < H5Tget_nmembers(elements.type); i++)
      added = add_member(elements, (unsigned)i);
    return added;
  case H5T_ARRAY: {
    HANDLE inner = H5Tget_super(elements.type);
    elements.count *= size / MAX(H5Tget_size(inner), 1);
    elements.type = inner;
    return add_elements(elements);
  }
  case H5T_STRING:
  case H5T_REFERENCE:
  case H5T_VLEN:
    for (size_t i = 0; added && i < elements.count; i++)
      added = add_irregular(elements, elements.data + (i * size));
    return added;
  default:
    return add_digest(&elements);
  }
}

static void list_shape(const Elements *elements, hid_t space) {
  hsize_t sizes[H5S_MAX_RANK];
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "elements of %zu bytes", H5Tget_size(elements->type));
  for (int i = 0, rank = H5Sget_simple_extent_dims(space, sizes, NULL); i < rank; i++)
    g_string_append_printf(text, " [%llu]", (unsigned long long)sizes[i]);
  list_text(elements, text->str);
}

/* Of a dataset or an attribute. */
static bool add_contents(const Container *container, hid_t object, const char *name) {
  bool is_attribute = H5Iget_type(object) == H5I_ATTR;
  HANDLE stored = is_attribute ? H5Aget_type(object) : H5Dget_type(object);
  HANDLE space = is_attribute ? H5Aget_space(object) : H5Dget_space(object);
  HANDLE type = H5Tget_native_type(stored, H5T_DIR_ASCEND);
  hssize_t count = H5Sget_simple_extent_npoints(space);
  g_autofree char *data = type >= 0 && count >= 0 && container_has_room((size_t)count)
                              ? g_try_malloc0_n((size_t)count + 1, H5Tget_size(type))
                              : NULL;
  if (!data || (is_attribute ? H5Aread(object, type, data)
                             : H5Dread(object, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data)) < 0)
    return false;
  Elements elements = {container, object, name, type, data, (size_t)count};
  list_shape(&elements, space);
  bool added = add_elements(elements);
  H5Dvlen_reclaim(type, space, H5P_DEFAULT, data);
  return added;
}

static herr_t add_attribute(hid_t object, const char *name, const H5A_info_t *info G_GNUC_UNUSED,
                            void *data) {
  const Elements *owner = data;
  HANDLE attribute = H5Aopen(object, name, H5P_DEFAULT);
  g_autofree char *whole = g_strconcat(owner->name, "@", name, NULL);
  return attribute >= 0 && add_contents(owner->container, attribute, whole) ? 0 : -1;
}

static bool add_object(const Container *container, hid_t file, const char *path) {
  HANDLE object = H5Oopen(file, path, H5P_DEFAULT);
  Elements owner = {.container = container, .name = path};
  if (object < 0 || (H5Iget_type(object) == H5I_DATASET && !add_contents(container, object, path)))
    return false;
  if (H5Iget_type(object) != H5I_DATASET)
    list_text(&owner, H5Iget_type(object) == H5I_GROUP ? "group" : "type");
  return H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, NULL, add_attribute, &owner) >= 0;
}

static herr_t add_link(hid_t file, const char *name, const H5L_info_t *link, void *container) {
  g_autofree char *path = g_strconcat("/", name, NULL);
  if (link->type == H5L_TYPE_HARD)
    return add_object(container, file, path) ? 0 : -1;
  g_autofree char *target = g_malloc0(link->u.val_size + 1);
  herr_t status = H5Lget_val(file, name, target, link->u.val_size, H5P_DEFAULT);
  for (size_t i = 0; i < link->u.val_size; i++)
    target[i] = (char)(target[i] ? target[i] : ' ');
  list_text(&(Elements){.container = container, .name = path}, target);
  return status;
}

bool unpack_hdf5(const Container *container) {
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
  HANDLE file = H5Fopen(container->path, H5F_ACC_RDONLY, H5P_DEFAULT);
  return file >= 0 && add_object(container, file, "/") &&
         H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, add_link, (void *)container) >= 0;
}
