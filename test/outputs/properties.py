"""properties.py CLANG SCRATCH FIRST_SEED COUNT

A random program's exit status does not depend on the words around its outputs, on its files' names
or on the number of processes. Each seed gives a program whose one result changes when it is fused,
and the same program with a result that does not. Both also put out timings and other steady values.
"""

import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

# Words that tools print around timings, dates and versions, among ordinary ones.
BEFORE = [
    "energy =", "wall", "elapsed:", "cpu time", "took", "real", "user", "GCC =", "clang version",
    "fast-math:", "-O2 -DN=", "Mon Jan", "2027-01-04 12:", "0x7ffc", "version 1.2.", "",
]  # fmt: skip
AFTER = ["", " s", " ms", " sec", "%CPU", " PM", ":00:00", " J", "/2027", ".0.1"]
FILES = [
    None, "result.txt", "core", "gmon.out", "a.gcda", "x.pyc", ".hidden", ".ninja_log", ".cache/a",
    "run-20270104.log", "Testing/Temporary/LastTest.log", "meson-logs/log.txt", "tmp.AbC123",
]  # fmt: skip
# Ways to put the result out, between two texts.
WAYS = [
    'fprintf(out, "%s%.3f%s\\n", {before}, 1 + 8 * result, {after});',
    'fprintf(out, "%s%d%s\\n", {before}, result > 0, {after});',
    'fprintf(out, "%s%s%s\\n", {before}, result > 0 ? "1" : "0", {after});',
    'fprintf(out, "%s%s%s\\n", {before}, result > 0 ? "12.25" : "12.50", {after});',
    'fprintf(out, "%s %s%s\\n", {before}, result > 0 ? "on" : "off", {after});',
    'fprintf(out, "%s", {before}), fwrite(&result, sizeof result, 1, out), fputs({after}, out);',
]
PROGRAM = """#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
int main(void) {{
  volatile double factor = {factor}, ten = 10;
  clock_t start = clock();
  for (int child = 0; child < {children}; child++) {{
    if (fork() == 0)
      return printf("child %d\\n", child) < 0;
    wait(NULL);
  }}
  FILE *out = {stream};
  double result = factor * ten - 1;
  {statements}
}}
"""


def dressed(rng, way, factor):
    """The source, the folders that it needs, and the command that runs it."""

    def words():
        return {
            "before": json.dumps(rng.choice(BEFORE) + " "),
            "after": json.dumps(rng.choice(AFTER)),
        }

    statements = [
        way.format(**words()),
        'printf("%s%g%s\\n", {before}, (double)(clock() - start), {after});'.format(**words()),
        'printf("%s%d\\n%s%d\\n", {before}, 0, {before}, 1);'.format(**words()),
    ]
    rng.shuffle(statements)
    name = rng.choice(FILES) if "fwrite" not in way else rng.choice(FILES[1:])
    source = PROGRAM.format(
        factor=factor,
        children=rng.choice([0, 0, 2]),
        stream=f'fopen("{name}", "a")' if name else "stdout",
        statements="\n  ".join(statements),
    )
    return source, Path(name or ".").parent, "; ".join(["./a.out"] * rng.choice([1, 2, 3]))


def check(clang, scratch, seed):
    rng = random.Random(seed)
    for way in rng.sample(WAYS, 2):
        for factor, expected in (("0.1", 1), ("0.5", 0)):
            source, folder, command = dressed(rng, way, factor)
            shutil.rmtree(scratch, ignore_errors=True)
            (scratch / folder).mkdir(parents=True)
            (scratch / "program.c").write_text(source)
            options = ["--depth", "mechanism", "--reference", "none", "--run", command]
            build = [clang, "-O2", "-march=x86-64-v3", "program.c"]
            run = subprocess.run(
                ["bmoa", "explain", *options, "--", *build],
                cwd=scratch,
                capture_output=True,
                text=True,
                check=False,
            )
            report = f"seed {seed}: {command}\n{source}{run.stdout}{run.stderr}"
            assert run.returncode == expected, report
            assert not expected or "cause: contraction" in run.stdout, report


if __name__ == "__main__":
    first, count = map(int, sys.argv[3:5])
    for seed in range(first, first + count):
        check(sys.argv[1], Path(sys.argv[2]), seed)
