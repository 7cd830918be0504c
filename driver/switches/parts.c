#include "switches/parts.h"

/* A function that calls more than this many only hands out work, and would make a huge part. */
enum { MAX_CALLEES = 100 };

static GHashTable *find_helpers(const Catalog *catalog) {
  GHashTable *helpers = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < catalog->functions->len; i++) {
    Function *function = catalog->functions->pdata[i];
    if ((function->facts->helper || function->acts_inlined) &&
        function->callees->len <= MAX_CALLEES)
      g_hash_table_add(helpers, function);
  }
  for (guint i = 0; i < catalog->functions->len; i++) {
    const GPtrArray *callees = ((const Function *)catalog->functions->pdata[i])->callees;
    for (guint c = 0; callees->len > MAX_CALLEES && c < callees->len; c++)
      g_hash_table_remove(helpers, callees->pdata[c]);
  }
  return helpers;
}

static void part_free(gpointer data) {
  Part *part = data;
  g_ptr_array_unref(part->members);
  g_hash_table_unref(part->scope);
  g_free(part);
}

/* NULL if `mechanisms` can do nothing in it. */
static Part *part_of(const Function *entry, GHashTable *helpers, BmoaMechanisms mechanisms) {
  Part *part = g_new0(Part, 1);
  *part = (Part){.entry = entry, .scope = scope_new()};
  BmoaMechanisms present = 0;
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  GPtrArray *members = part->members = g_ptr_array_new();
  g_ptr_array_add(members, (gpointer)entry);
  for (guint i = 0; i < members->len; i++) {
    const Function *member = members->pdata[i];
    scope_add(part->scope, member->facts);
    part->instructions += member->facts->instructions;
    part->rewrote |= member->rewrote;
    present |= member->facts->operations ? member->present : member->rewrote;
    for (guint c = 0; c < member->callees->len; c++)
      if (g_hash_table_contains(helpers, member->callees->pdata[c]) &&
          g_hash_table_add(seen, member->callees->pdata[c]))
        g_ptr_array_add(members, member->callees->pdata[c]);
  }
  if (!(present & mechanisms))
    g_clear_pointer(&part, part_free);
  return part;
}

Partition partition_new(const Catalog *catalog, BmoaMechanisms mechanisms,
                        const Function *sole_helper) {
  Partition partition = {g_ptr_array_new_with_free_func(part_free), g_ptr_array_new(),
                         g_ptr_array_new()};
  g_autoptr(GHashTable) helpers =
      sole_helper ? g_hash_table_new(NULL, NULL) : find_helpers(catalog);
  if (sole_helper)
    g_hash_table_add(helpers, (gpointer)sole_helper);
  for (guint i = 0; i < catalog->functions->len; i++) {
    Function *function = catalog->functions->pdata[i];
    bool is_helper = g_hash_table_contains(helpers, function);
    if (is_helper)
      g_ptr_array_add(partition.helpers, function);
    Part *part =
        !is_helper || function->facts->escapes ? part_of(function, helpers, mechanisms) : NULL;
    if (!part)
      continue;
    g_ptr_array_add(partition.parts, part);
    g_ptr_array_add(partition.entries, function);
  }
  return partition;
}

void partition_clear(Partition *partition) {
  g_ptr_array_unref(partition->parts);
  g_ptr_array_unref(partition->entries);
  g_ptr_array_unref(partition->helpers);
}
