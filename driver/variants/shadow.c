#include "variants/shadow.h"

#include "support/install.h"

void shadow_add_compile_flags(const char *kind, GStrvBuilder *flags) {
  g_autofree char *option = g_strconcat("-bmoa-shadow=", kind, NULL);
  /* A fused multiply and add would break the error-free sums and products of `wide`. */
  g_strv_builder_add_many(flags, "-ffp-contract=off", "-mllvm", option, NULL);
  /* Strict flags turn the vectorizer off. In strict code it changes no result. */
  if (strcmp(kind, "wide") == 0)
    g_strv_builder_add(flags, "-fvectorize");
  /* Blame is mostly calls, which gain nothing from being repeated in the code. */
  if (strcmp(kind, "blame") == 0)
    g_strv_builder_add(flags, "-fno-unroll-loops");
  /* These steps of LLVM take long on the much larger code, and do not make it faster. */
  static const char *const savings[] = {"-disable-machine-sink",
                                        "-disable-machine-cse",
                                        "-enable-misched=false",
                                        "-force-vector-interleave=1",
                                        "-enable-epilogue-vectorization=false",
                                        "-experimental-debug-variable-locations=false"};
  for (size_t i = 0; i < G_N_ELEMENTS(savings); i++)
    g_strv_builder_add_many(flags, "-mllvm", savings[i], NULL);
}

/* AVX-512 would speed up long loops further, but slows down scalar code. */
static const char *features_of_host(void) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return "+fma,+avx2";
#endif
  return "";
}

void shadow_add_analysis_flags(bool runs_here, GStrvBuilder *flags) {
  g_autofree char *features =
      g_strconcat("-bmoa-shadow-features=", runs_here ? features_of_host() : "", NULL);
  g_strv_builder_add_many(flags, "-mllvm", "-bmoa-shadow-checks", "-mllvm", features, NULL);
}

bool shadow_add_link_flags(const char *kind, const char *processor, GStrvBuilder *flags,
                           GError **error) {
  g_autofree char *name = g_strconcat("bmoa-", kind, NULL);
  /* Observation refers to the hooks only weakly. */
  g_strv_builder_add(flags, "-Wl,-u,bmoa_shadow_of_memory");
  return install_add_runtime_library(processor, name, flags, error);
}
