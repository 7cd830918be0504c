#include "switches/screen.h"

#include "abi/abi.h"
#include "search/minimize.h"
#include "support/parallel.h"
#include "support/progress.h"
#include "switches/parts.h"
#include "switches/policy.h"

/* Below both, a real build takes hardly longer than starting the compiler and the linker. */
enum { MANY_INSTRUCTIONS = 2000, MANY_FUNCTIONS = 16 };

typedef struct {
  Prober prober;
  BmoaMechanisms off;
  Partition partition;
  const Object **objects[SIDE_COUNT]; /* each base, with all copies so far */
  GHashTable *copies;                 /* copy_key -> the id, from 1 on */
  GMutex mutex;                       /* guards `pairs` */
  GHashTable *pairs;                  /* the ids of some copies -> their Pair */
} Screen;

bool screen_is_possible(const Contrast *contrast, const Catalog *catalog) {
  for (unsigned i = 0; i < catalog->unit_count * SIDE_COUNT; i++)
    if (catalog->units[i / SIDE_COUNT].suspect &&
        !contrast->sides[i % SIDE_COUNT]->switches[i / SIDE_COUNT]->screen)
      return false;
  return true;
}

bool screen_pays(const Contrast *contrast, const Catalog *catalog) {
  unsigned computing = 0;
  for (guint i = 0; i < catalog->functions->len; i++)
    computing += ((const Function *)catalog->functions->pdata[i])->facts->operations > 0;
  return screen_is_possible(contrast, catalog) &&
         (catalog->instructions > MANY_INSTRUCTIONS || computing > MANY_FUNCTIONS);
}

static BmoaMechanisms off_by_policy(const Screen *screen) {
  return screen->off & mechanisms_of_stage(BMOA_STAGE_PLUGIN);
}

/* The part's plan, or NULL if that leaves nothing on which the base has off. */
static Plan *plan_of_copy(const Screen *screen, const Part *part, const Plan *plan) {
  g_autoptr(Plan) own = plan_within(plan, part->scope);
  BmoaMechanisms off = off_by_policy(screen);
  bool is_base = !(off & ~plan_mechanisms_in(own, NULL));
  if (!is_base && own->len) {
    is_base = true;
    for (guint i = 0; is_base && i < part->members->len; i++) {
      const Function *member = part->members->pdata[i];
      BmoaMechanisms left = member->present & off;
      FOR_EACH (const Toggle, toggle, left ? own : NULL)
        left &= toggle->function == member && !toggle->line.line ? ~toggle->mechanisms : left;
      is_base = !left;
    }
  }
  return is_base ? NULL : g_steal_pointer(&own);
}

static char *copy_key(const Screen *screen, const Part *part, const Plan *own) {
  g_autofree char *policy = policy_of_plan(screen->prober.catalog, own);
  return g_strdup_printf("%p %s", (void *)part, policy ? policy : "");
}

/* 0 for the base. */
static unsigned copy_id(const Screen *screen, const Part *part, const Plan *plan) {
  g_autoptr(Plan) own = plan_of_copy(screen, part, plan);
  g_autofree char *key = own ? copy_key(screen, part, own) : NULL;
  return key ? GPOINTER_TO_UINT(g_hash_table_lookup(screen->copies, key)) : 0;
}

typedef struct {
  Screen *screen;
  ScreenOrder order;
} Building;

static bool build_unit(unsigned index, void *data, GError **error) {
  const Building *building = data;
  const Prober *prober = &building->screen->prober;
  const Side *side = prober->contrast->sides[index % SIDE_COUNT];
  unsigned unit = index / SIDE_COUNT;
  return side->strict || !prober->catalog->units[unit].suspect ||
         side->switches[unit]->screen(&(Workplace){&side->pieces[unit], prober->catalog, unit},
                                      &building->order,
                                      &building->screen->objects[index % SIDE_COUNT][unit], error);
}

static bool build(Screen *screen, const GArray *copies, GError **error) {
  Building building = {screen,
                       {screen->off, screen->partition.entries, screen->partition.helpers, copies}};
  return parallel_for(screen->prober.catalog->unit_count * SIDE_COUNT, build_unit, &building,
                      error);
}

static void copy_clear(gpointer copy) {
  g_array_unref(((Copy *)copy)->plan);
}

static bool prepare(Prober *prober, const GArray *probes, GError **error) {
  Screen *screen = (Screen *)prober;
  g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof(Copy));
  g_array_set_clear_func(copies, copy_clear);
  FOR_EACH (const Probe, probe, probes) {
    for (guint i = 0; i < probe->parts->len; i++) {
      const Part *part = probe->parts->pdata[i];
      g_autoptr(Plan) own = plan_of_copy(screen, part, probe->plan);
      g_autofree char *key = own ? copy_key(screen, part, own) : NULL;
      if (!key || g_hash_table_contains(screen->copies, key))
        continue;
      Copy copy = {g_hash_table_size(screen->copies) + 1, part->entry, g_steal_pointer(&own)};
      g_hash_table_insert(screen->copies, g_steal_pointer(&key), GUINT_TO_POINTER(copy.id));
      g_array_append_val(copies, copy);
    }
  }
  return copies->len == 0 || build(screen, copies, error);
}

static bool choose_screened(const Side *side, unsigned unit, const void *data,
                            const Object **object, GError **error G_GNUC_UNUSED) {
  const Screen *screen = data;
  *object = screen->objects[side == screen->prober.contrast->sides[CANDIDATE]][unit];
  return true;
}

/* Programs that allocate in each step can spend a third of their time giving memory back and
 * getting it again. So glibc starts with the thresholds that it would at most grow to. That changes
 * what unset memory holds, which only the screen can afford: its control run would tell. */
static Pair *run(Screen *screen, const char *digits, GError **error) {
  g_autofree char *setting = g_strconcat(BMOA_ENV_SCREEN "=", digits, NULL);
  char *environment[] = {setting, "MALLOC_MMAP_THRESHOLD_=33554432",
                         "MALLOC_TRIM_THRESHOLD_=67108864", NULL};
  Variant variant = {choose_screened, screen, screen->off, environment, 0};
  return contrast_try(screen->prober.contrast, &variant, error);
}

/* The probe's copies, and of `background`, which may be NULL, the copies with nothing off. */
static Pair *try_among(Screen *screen, const Probe *probe, const GPtrArray *background,
                       GError **error) {
  g_autofree char *digits = g_strnfill(g_hash_table_size(screen->copies) + 1, '0');
  g_autoptr(GPtrArray) symbols = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < probe->parts->len; i++) {
    const Part *part = probe->parts->pdata[i];
    unsigned id = copy_id(screen, part, probe->plan);
    const char *symbol = part->entry->facts->symbol;
    digits[id] = id ? '1' : '0';
    g_ptr_array_add(symbols, id ? g_strdup_printf("*" BMOA_SCREEN_MARK "%u", id)
                                : g_strconcat(symbol, BMOA_SCREEN_MARK "unit*", NULL));
    if (!id)
      g_ptr_array_add(symbols, g_strdup(symbol));
  }
  for (guint i = 0; background && i < background->len; i++)
    digits[copy_id(screen, background->pdata[i], NULL)] = '1';
  /* Later programs have more copies, but a choice of earlier ones runs the same code in them. */
  const char *last = strrchr(digits, '1');
  g_autofree char *choice = g_strndup(digits, last ? (gsize)(last + 1 - digits) : 0);
  g_mutex_lock(&screen->mutex);
  Pair *known = g_hash_table_lookup(screen->pairs, choice);
  g_mutex_unlock(&screen->mutex);
  g_autoptr(Pair) fresh = known ? NULL : run(screen, digits, error);
  if (fresh) {
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&screen->mutex);
    if (!g_hash_table_contains(screen->pairs, choice))
      g_hash_table_insert(screen->pairs, g_steal_pointer(&choice), pair_ref(fresh));
  }
  return known || fresh ? pair_about(known ? known : fresh, symbols) : NULL;
}

static Pair *try_copies(Prober *prober, const Probe *probe, GError **error) {
  return try_among((Screen *)prober, probe, NULL, error);
}

static bool runs_differ(const Prober *prober, const Pair *a, const Pair *b) {
  return contrast_runs_differ(prober->contrast, a->runs[0], b->runs[0]) ||
         contrast_runs_differ(prober->contrast, a->runs[1], b->runs[1]);
}

/* While the other guilty parts keep the test failing, a probe is harmless if it changes nothing
 * where its parts with nothing off do. */
static bool rule_out(Prober *prober, const Probe *probe, bool *harmless, GError **error) {
  Screen *screen = (Screen *)prober;
  g_autoptr(GPtrArray) none = g_ptr_array_new();
  g_autoptr(GPtrArray) others = g_ptr_array_new();
  for (guint i = 0; i < prober->parts->len; i++)
    if (!g_ptr_array_find(probe->parts, prober->parts->pdata[i], NULL))
      g_ptr_array_add(others, prober->parts->pdata[i]);
  g_autoptr(Pair) off = try_among(screen, &(Probe){NULL, none}, others, error);
  g_autoptr(Pair) on = off ? try_among(screen, &(Probe){NULL, none}, prober->parts, error) : NULL;
  if (!on || off->effect == 0 || !runs_differ(prober, off, on))
    return on != NULL;
  g_autoptr(Pair) tried = try_among(screen, probe, others, error);
  *harmless = tried && !runs_differ(prober, off, tried);
  return tried != NULL;
}

static void screen_free(Prober *prober) {
  Screen *screen = (Screen *)prober;
  g_ptr_array_unref(prober->parts);
  partition_clear(&screen->partition);
  for (SideIndex side = 0; side < SIDE_COUNT; side++)
    g_free((gpointer)screen->objects[side]);
  g_hash_table_unref(screen->copies);
  g_hash_table_unref(screen->pairs);
  g_mutex_clear(&screen->mutex);
  g_free(screen);
}

typedef struct {
  Prober *screen;
  const GPtrArray *parts;
} Sifting;

static Pair *relax_the_rest(const Sifting *sifting, const bool *chosen, GError **error) {
  g_autoptr(GPtrArray) relaxed = g_ptr_array_new();
  for (guint i = 0; i < sifting->parts->len; i++)
    if (!chosen[i])
      g_ptr_array_add(relaxed, sifting->parts->pdata[i]);
  return try_copies(sifting->screen, &(Probe){NULL, relaxed}, error);
}

static bool probe_parts(const bool *chosen, double *effect, void *data, GError **error) {
  g_autoptr(Pair) pair = relax_the_rest(data, chosen, error);
  *effect = pair ? pair->effect : 0;
  return pair != NULL;
}

static bool compare_parts(const bool *first, const bool *second, bool *differ, void *data,
                          GError **error) {
  g_autoptr(Pair) one = relax_the_rest(data, first, error);
  g_autoptr(Pair) other = one ? relax_the_rest(data, second, error) : NULL;
  *differ = other && runs_differ(((const Sifting *)data)->screen, one, other);
  return other != NULL;
}

/* Keeps the parts whose code alone, with nothing off, makes the sides differ. */
static bool sift(Prober *prober, GError **error) {
  progress_step("screening the functions");
  Screen *screen = (Screen *)prober;
  /* The trail is trusted as long as it has accounted for all that had to go off. */
  bool trusts_trail = !(off_by_policy(screen) & ~prober->catalog->rewrote);
  g_autoptr(GPtrArray) parts = g_ptr_array_new();
  for (guint i = 0; i < screen->partition.parts->len; i++) {
    Part *part = screen->partition.parts->pdata[i];
    if (!trusts_trail || (part->rewrote & screen->off))
      g_ptr_array_add(parts, part);
  }
  g_autoptr(GArray) all_relaxed = probes_new();
  probes_add(all_relaxed, plan_new(), parts);
  if (!prepare(prober, all_relaxed, error))
    return false;
  Sifting sifting = {prober, parts};
  bool guesses = contrast_stops_early(prober->contrast);
  g_autofree bool *likely = guesses ? search_guess(parts->len, probe_parts, compare_parts, &sifting,
                                                   prober->deadline, error)
                                    : NULL;
  g_autoptr(Search) search = search_new(parts->len, likely, SEARCH_SINGLES);
  if ((guesses && !likely) || !search_run(search, probe_parts, &sifting, prober->deadline, error))
    return false;
  for (guint i = 0; i < parts->len; i++)
    if (search_state(search, i) != SWITCH_DROPPED)
      g_ptr_array_add(prober->parts, parts->pdata[i]);
  return true;
}

bool screen_open(const Contrast *contrast, const Catalog *catalog, const ScreenRequest *request,
                 Prober **opened, GError **error) {
  Screen *screen = g_new0(Screen, 1);
  g_autoptr(Prober) prober = &screen->prober;
  *prober = (Prober){contrast,
                     catalog,
                     request->deadline,
                     g_ptr_array_new(),
                     prepare,
                     try_copies,
                     contrast_stops_early(contrast) ? rule_out : NULL,
                     screen_free};
  screen->off = request->off;
  screen->partition = partition_new(catalog, off_by_policy(screen), request->sole_helper);
  screen->copies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  screen->pairs =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)pair_unref);
  for (SideIndex side = 0; side < SIDE_COUNT; side++)
    screen->objects[side] = (const Object **)g_memdup2(
        (gconstpointer)contrast->sides[side]->objects, catalog->unit_count * sizeof(Object *));
  g_autoptr(Pair) control =
      build(screen, NULL, error) ? prober_try(prober, NULL, NULL, error) : NULL;
  if (!control || (control->effect == 0 && !sift(prober, error)))
    return false;
  *opened = control->effect == 0 ? g_steal_pointer(&prober) : NULL;
  return true;
}
