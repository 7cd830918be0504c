/* A site is an instruction together with the calls that led to it. */
#include "trap/trap.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

enum { MAX_SITES = 4096 };

static char list_path[PATH_MAX], program_path[PATH_MAX];
static uintptr_t libm_start, libm_end;
/* Each is a digest of addresses, with the tag in its low bits. */
static uint64_t known[MAX_SITES];

typedef struct {
  uintptr_t address; /* becomes that in the file */
  const char *file;
} Lookup;

static int find_file(struct dl_phdr_info *file, size_t size, void *data) {
  (void)size;
  Lookup *lookup = data;
  for (const ElfW(Phdr) *part = file->dlpi_phdr; part < file->dlpi_phdr + file->dlpi_phnum;
       part++) {
    uintptr_t start = file->dlpi_addr + part->p_vaddr;
    if (part->p_type != PT_LOAD || !(part->p_flags & PF_X))
      continue;
    if (strstr(file->dlpi_name, "/libm.so")) {
      libm_start = start;
      libm_end = start + part->p_memsz;
    }
    if (lookup->address - start < part->p_memsz) {
      *lookup = (Lookup){lookup->address - file->dlpi_addr,
                         *file->dlpi_name ? file->dlpi_name : program_path};
      return 1;
    }
  }
  return 0;
}

void bmoa_sites_start(const char *directory) {
  (void)snprintf(list_path, sizeof list_path, "%s/" BMOA_TRAP_SITES, directory);
  if (readlink("/proc/self/exe", program_path, sizeof program_path - 1) < 0)
    *program_path = 0;
  dl_iterate_phdr(find_file, &(Lookup){0});
}

bool bmoa_is_in_libm(uintptr_t address) {
  return address >= libm_start && address < libm_end;
}

typedef struct {
  Stack *stack;
  uintptr_t interrupted;
} Walk;

/* The frames of libm do not count, so a call of it is one site. */
static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *data) {
  const Walk *walk = data;
  Stack *stack = walk->stack;
  uintptr_t address = _Unwind_GetIP(frame);
  if (!stack->count) {
    stack->count = address == walk->interrupted;
  } else if (stack->count == 1 && !stack->return_from_libm && bmoa_is_in_libm(*stack->addresses)) {
    if (bmoa_is_in_libm(address))
      return _URC_NO_REASON;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives addresses as numbers */
    stack->return_from_libm = (uintptr_t *)_Unwind_GetCFA(frame) - 1;
    *stack->addresses = address - 1;
  } else if (address) {
    stack->addresses[stack->count++] = address - 1;
  }
  return stack->count < MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void bmoa_stack_read(Stack *stack, uintptr_t interrupted, uintptr_t instruction) {
  *stack = (Stack){.addresses = {instruction}};
  _Unwind_Backtrace(add_frame, &(Walk){stack, interrupted});
  stack->count += !stack->count;
}

static uint64_t mix(uint64_t digest, uint64_t more) {
  digest = (digest ^ more) * 0x9E3779B97F4A7C15;
  return digest ^ digest >> 32;
}

bool bmoa_sites_append(const char *line) {
  int list = open(list_path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644);
  bool is_written = list >= 0 && write(list, line, strlen(line)) == (ssize_t)strlen(line);
  close(list);
  return is_written;
}

static uint32_t list_site(const Stack *stack) {
  static const uint32_t tags = (1U << BMOA_TAG_BITS) - 1;
  char line[2 * PATH_MAX];
  Lookup frames[MAX_FRAMES];
  uint64_t digest = 0;
  for (unsigned i = 0; i < stack->count; i++) {
    frames[i] = (Lookup){stack->addresses[i], ""};
    dl_iterate_phdr(find_file, &frames[i]);
    digest = mix(digest, *frames[i].file ? frames[i].address : 0);
  }
  uint32_t tag = digest % tags + 1;
  size_t length = (size_t)snprintf(line, sizeof line, "%u", tag);
  for (unsigned i = 0; i < stack->count && length + strlen(frames[i].file) + 32 < sizeof line; i++)
    length += (size_t)snprintf(line + length, sizeof line - length, "\t%lx\t%s", frames[i].address,
                               basename(frames[i].file));
  stpcpy(line + length, "\n");
  return bmoa_sites_append(line) ? tag : 0;
}

/* Two threads may list a site twice, and so does one whose place here another has taken. */
uint32_t bmoa_site_tag(const Stack *stack) {
  uint64_t digest = 0;
  for (unsigned i = 0; i < stack->count; i++)
    digest = mix(digest, stack->addresses[i]);
  uint64_t *place = &known[digest % MAX_SITES];
  uint64_t entry = __atomic_load_n(place, __ATOMIC_RELAXED);
  if (entry >> BMOA_TAG_BITS != digest >> BMOA_TAG_BITS) {
    entry = digest >> BMOA_TAG_BITS << BMOA_TAG_BITS | list_site(stack);
    __atomic_store_n(place, entry, __ATOMIC_RELAXED);
  }
  return entry & ((1U << BMOA_TAG_BITS) - 1);
}
