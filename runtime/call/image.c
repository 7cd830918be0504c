#include "call/image.h"

#include "call/invoke.h"
#include "call/memory.h"
#include "call/redzones.h"

#include <dlfcn.h>
#include <elf.h>
#include <string.h>
#include <sys/mman.h>

static bool map_at(uint64_t start, uint64_t end) {
  return mmap(at_address(start), end - start, PROT_READ | PROT_WRITE,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) != MAP_FAILED;
}

/* Nothing of it stays writable: variables are tables, which lie where no segment has contents. */
bool image_load(const uint8_t *file) {
  const Elf64_Ehdr *header = (const void *)file;
  const Elf64_Phdr *segments = (const void *)(file + header->e_phoff);
  uint64_t end = CALL_IMAGE;
  for (const Elf64_Phdr *segment = segments; segment < segments + header->e_phnum; segment++)
    if (segment->p_type == PT_LOAD && segment->p_filesz)
      end = segment->p_vaddr + segment->p_filesz;
  memory_set_code_end(end);
  if (!map_at(CALL_STATE, end))
    return false;
  for (const Elf64_Phdr *segment = segments; segment < segments + header->e_phnum; segment++)
    if (segment->p_type == PT_LOAD && segment->p_filesz)
      memcpy(at_address(segment->p_vaddr), file + segment->p_offset, segment->p_filesz);
  __builtin___clear_cache(at_address(CALL_IMAGE), at_address(end));
  return mprotect(at_address(CALL_IMAGE), end - CALL_IMAGE, PROT_READ | PROT_EXEC) == 0;
}

static void *allocate(size_t size) {
  return heap_allocate(1, size);
}

static void *allocate_zeros(size_t count, size_t size) {
  return memset(allocate(count * size), 0, count * size);
}

static void *allocate_size_first(size_t size, size_t alignment) {
  return heap_allocate(alignment, size);
}

static int allocate_into(void **block, size_t alignment, size_t size) {
  *block = heap_allocate(alignment, size);
  return 0;
}

static void *reallocate(void *block, size_t size) {
  size_t old_size = heap_size_of(block);
  void *moved = memcpy(allocate(size), block, old_size < size ? old_size : size);
  heap_free(block);
  return moved;
}

/* One thread runs, and nothing is destroyed. */
static int guard_is_open(const char *guard) {
  return !*guard;
}

static void close_guard(char *guard) {
  *guard = 1;
}

static int do_nothing(void) {
  return 0;
}

static void trap(void) {
  invoke_stop(END_TRAP);
}

static void refuse(void) {
  invoke_stop(END_IMPORT);
}

static const struct {
  const char *names;
  void *routine; /* NULL: the C library's */
} routines[] = {
    {" memcpy memmove memset memcmp bcmp memchr strlen strcmp strncmp abs labs llabs div "
     "ldiv __errno_location ldexp ldexpf frexp frexpf modf modff scalbn scalbnf copysign "
     "copysignf ",
     NULL},
    {" __memcpy_chk __memmove_chk ", (void *)memmove},
    {" __memset_chk ", (void *)memset},
    {" malloc _Znwm _Znam ", (void *)allocate},
    {" calloc ", (void *)allocate_zeros},
    {" realloc ", (void *)reallocate},
    {" aligned_alloc memalign ", (void *)heap_allocate},
    {" _ZnwmSt11align_val_t _ZnamSt11align_val_t ", (void *)allocate_size_first},
    {" posix_memalign ", (void *)allocate_into},
    {" free _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm _ZdlPvSt11align_val_t _ZdaPvSt11align_val_t "
     "_ZdlPvmSt11align_val_t ",
     (void *)heap_free},
    {" __cxa_guard_acquire ", (void *)guard_is_open},
    {" __cxa_guard_release ", (void *)close_guard},
    {" __cxa_atexit ", (void *)do_nothing},
    {" abort __assert_fail __stack_chk_fail ", (void *)trap}};

static bool is_among(const char *name, const char *names) {
  for (const char *at = strstr(names, name); at; at = strstr(at + 1, name))
    if (at[-1] == ' ' && at[strlen(name)] == ' ')
      return true;
  return false;
}

/* A library's handle also finds what the libraries below it define. */
static void *defined_by(const char *library, const char *name) {
  void *handle = dlopen(library, RTLD_NOW);
  void *routine = handle ? dlsym(handle, name) : NULL;
  Dl_info info;
  return routine && dladdr(routine, &info) && strstr(info.dli_fname, library) ? routine : NULL;
}

static void *routine_named(const char *name) {
  for (size_t i = 0; i < COUNT_OF(routines); i++)
    if (is_among(name, routines[i].names))
      return routines[i].routine ? routines[i].routine : dlsym(RTLD_DEFAULT, name);
  const char *library = strncmp(name, "_ZGV", strlen("_ZGV")) == 0 ? "libmvec.so.1" : "libm.so.6";
  void *routine = redzones_routine(name);
  routine = routine ? routine : defined_by(library, name);
  /* The compiler's helpers for arithmetic have names like __mulsc3. */
  if (!routine && name[0] == '_' && name[1] == '_' && !strchr(name + 2, '_'))
    routine = defined_by("libgcc_s.so.1", name);
  return routine ? routine : (void *)refuse;
}

void image_bind(const CallImport *imports, size_t count) {
  for (const CallImport *import = imports; import < imports + count; import++)
    if (import->slot)
      *(void **)at_address(import->slot) = routine_named(import->name);
}
