"""routes.py CLANG INPUTS SCRATCH FIRST_SEED COUNT: verdicts on values that lose their shadows.

Each seeded program computes its results once for each route in Inputs/routes.h, and sends the
intermediate values along that route. The direct route shows the true verdicts.
"""

import json
import random
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

from random_program import rough_expression

NAMES = [f"result_{first}{second}" for first in "abcdef" for second in "klmnopqrst"]
FLAG_SETS = ["-O2", "-O2 -ffast-math", "-O1 -ffp-contract=fast", "-O3 -ffast-math"]


def term(rng):
    """Rounding errors of one sign cancel in some of these, which hides them from fesetround."""
    a, b, c, d = (f"x[{rng.randrange(32)}]" for _ in "abcd")
    forms = [
        f"{a} * {b} - {c} * {d}",
        f"{a} * {b} + {c}",
        f"{a} * {a} - {a} * {a} * (real)0.99999",
        f"({a} + (real)1e6) * {b} - (real)1e6 * {b}",
        rough_expression(rng, [a, b, c, d], [], 3),
    ]
    return rng.choice(forms)


def result(rng):
    p, q, r = (f"send({term(rng)})" for _ in "pqr")
    forms = [p, f"{p} - {q}", f"{p} * {q} + {r}", f"{p} + {q} - {r}", f"send({p} * x[0] - {q})"]
    # Fast math folds the last term to 0, which is a gain far beyond any rounding on the route.
    return rng.choice([*forms, f"{p} + ((x[1] + (real)1e6) - (real)1e6 - x[1])"])


def generate(rng):
    inputs = ", ".join(str(rng.uniform(0.5, 2)) for _ in range(32))
    lines = "".join(f'  printf("{name} %a\\n", {result(rng)});\n' for name in NAMES)
    return (
        f'#include <tgmath.h>\n#include "routes.h"\nreal x[] = {{{inputs}}};\n'
        f"__attribute__((noinline)) void compute(Route *send) {{\n{lines}}}\n"
        "int main(void) {\n  for (size_t i = 0; i < sizeof routes / sizeof *routes; i++)\n"
        "    compute(routes[i].send);\n}\n"
    )


def check(clang, inputs, folder, seed, tally):
    rng = random.Random(seed)
    real = "-Dreal=" + ["double", "float"][seed % 2]
    (folder / "prog.c").write_text(generate(rng))
    library = [clang, real, "-shared", "-fPIC", inputs / "unknown-code.c", "-o", "unknown.so"]
    subprocess.run(library, cwd=folder, check=True)
    options = ["--json", "--depth=mechanism", "--only=result_*"]
    options.append("--reference=" + ["auto", "wide", "mpfr"][seed % 3])
    build = [clang, real, *FLAG_SETS[seed // 2 % 4].split(), "-march=x86-64-v3", "-w", "prog.c"]
    build += [f"-I{inputs}", folder / "unknown.so", "-lm"]
    run = subprocess.run(
        ["bmoa", "explain", *options, "--", *build], cwd=folder, stdout=subprocess.PIPE, check=False
    )
    assert run.returncode == 1, f"exit status {run.returncode}"
    by_result = {}
    for output in json.loads(run.stdout)["outputs"]:
        name, _, route = output["id"].rstrip("]").partition("[")
        by_result.setdefault(name, {})[int(route)] = output
    for name, (direct, *routed) in ((name, found.values()) for name, found in by_result.items()):
        assert direct["id"] == f"{name}[0]", f"{direct['id']} deviates, and the direct one does not"
        tally["direct", direct["outcome"] != "unknown"] += 1
        for output in routed:
            tally["routed", output["outcome"] != "unknown"] += 1
            outcomes = {direct["outcome"], output["outcome"]} - {"unknown"}
            assert len(outcomes) < 2, (
                f"{output['id']}: {output['outcome']}, not {direct['outcome']}"
            )


def main():
    clang, inputs, scratch = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]).resolve()
    first, count = map(int, sys.argv[4:6])
    failures, tally = 0, Counter()
    for seed in range(first, first + count):
        folder = scratch / str(seed)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        try:
            check(clang, inputs, folder, seed, tally)
            shutil.rmtree(folder)
        except AssertionError as failure:
            print(f"seed {seed}: {failure}", flush=True)
            failures += 1
    for kind in ("direct", "routed"):
        print(f"{kind}: {tally[kind, True]} verdicts, {tally[kind, False]} unknown")
    # To say `unknown` every time would be no answer.
    answers = tally["direct", True] > 20 * tally["direct", False] and tally["routed", True] > 0
    return int(failures > 0 or not answers)


if __name__ == "__main__":
    sys.exit(main())
