/* A process's rank, as MPI launchers tell it. */
#pragma once

#include <stdlib.h>

/* -1 outside MPI. */
static inline int bmoa_find_rank(void) {
  static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK",
                                      "SLURM_PROCID"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    const char *rank = getenv(names[i]);
    if (rank)
      return (int)strtol(rank, NULL, 10);
  }
  return -1;
}
