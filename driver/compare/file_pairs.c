#include "compare/file_pairs.h"

#include "compare/run_words.h"

const char *file_name(const char *path) {
  // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): a list of files holds no NULL
  const char *below = strchr(path, '/');
  /* A written file that is called stdout keeps its folder. */
  return below && !g_str_equal(below, "/stdout") && !g_str_equal(below, "/stderr") ? below + 1
                                                                                   : path;
}

/* A file that has no namesake, and whose name fits a mask. */
typedef struct {
  PathPair *pair;
  int side;
  GBytes *content;
} Stray;

static void stray_clear(gpointer stray) {
  g_bytes_unref(((Stray *)stray)->content);
}

static int by_content(gconstpointer a, gconstpointer b) {
  return span_compare(span_of(((const Stray *)a)->content), span_of(((const Stray *)b)->content));
}

static void join(const Stray *a, const Stray *b) {
  PathPair *base = a->side ? b->pair : a->pair;
  PathPair *other = a->side ? a->pair : b->pair;
  base->paths[1] = g_steal_pointer(&other->paths[1]);
}

static bool is_alone(const PathPair *pair) {
  return !pair->paths[0] != !pair->paths[1];
}

/* Names say nothing here. Equal files are partners, and the rest in the order of their contents. */
static void pair_strays(GArray *strays, bool equal_only) {
  g_auto(GQueue) waiting = G_QUEUE_INIT;
  for (guint i = 0; i < strays->len; i++) {
    Stray *stray = &g_array_index(strays, Stray, i);
    if (equal_only && waiting.length && by_content(g_queue_peek_head(&waiting), stray) != 0)
      g_queue_clear(&waiting);
    if (!is_alone(stray->pair))
      continue;
    if (waiting.length && ((Stray *)g_queue_peek_head(&waiting))->side != stray->side)
      join(g_queue_pop_head(&waiting), stray);
    else
      g_queue_push_tail(&waiting, stray);
  }
}

static void pair_by_mask(const Observation *const runs[2], GArray *pairs, const Mask *mask) {
  g_autoptr(GArray) strays = g_array_new(FALSE, FALSE, sizeof(Stray));
  g_array_set_clear_func(strays, stray_clear);
  size_t counts[] = {0, 0};
  for (guint i = 0; i < pairs->len; i++) {
    PathPair *pair = &g_array_index(pairs, PathPair, i);
    int side = !pair->paths[0];
    g_autoptr(GArray) fields = is_alone(pair) ? fields_of_path(pair->paths[side]) : NULL;
    if (!fields || !mask_fits(mask, fields))
      continue;
    counts[side]++;
    g_array_append_vals(strays,
                        &(Stray){pair, side, observation_file(runs[side], pair->paths[side])}, 1);
  }
  /* With more files than ever varied, the name of one of them is a result. */
  if (MIN(counts[0], counts[1]) > mask->files)
    return;
  g_array_sort(strays, by_content);
  guint64 ranks[] = {0, 0};
  for (guint i = 0; i < strays->len; i++) {
    const Stray *stray = &g_array_index(strays, Stray, i);
    stray->pair->family = mask_hash(mask);
    stray->pair->alias = hash_text(HASH_START, stray->pair->paths[stray->side]);
    stray->pair->key = hash_number(mask_hash(mask), ranks[stray->side]++);
  }
  pair_strays(strays, true);
  pair_strays(strays, false);
}

/* Each command says where its run writes, as in `-o one.csv` and `-o two.csv`. */
static void pair_by_run_words(GArray *pairs, char *const *run_words) {
  g_autoptr(GHashTable) waiting = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  FOR_EACH (PathPair, pair, pairs) {
    if (!is_alone(pair))
      continue;
    g_autofree char *name = run_words_take_out(pair->paths[!pair->paths[0]], run_words);
    PathPair *base = g_hash_table_lookup(waiting, name);
    if (pair->paths[0]) {
      g_hash_table_insert(waiting, g_steal_pointer(&name), pair);
    } else if (base && is_alone(base)) {
      base->paths[1] = g_steal_pointer(&pair->paths[1]);
      base->alias = pair->key;
    }
  }
}

static void add_pair(GArray *pairs, const char *base, const char *other) {
  guint64 key = hash_text(HASH_START, base ? base : other);
  g_array_append_vals(pairs, &(PathPair){{base, other}, key, 0, key}, 1);
}

GArray *pair_files(const Observation *base, const Observation *other, const GPtrArray *masks,
                   char *const *run_words) {
  GArray *pairs = g_array_new(FALSE, FALSE, sizeof(PathPair));
  g_autoptr(GHashTable) unpaired = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < other->files->len; i++)
    g_hash_table_add(unpaired, other->files->pdata[i]);
  for (guint i = 0; i < base->files->len; i++) {
    add_pair(pairs, base->files->pdata[i], g_hash_table_lookup(unpaired, base->files->pdata[i]));
    g_hash_table_remove(unpaired, base->files->pdata[i]);
  }
  for (guint i = 0; i < other->files->len; i++)
    if (g_hash_table_contains(unpaired, other->files->pdata[i]))
      add_pair(pairs, NULL, other->files->pdata[i]);
  for (guint i = 0; i < masks->len; i++)
    pair_by_mask((const Observation *[]){base, other}, pairs, masks->pdata[i]);
  if (run_words && *run_words)
    pair_by_run_words(pairs, run_words);
  guint kept = 0;
  for (guint i = 0; i < pairs->len; i++) {
    PathPair pair = g_array_index(pairs, PathPair, i);
    if (pair.paths[0] || pair.paths[1])
      g_array_index(pairs, PathPair, kept++) = pair;
  }
  return g_array_set_size(pairs, kept);
}
