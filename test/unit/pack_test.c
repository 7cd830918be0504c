#include "unit.h"

#include "abi/values.h"
#include "packs/pack.h"
#include "support/files.h"

#include <math.h>

#define BASE_DIGEST "0123456789abcdef0123456789abcdef"

typedef struct {
  char *folder, *base, *plain, *pack, *unpacked;
} Files;

static int open_files(void **state) {
  Files *files = *state = g_new(Files, 1);
  char *folder = g_dir_make_tmp("bmoa-pack-XXXXXX", NULL);
  *files = (Files){folder, g_strconcat(folder, "/base", NULL), g_strconcat(folder, "/plain", NULL),
                   g_strconcat(folder, "/pack", NULL), g_strconcat(folder, "/unpacked", NULL)};
  return 0;
}

static int close_files(void **state) {
  Files *files = *state;
  remove_tree(files->folder, NULL);
  char *paths[] = {files->folder, files->base, files->plain, files->pack, files->unpacked};
  for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
    g_free(paths[i]);
  g_free(files);
  return 0;
}

static void put(const char *path, const GString *bytes) {
  remove_tree(path, NULL);
  assert_true(g_file_set_contents_full(path, bytes->str, (gssize)bytes->len, 0, 0666, NULL));
}

static bool unpack(const Files *files) {
  g_autofree char *base = pack_read_base(files->pack, NULL);
  return base && pack_unpack(files->pack, *base ? files->base : NULL, files->unpacked, NULL);
}

/* Returns the pack. */
static GString *round_trip(const Files *files, const GString *base, const GString *plain) {
  put(files->base, base);
  put(files->plain, plain);
  assert_true(
      pack_write(files->pack, files->plain, &(PlainFile){files->base, BASE_DIGEST}, 1, NULL));
  assert_true(unpack(files));
  assert_true(files_equal(files->plain, files->unpacked));
  g_autofree char *bytes = NULL;
  gsize size = 0;
  assert_true(g_file_get_contents(files->pack, &bytes, &size, NULL));
  return g_string_new_len(bytes, (gssize)size);
}

/* The same random numbers each time, but for their last bits. */
static GString *numbers(guint32 noise_seed, int count, bool as_text) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(GRand) noise = g_rand_new_with_seed(noise_seed);
  GString *bytes = g_string_new(NULL);
  for (int i = 0; i < count; i++) {
    double value = g_rand_double(random) * (1 + (g_rand_double(noise) * 1e-15));
    if (as_text)
      g_string_append_printf(bytes, "%.17g%c", value, i % 3 == 2 ? '\n' : ',');
    else
      g_string_append_len(bytes, (const char *)&value, sizeof value);
  }
  return bytes;
}

/* Compression alone cannot even halve the binary ones. Both kinds span several blocks. */
static void numbers_that_differ_in_their_last_digits_take_little(void **state) {
  for (int as_text = 0; as_text < 2; as_text++) {
    g_autoptr(GString) base = numbers(2, 400000, as_text);
    g_autoptr(GString) plain = numbers(3, 400000, as_text);
    g_autoptr(GString) pack = round_trip(*state, base, plain);
    assert_in_range(pack->len, 1, plain->len / 5);
  }
}

typedef struct {
  GString *values, *text;
} Printout;

static void printout_clear(Printout *printout) {
  g_string_free(printout->values, TRUE);
  g_string_free(printout->text, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Printout, printout_clear)

/* A values file of one site, and a text that prints two in three of its values in several ways. */
static Printout printout(guint32 seed, uint32_t count) {
  static const char *const formats[] = {"%.17g", "%+.12E", "%.9f", "%g"};
  g_autoptr(GRand) random = g_rand_new_with_seed(seed);
  uint32_t chunk_bytes = sizeof(BmoaChunkRecord) + (count * (sizeof(double) + sizeof(BmoaPlace)));
  struct {
    BmoaValuesHeader header;
    BmoaSiteRecord site;
    char texts[32 - sizeof(BmoaSiteRecord)];
    BmoaChunkRecord chunk;
  } head = {{BMOA_VALUES_MAGIC, BMOA_VALUES_VERSION, .used = sizeof head.header + 32 + chunk_bytes},
            {{BMOA_RECORD_SITE, 32}, .type = BMOA_TYPE_DOUBLE},
            "",
            {{BMOA_RECORD_CHUNK, chunk_bytes}, 1, count, count, 0}};
  Printout made = {g_string_new_len((const char *)&head, sizeof head), g_string_new(NULL)};
  for (uint32_t i = 0; i < count; i++) {
    double value = g_rand_double_range(random, -1, 1) * exp10(g_rand_int_range(random, -6, 7));
    char word[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_len(made.values, (const char *)&value, sizeof value);
    g_snprintf(word, sizeof word, formats[i % G_N_ELEMENTS(formats)], value);
    if (i % 3)
      g_string_append_printf(made.text, "%s%c", word, i % 3 == 2 ? '\n' : ',');
  }
  for (uint32_t i = 0; i < count; i++)
    g_string_append_len(made.values, (const char *)&(BmoaPlace){.order = i}, sizeof(BmoaPlace));
  return made;
}

/* Compression alone leaves about half. The text spans several blocks. */
static void a_text_takes_little_beside_its_values(void **state) {
  g_auto(Printout) run = printout(1, 400000);
  g_autoptr(GString) pack = round_trip(*state, run.values, run.text);
  assert_in_range(pack->len, 1, run.text->len / 6);
}

static GString *edited(const GString *bytes, GRand *random, const char *alphabet, int letters) {
  GString *copy = g_string_new_len(bytes->str, (gssize)bytes->len);
  for (int edits = g_rand_int_range(random, 0, 40); edits > 0; edits--) {
    gssize at = g_rand_int_range(random, 0, (gint32)copy->len + 1);
    gssize erased = g_rand_int_range(random, 0, 4);
    g_string_erase(copy, at, MIN(erased, (gssize)copy->len - at));
    for (int added = g_rand_int_range(random, 0, 6); added > 0; added--)
      g_string_insert_c(copy, at, alphabet[g_rand_int_range(random, 0, letters)]);
  }
  return copy;
}

static void any_file_comes_back_whatever_its_base(void **state) {
  static const char alphabet[] = "01.-, \n\xff"; /* with its NUL, a file is binary */
  g_autoptr(GString) empty = g_string_new(NULL);
  for (guint32 seed = 0; seed < 200; seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    int letters = (int)(strlen(alphabet) + (seed % 2));
    g_autoptr(GString) base = edited(empty, random, alphabet, letters);
    g_autoptr(GString) plain = edited(seed % 5 ? base : empty, random, alphabet, letters);
    g_string_free(round_trip(*state, base, plain), TRUE);
    g_auto(Printout) run = printout(seed, 90);
    g_autoptr(GString) text = edited(run.text, random, alphabet, letters);
    g_string_free(round_trip(*state, run.values, text), TRUE);
  }
}

/* The audit checks the digest of what comes out, so that need not be right. */
static void damage_each_byte(const Files *files, const GString *base, const GString *plain) {
  g_autoptr(GString) pack = round_trip(files, base, plain);
  size_t refused = 0;
  for (size_t at = 0; at < pack->len; at++) {
    pack->str[at] ^= 1;
    put(files->pack, pack);
    refused += !unpack(files);
    pack->str[at] ^= 1;
    put(files->pack, &(GString){pack->str, at, 0});
    assert_false(unpack(files));
  }
  assert_in_range(refused, pack->len / 2, pack->len);
}

static void a_damaged_pack_is_refused_or_harmless(void **state) {
  for (int as_text = 0; as_text < 2; as_text++) {
    g_autoptr(GString) base = numbers(2, 60, as_text);
    g_autoptr(GString) plain = numbers(3, 60, as_text);
    damage_each_byte(*state, base, plain);
  }
  g_auto(Printout) run = printout(1, 60);
  damage_each_byte(*state, run.values, run.text);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(numbers_that_differ_in_their_last_digits_take_little),
      cmocka_unit_test(a_text_takes_little_beside_its_values),
      cmocka_unit_test(any_file_comes_back_whatever_its_base),
      cmocka_unit_test(a_damaged_pack_is_refused_or_harmless)};
  return cmocka_run_group_tests(tests, open_files, close_files);
}
