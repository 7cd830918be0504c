#include "repeats/moved_run.h"

#include <elf.h>
#include <stdio.h>

static Elf32_Ehdr header_of(const char *path) {
  Elf32_Ehdr header = {0};
  FILE *file = fopen(path, "re");
  if (file && fread(&header, sizeof header, 1, file) != 1)
    header.e_type = ET_NONE;
  if (file)
    fclose(file);
  return header;
}

/* An emulator loads every program at one place. */
static gboolean has_fixed_address(gpointer product G_GNUC_UNUSED, gpointer path,
                                  gpointer unused G_GNUC_UNUSED) {
  Elf32_Ehdr header = header_of(path);
  return header.e_type == ET_EXEC || header.e_machine != header_of("/proc/self/exe").e_machine;
}

bool moved_run_try(const SideBuild *side, const Trial *plain, Trial **moved, GError **error) {
  /* GNU's linkers take the first, and LLVM's the second. */
  static const char *const ways[] = {"-Wl,-Ttext-segment=0x23450000",
                                     "-Wl,--image-base=0x23450000"};
  if (!g_hash_table_find(plain->linked->replacements, has_fixed_address, NULL))
    return true;
  for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
    LinkEdit link = side->link ? *side->link : (LinkEdit){0};
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (link.flags)
      g_strv_builder_addv(builder, (const char **)link.flags);
    g_strv_builder_add(builder, ways[i]);
    g_auto(GStrv) flags = g_strv_builder_end(builder);
    link.flags = flags;
    g_autoptr(GError) failure = NULL;
    g_autoptr(Trial) trial =
        engine_try(side->engine, &(TrialRequest){side->objects, &link, .patient = true}, &failure);
    if (trial && run_status_equal(&trial->status, &plain->status))
      *moved = trial_ref(trial);
    if (trial)
      return true;
    if (!error_is(failure, ERROR_TOOL)) {
      g_propagate_error(error, g_steal_pointer(&failure));
      return false;
    }
  }
  return true;
}
