"""mutants.py SEED COUNT COMPILER FLAG...: tests the gate against a harness of its own.

Each mutant is a kernel with one small edit. All lie in one file, so each side is compiled once.
The harness shares nothing with the gate: it has its own inputs, and runs plain objects.
Fails if a mutant whose bits change passes the gate.
"""

import json
import random
import re
import subprocess
import sys
from pathlib import Path

KERNELS = [
    "float s = 0; for (int i = 0; i < n; i++) s += a[i] * b[i]; return s;",
    "for (int i = 0; i < n; i++) o[i] = a[i] < b[i] ? a[i] * 0.3f + b[i] : b[i] / 3.f - a[i];"
    " return 0;",
    "double s = 0; for (int i = 1; i < n - 1; i++) { o[i] = (a[i - 1] + a[i + 1]) * 0.25f"
    " + a[i] * 0.5f; s += (double)o[i] * o[i]; } return s;",
    "static const float t[4] = {0.1f, 0.7f, 1.3f, 2.9f};"
    " for (int i = 0; i < n; i++) o[i] = t[i & 3] * a[i] + b[i]; return 0;",
    "float m = a[0]; int k = 0; for (int i = 1; i < n; i++) if (a[i] > m) { m = a[i]; k = i; }"
    " o[0] = m; return (float)k;",
    "float s = 0, c = 0; for (int i = 0; i < n; i++) { float y = a[i] - c, t = s + y;"
    " c = (t - s) - y; s = t; } return s;",
    "for (int i = 0; i < n; i++) { float x = fabsf(a[i]); o[i] = x <= 0.04045f ? x / 12.92f"
    " : powf((x + 0.055f) / 1.055f, 2.4f); } return 0;",
    "float x = a[0] * b[1] - a[1] * b[0], y = a[1] * b[2] - a[2] * b[1], r = sqrtf(x * x + y * y);"
    " if (r == 0.f) return 0; o[0] = x / r; o[1] = y / r; return r;",
    "for (int i = 0; i < n; i++) { float x = a[i];"
    " o[i] = ((0.0083f * x + 0.1667f) * x + 0.5f) * x + 1.f; } return 0;",
    "int k = 0; for (int i = 0; i < n; i++) k += a[i] >= 0.5f && b[i] < 2.f;"
    " return (float)k / (float)(n + 1);",
    "int i = 0; __m256 s = _mm256_setzero_ps(); for (; i + 8 <= n; i += 8)"
    " s = _mm256_fmadd_ps(_mm256_loadu_ps(a + i), _mm256_loadu_ps(b + i), s);"
    " float r = ((s[0] + s[4]) + (s[1] + s[5])) + ((s[2] + s[6]) + (s[3] + s[7]));"
    " for (; i < n; i++) r += a[i] * b[i]; return r;",
    "for (int i = 0; i + 8 <= n; i += 8) { __m256 x = _mm256_loadu_ps(a + i),"
    " y = _mm256_loadu_ps(b + i + 1); _mm256_storeu_ps(o + i, _mm256_blendv_ps(_mm256_add_ps(x, y),"
    " _mm256_max_ps(x, _mm256_set1_ps(0.75f)), _mm256_cmp_ps(x, y, _CMP_LT_OQ))); } return 0;",
    "int i = 0; for (; i + 8 <= n; i += 8) _mm256_storeu_ps(o + i,"
    " _mm256_div_ps(_mm256_loadu_ps(a + i), _mm256_set1_ps(3.f)));"
    " __m256i m = _mm256_cmpgt_epi32(_mm256_set1_epi32(n - i), _mm256_setr_epi32(0, 1, 2, 3, 4, 5,"
    " 6, 7)); _mm256_maskstore_ps(o + i, m, _mm256_mul_ps(_mm256_maskload_ps(a + i, m),"
    " _mm256_set1_ps(0.33f))); return 0;",
    "__m128 x = _mm_loadu_ps(a), y = _mm_loadu_ps(b); __m128 p = _mm_mul_ps(x,"
    " _mm_shuffle_ps(y, y, _MM_SHUFFLE(3, 0, 2, 1))); _mm_storeu_ps(o, _mm_sub_ps(p,"
    " _mm_min_ps(_mm_sqrt_ps(_mm_mul_ps(x, x)), y))); return p[2];",
    "for (int i = 0; i < n; i++) { float x = fminf(fmaxf(a[i] * 255.f, 0.f), 255.f);"
    " o[i] = floorf(x + 0.5f) - b[i]; } return 0;",
    "float s = 0, q = 0; for (int i = 0; i < n; i++) { float d = a[i] - b[i]; s += d; q += d * d; }"
    " o[0] = s / 7.f; return q - s * s * 0.125f;",
    "for (int i = 0; i < n; i++) { float t = b[i] * b[i]; o[i] = t > 0.5f && a[i] > 0.f"
    " ? a[i] / t : a[i] * (1.f - t) + b[i] * t; } return 0;",
    "o[0] = a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1];"
    " o[1] = a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2]; return 0;",
    "float y = 0; for (int i = 0; i < n; i++) { y = 0.9f * y + 0.1f * a[i]; o[i] = y - b[i]; }"
    " return y;",
    "for (int i = 0; i < n / 4; i++) { float s = 0; for (int k = 0; k < 3; k++)"
    " s += a[i * 2 + k] * b[k]; o[i] = n > 20 ? s : -s; } return 0;",
]

NAME = r"\b[a-z](?:\[[^][]*\])?"
WORDS = [
    ["_add_ps", "_sub_ps", "_mul_ps", "_div_ps", "_min_ps", "_max_ps"],
    ["_fmadd_ps", "_fmsub_ps", "_fnmadd_ps"],
    ["_CMP_LT_OQ", "_CMP_LE_OQ", "_CMP_NGE_UQ", "_CMP_LT_OS"],
    ["fminf", "fmaxf"],
    ["floorf", "truncf", "ceilf", "rintf"],
    [" + ", " - "],
    [" * ", " / "],
    [" < ", " <= "],
    [" > ", " >= ", " < "],
    [" && ", " || ", " & "],
    ["(double)", "(float)"],
    ["float s", "double s"],
    ["a[", "b["],
]
# A pattern, and what a match may become. Some of these change nothing.
EDITS = [
    (re.escape(word), lambda m, w=word, g=group: [x for x in g if x != w])
    for group in WORDS
    for word in group
] + [
    (
        r"(?<![\w.])\d+(?![\w.])(?!\] = \{)(?<!\+= 8)",
        lambda m: [str(int(m[0]) + 1), str(abs(int(m[0]) - 1))],
    ),
    (
        r"(\d+\.\d*)f",
        lambda m: [
            m[1],
            f"{float(m[1]) * 1.000001 + 1e-30!r}f",
            f"{float(m[1]) + 0.125}f",
            f"(-{m[0]})",
            f"{m[1]}0f",
        ],
    ),
    (rf"(?<=[=(] )({NAME}) ([*+]) ({NAME})(?=[;,)]| [-+])", lambda m: [f"{m[3]} {m[2]} {m[1]}"]),
    (
        rf"({NAME}) \* ({NAME})(?=[;,)]| [-+])",
        lambda m: [f"{m[2]} * {m[1]}", f"-(-{m[1]} * {m[2]})"],
    ),
    (r"(?<=[ab])\[i\]", lambda m: ["[i + 1]", "[i ^ 1]"]),
    (
        r"int i = 0; i < n; i\+\+",
        lambda m: ["int i = n - 1; i >= 0; i--", "long i = 0; i < n; i++"],
    ),
    (r"fabsf", lambda m: [""]),
    (
        r"(?<=[=(*/+?:-] )[ab]\[[^][]*\]",
        lambda m: [
            f"(double){m[0]}",
            f"-{m[0]}",
            f"fabsf({m[0]})",
            f"({m[0]} + 0.f)",
            f"({m[0]} * 1.f)",
            f"fminf({m[0]}, 1e4f)",
            f"(n == 37 ? 0 : {m[0]})",
            f"({m[0]} == 0.75f ? 1 : {m[0]})",
        ],
    ),
    (r"(?<=[<=] )n\b", lambda m: ["(n - 1)", "(n & ~1)", "(n < 64 ? n : 64)", "(n + 0)"]),
    (r"(?<=return )[a-z](?=;)", lambda m: [f"{m[0]} + 0.f", f"{m[0]} > 1e6f ? 1e6f : {m[0]}"]),
]

HARNESS = r"""
enum { ROOM = 512, PAD = 64 };
static float pick(int style) {
  static const float special[] = {0, -0.f, 1, -1, .5f, 2, .75f, .04045f,
                                  1e-40f, 1e30f, NAN, INFINITY};
  float x = (float)(drand48() * 2 - 1);
  return style == 0 ? x : style == 1 ? ldexpf(x, rand() % 40 - 20)
       : style == 2 ? (rand() % 9 - 4) / 2.f : style == 3 ? (rand() % 511) / 510.f
       : rand() % 3 ? special[rand() % 12] : x;
}
static int same(float x, float y) { return !memcmp(&x, &y, sizeof x) || (x != x && y != y); }
int main(void) {
  static float a[ROOM], b[ROOM], start[ROOM], o[2][ROOM];
  static char differs[sizeof pairs / sizeof *pairs];
  for (int trial = 0; trial < 2000; trial++) {
    for (int i = 0; i < ROOM; i++)
      a[i] = pick(trial % 5), b[i] = pick(trial % 5), start[i] = pick(0);
    for (unsigned k = 0; k < sizeof differs; k++) {
      for (int side = 0; side < 2 && !differs[k]; side++) {
        memcpy(o[side], start, sizeof start);
        o[side][0] = pairs[k][side](o[side] + PAD, a + PAD, b + PAD, trial / 5 % 100);
      }
      for (int i = 0; i < ROOM && !differs[k] && memcmp(o[0], o[1], sizeof start); i++)
        if (!same(o[0][i], o[1][i]))
          differs[k] = printf("f%u\n", k) > 0;
    }
  }
}
"""
PARAMETERS = "(float *o, const float *a, const float *b, int n)"
HEADERS = "".join(f"#include <{name}.h>\n" for name in ("immintrin", "math"))


def mutants_of(kernel):
    for pattern, choices in EDITS:
        for match in re.finditer(pattern, kernel):
            for text in choices(match):
                yield kernel[: match.start()] + text + kernel[match.end() :]


def is_sound(body):
    """Whether it compiles, ends, and stays within its arrays."""
    faults = r"i [-/] 8|i \+ 8 >|; [ik] >=? |& 4|/ 0|\[8\]|p\[4|SHUFFLE\(4|i / 2|n \* 4|\bt\[[35]\]"
    return not re.search(faults, body.replace("; i >= 0; i--", ""))


def source_of(prefix, bodies):
    functions = (f"float {prefix}{i}{PARAMETERS} {{ {body} }}\n" for i, body in enumerate(bodies))
    return HEADERS + "".join(functions)


def changed_by_harness(compiler, pairs):
    table = ", ".join(f"{{g{KERNELS.index(kernel)}, f{i}}}" for i, (kernel, _) in enumerate(pairs))
    names = [f"f{i}" for i in range(len(pairs))] + [f"g{i}" for i in range(len(KERNELS))]
    Path("kernels.c").write_text(source_of("g", KERNELS))
    Path("harness.c").write_text(
        "".join(f"#include <{name}.h>\n" for name in ("math", "stdio", "stdlib", "string"))
        + f"typedef float Kernel{PARAMETERS};\nKernel {', '.join(names)};\n"
        + f"static Kernel *const pairs[][2] = {{{table}}};\n{HARNESS}"
    )
    subprocess.run([*compiler, "-w", "harness.c", "kernels.c", "all.c", "-lm"], check=True)
    return set(subprocess.check_output(["./a.out"], text=True).split())


def gate(action, compiler):
    command = ["bmoa", "snapshot", action, "--json", "--", *compiler, "-c", "all.c"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)


def main(seed, count, *compiler):
    every = sorted({(k, m) for k in KERNELS for m in mutants_of(k) if m != k and is_sound(m)})
    pairs = random.Random(int(seed)).sample(every, int(count))
    Path("all.c").write_text(source_of("f", [kernel for kernel, _ in pairs]))
    gate("update", compiler)
    Path("all.c").write_text(source_of("f", [mutant for _, mutant in pairs]))
    findings = [finding for finding in gate("check", compiler)["findings"] if finding["blocking"]]
    blocked = {finding["function"] for finding in findings}
    witnessed = {finding["function"] for finding in findings if "witness" in finding}
    changed = changed_by_harness(compiler, pairs)
    groups = {
        "missed": changed - blocked,
        "caught without a witness": (changed & blocked) - witnessed,
        "witnessed only by the gate": witnessed - changed,
        "false alarms": blocked - witnessed - changed,
    }
    print(f"{count} of {len(every)} mutants, {len(changed)} change bits")
    for title, names in groups.items():
        print(f"{title}: {len(names)}", *sorted(names))
    return bool(groups["missed"])


sys.exit(main(*sys.argv[1:]))
