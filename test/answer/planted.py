"""usage: planted.py COMPILER FIRST_SEED COUNT"""

import json
import random
import subprocess
import sys
from pathlib import Path

# All terms are positive, so that no order of them loses more than a few last bits.
HARMLESS = [
    "return (x * {a} + {b}) * x + {c};",
    "return x / {a} + x * x / {b};",
    "return x * {a} + x * {b} + {c} + x * x * x;",
    "T s = 0; for (int i = 1; i < 40 * x; i++) s += x * {a} + i; return s / {b};",
    "return sqrt(x * {a} + {b}) / {c};",
]

# Each is accurate as it is written, and loses digits to fast math.
PLANTED = [
    # a compensated sum
    "T s = 0, lost = 0; for (int i = 0; i < STEPS; i++) {{"
    " T step = x * {a} - lost, next = s + step; lost = (next - s) - step; s = next; }} return s;",
    # log(1 + t), corrected by the rounding of 1 + t
    "T t = x * SMALL * {a}, u = 1 + t; return (T)log(u) * t / (u - 1);",
]


def program(rng):
    is_float = rng.random() < 0.5
    count = rng.randint(8, 24)
    planted = rng.randrange(count)
    lines = [
        "#include <math.h>\n#include <stdio.h>",
        f"typedef {'float' if is_float else 'double'} T;",
        f"#define SMALL {'1e-5f' if is_float else '1e-11'}",
        "#define STEPS 3000000",
    ]
    for index in range(count):
        constants = {name: f"(T){rng.uniform(1.1, 9):.3f}" for name in "abc"}
        body = rng.choice(PLANTED if index == planted else HARMLESS).format(**constants)
        lines.append(f"__attribute__((noinline)) T f{index}(T x) {{ {body} }}")
    lines.append("int main(int argc, char **argv) {\n  for (int i = 0; i < 3; i++) {")
    lines += [f'    printf("y{n} %.17g\\n", f{n}(0.37 * (i + argc)));' for n in range(count)]
    lines.append("  }\n}\n")
    return "\n".join(lines), f"f{planted}"


def main():
    compiler, first, count = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    for seed in range(first, first + count):
        source, planted = program(random.Random(seed))
        Path(f"p{seed}.c").write_text(source)
        command = ["bmoa", "explain", "--json", "--goal", "accuracy", "--depth", "function", "--"]
        command += [compiler, "-O2", "-march=x86-64-v3", "-ffast-math", f"p{seed}.c", "-lm"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == 1, (seed, done.returncode, done.stderr)
        answer = json.loads(done.stdout)
        culprits = [culprit["function"] for culprit in answer["culprits"]]
        assert culprits == [planted], (seed, culprits, planted)
        rewritten = {output["id"].split("[")[0] for output in answer["outputs"]}
        assert len(rewritten) > 2, (seed, "too few harmless rewrites", rewritten)


main()
