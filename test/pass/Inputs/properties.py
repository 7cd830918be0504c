"""properties.py CLANG PLUGIN FIRST_SEED COUNT: checks policies on random programs.

Switching a mechanism off everywhere must print what its flag prints, and a random policy must
leave on each operation the flags that a direct reading of its entries gives.
"""

import fnmatch
import random
import re
import subprocess
import sys
from pathlib import Path

CLANG, PLUGIN = sys.argv[1:3]
LOAD = [f"-fplugin={PLUGIN}", f"-fpass-plugin={PLUGIN}", "-Rpass=bmoa-locations"]
LOAD += ["-mllvm", "-bmoa-policy=policy"]
FAST = ["-ffast-math"]
# Each mechanism: the flags under the policy, and those that it must equal.
PAIRS = {
    "*": (FAST, ["-ffp-contract=off"]),
    "contraction": ([], ["-ffp-contract=off"]),
    "contraction|reassociation": (FAST, [*FAST, "-ffp-contract=off", "-fno-associative-math"]),
    "reassociation": (FAST, [*FAST, "-fno-associative-math"]),
    "vectorization": (FAST, [*FAST, "-fno-vectorize", "-fno-slp-vectorize"]),
    "reciprocal": (FAST, [*FAST, "-fno-reciprocal-math"]),
    "signed-zeros|reassociation": (FAST, [*FAST, "-fsigned-zeros", "-fno-associative-math"]),
    "finite-math": (FAST, [*FAST, "-fno-finite-math-only"]),
    "approx-func": (FAST, [*FAST, "-fno-approx-func"]),
}
FLAG_OF = {"reassociation": "reassoc", "reciprocal": "arcp", "signed-zeros": "nsz"}


def expression(rng, depth, helpers):
    if depth == 0:
        return rng.choice(["x", "y", "x", "y", f"{rng.uniform(0.5, 3):.3f}"])
    a, b = (expression(rng, rng.randrange(depth), helpers) for _ in range(2))
    forms = [f"({a} + {b})", f"({a} - {b})", f"({a} * {b})", f"({a} * {b} + x)"]
    forms += [f"({a} / (fabs({b}) + 1))", f"({a} / 7)", f"sqrt(fabs({a}))", f"pow(sin({a}), 3)"]
    forms += [
        f"(x < y ? {a} : {b})",
        *(f"h{rng.randrange(helpers)}({a}, {b})" for _ in range(min(helpers, 2))),
    ]
    return rng.choice(forms)


def program(rng):
    lines = ["#include <math.h>", "#include <stdio.h>", "volatile int size = 67; double v[68];"]
    for i in range(4):
        lines.append(
            f"static double h{i}(double x, double y) {{ return {expression(rng, 3, i)}; }}"
        )
    lines.append("int main(void) { int n = size; double sum;")
    lines.append("for (int i = 0; i <= n; i++) v[i] = sin(i + n);")
    for _ in range(6):
        lines.append("sum = 0; for (int i = 0; i < n; i++) { double x = v[i], y = v[i + 1];")
        lines.append(f'sum += {expression(rng, 4, 4)}; }} printf("%a\\n", sum);')
    return "\n".join([*lines, "}"])


def output(flags):
    subprocess.run(
        [CLANG, "-w", "-march=x86-64-v3", "-fuse-ld=lld", *flags, "prog.c", "-lm"], check=True
    )
    return subprocess.check_output("./a.out")


def check_everywhere(rng, seed):
    """Returns whether the mechanism made a difference."""
    Path("prog.c").write_text(program(rng))
    section = list(PAIRS)[seed % len(PAIRS)]
    base, equal = PAIRS[section]
    level = rng.choice(["-O1", "-O2", "-O3", "-Os"])
    Path("policy").write_text(f"[{section}]\nsrc:*\n")
    expected = output([level, *equal])
    assert output([level, *base, *LOAD]) == expected, f"seed {seed}: [{section}] at {level}"
    return output([level, *base]) != expected


def check_last_entry_wins(rng, seed):
    places = [(f"f{i}", f"{rng.choice('ab')}.c", 10 * i + k) for i in range(1, 9) for k in (1, 2)]
    source = ""
    for function, file, line in places:
        source += f"double {function}(double x) {{\n" if line % 10 == 1 else ""
        source += f'#line {line} "{file}"\n  x /= {line};\n'
        source += "  return x; }\n" if line % 10 == 2 else ""
    Path("places.c").write_text(source)

    text, expected = "", {line: {"arcp"} for _, _, line in places}
    for _ in range(12):
        mechanism, on = rng.choice(list(FLAG_OF)), rng.random() < 0.5
        name, path, number = rng.choice(places)
        entry = rng.choice(
            [f"fun:{name}", "fun:f[2-5]", f"src:{path}", "src:?.c", f"line:{path}:{number}"]
        )
        text += f"[{mechanism}]\n{entry}{'=on' if on else ''}\n"
        for function, file, line in places:
            spellings = (f"fun:{function}", f"src:{file}", f"line:{file}:{line}")
            if any(fnmatch.fnmatchcase(spelling, entry) for spelling in spellings):
                (expected[line].add if on else expected[line].discard)(FLAG_OF[mechanism])
    Path("policy").write_text(text)
    command = [CLANG, "-freciprocal-math", *LOAD, "-S", "-emit-llvm", "-o", "-", "places.c"]
    found = re.findall(r"fdiv (.*)double %\d+, (\S+),", subprocess.check_output(command, text=True))
    assert {int(float(line)): set(flags.split()) for flags, line in found} == expected, (
        f"seed {seed}"
    )


first, count = map(int, sys.argv[3:5])
mattered = 0
for seed in range(first, first + count):
    check_last_entry_wins(random.Random(seed), seed)
    mattered += check_everywhere(random.Random(seed), seed)
assert mattered >= count // 3, "the programs are too tame to show anything"
print(f"{count} programs agree; the mechanism changed the results of {mattered}")
