#include "shadow/wide/places.h"

#include "shadow/report.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PLACES = UINT16_MAX + 1 };

const char *blame_setting;

/* A number is the hash of the text, so that all processes and runs agree on it. */
static Place *places[PLACES];
static unsigned place_count;
/* Stands for all that come after the table is half full. */
static Place nowhere = {.reported = true, .fragile = UINT8_MAX};

static void read_setting(Place *place) {
  bool is_held = false;
  for (const char *at = blame_setting; at && *at; at++) {
    is_held |= *at == '/';
    unsigned long key = *at == '+' || *at == '-' ? strtoul(at + 1, NULL, 10) : 0;
    if (key / BMOA_AMPLIFIER_KINDS == place->number) {
      place->directions[key % BMOA_AMPLIFIER_KINDS] = *at == '+' ? 1 : -1;
      place->is_turned[key % BMOA_AMPLIFIER_KINDS] = !is_held;
    }
  }
}

static Place *place_new(const BmoaSite *site) {
  char line[24];
  snprintf(line, sizeof line, "%" PRIu64, site->line);
  const char *fields[] = {site->function, site->file, line, site->operation};
  size_t size = 1;
  for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
    size += 1 + strlen(fields[i]);
  Place *place = calloc(1, sizeof *place + size);
  if (!place)
    report_fatal("out of memory");
  char *end = place->text;
  for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
    *end++ = '\t';
    for (const char *at = fields[i]; *at; at++)
      *end++ = (char)(*at == '\t' || *at == '\n' ? ' ' : *at);
  }
  return place;
}

static Place *find_or_add(Place *place) {
  uint32_t hash = 2166136261U; /* FNV-1a */
  for (const char *at = place->text; *at; at++)
    hash = (hash ^ (unsigned char)*at) * 16777619U;
  uint32_t number = hash % (PLACES - 2) + 1;
  while (places[number] && strcmp(places[number]->text, place->text) != 0)
    number = number % (PLACES - 2) + 1;
  if (places[number] || place_count == PLACES / 2) {
    free(place);
    return places[number] ? places[number] : &nowhere;
  }
  place_count++;
  place->number = number;
  read_setting(place);
  return places[number] = place;
}

Place *place_register(BmoaSite *site) {
  int saved_errno = errno;
  bmoa_lock();
  Place *place = find_or_add(place_new(site));
  __atomic_store_n(&site->record, place, __ATOMIC_RELEASE);
  bmoa_unlock();
  errno = saved_errno;
  return place;
}

static void report_place(Place *place) {
  if (place && !place->reported) {
    place->reported = true;
    report_append(BMOA_BLAME_REPORT_PREFIX, "place\t%u%s\n", place->number, place->text);
  }
}

void place_report_blame(BmoaBlame blame) {
  for (int share = 0; share < 2; share++)
    if (bmoa_bits_lost(blame, share) > 0)
      report_place(places[blame.shares.places[share]]);
}

int place_is_fragile(BmoaSite *site, BmoaAmplifierKind kind, BmoaBlame blame) {
  Place *place = place_of(site);
  if (!(place->fragile & 1U << kind)) {
    place->fragile |= 1U << kind;
    report_place(place);
    place_report_blame(blame);
    report_append(BMOA_BLAME_REPORT_PREFIX, "fragile\t%u\t%" PRIu64 "\t%d\n",
                  bmoa_decision_key(place->number, kind), blame.word, place->is_turned[kind]);
  }
  return place->directions[kind];
}
