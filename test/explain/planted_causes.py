"""planted_causes.py CLANG SCRATCH FIRST_SEED COUNT: checks first divergence on random programs.

Each program gets one cause, chosen by its seed, whose result then runs through all of the rest.
"""

import json
import random
import subprocess
import sys
from dataclasses import dataclass

from properties import main
from random_program import LENGTH, generate, rough_expression


@dataclass
class Plant:
    cause: str
    code: str  # defines `real planted(int n)`; the lines to blame end in // here
    sides: tuple  # two pairs of flags and environment
    is_undefined: bool = False


def term(rng):
    return rough_expression(rng, ["rough_x[i]", "rough_y[i]"], [], 2) + " / (i + 3)"


def library_call(rng):
    return Plant(
        "library-call",
        "double third(double);\nreal planted(int n) {\n  double s = 0;\n"
        f"  for (int i = 0; i < n; i++) {{\n    double t = 0.1 + {term(rng)};\n"
        "    t = third(t); // here\n"
        '    printf("third %a\\n", t);\n    s += t;\n  }\n  return s;\n}\n',
        tuple(("-O2", f"LD_LIBRARY_PATH={folder}") for folder in ("divide", "multiply")),
    )


def work_split(rng):
    return Plant(
        "work-split",
        "real planted(int n) {\n  real s = 0;\n"
        "#pragma omp parallel for schedule(static) reduction(+ : s)\n"
        "  for (int k = 0; k < 50 * n; k++) {\n    int i = k % n;\n"
        f"    real t = {term(rng)};\n    s += t; // here\n  }}\n  return s;\n}}\n",
        tuple(("-O2 -fopenmp", f"OMP_NUM_THREADS={count}") for count in (1, 2)),
    )


def different_code(rng):
    add = f"for (int k = 0; k < 50; k++)\n      s += {term(rng)}; // here\n"
    return Plant(
        "different-code",
        "real planted(int n) {\n  real s = 0;\n"
        f"#if BACKWARD\n  for (int i = n - 1; i >= 0; i--)\n    {add}"
        f"#else\n  for (int i = 0; i < n; i++)\n    {add}#endif\n  return s;\n}}\n",
        tuple((f"-O2 -UBACKWARD -DBACKWARD={value}", "") for value in (0, 1)),
    )


def invalid_conversion(rng):
    return Plant(
        "invalid-conversion",
        f"real planted(int n) {{\n  real turns = -rough_x[n - {rng.randint(1, 9)}] * 1000;\n"
        "  unsigned step = turns; // here\n  return step % 7919;\n}\n",
        tuple((f"-O2 --target={name}-linux-gnu", "") for name in ("x86_64", "aarch64")),
        is_undefined=True,
    )


def uninitialized_value(rng):
    return Plant(
        "uninitialized-value",
        "static void litter(void) {\n  volatile real old[64];\n"
        "  for (int i = 0; i < 64; i++)\n    old[i] = 0.75;\n}\n"
        "__attribute__((noinline)) static real total(int n) {\n  real s;\n"
        f"  for (int i = 0; i < n; i++) {{\n    real t = {term(rng)};\n    s += t; // here\n  }}\n"
        "  return s;\n}\nreal planted(int n) {\n  litter();\n  return total(n);\n}\n",
        (("-O0", ""), ("-O2", "")),
        is_undefined=True,
    )


PLANTS = [library_call, work_split, different_code, invalid_conversion, uninitialized_value]


def make_libraries(clang, folder):
    for name, formula in {"divide": "x / 3", "multiply": "x * (1.0 / 3)"}.items():
        (folder / name).mkdir()
        subprocess.run(
            [clang, "-shared", "-x", "c", "-", "-o", folder / name / "libthird.so"],
            input=f"double third(double x) {{ return {formula}; }}",
            text=True,
            check=True,
        )
    return ["-Ldivide", "-lthird"]


def explain(clang, folder, libraries, baseline, candidate):
    command = ["bmoa", "explain", "--json", f"--baseline={baseline[0]}"]
    if baseline[1]:
        command += ["--baseline-run", f"{baseline[1]} ./a.out", "--run", f"{candidate[1]} ./a.out"]
    build = [clang, "-w", "-ffp-contract=off", *candidate[0].split(), "prog.c", *libraries, "-lm"]
    run = subprocess.run([*command, "--", *build], cwd=folder, stdout=subprocess.PIPE, check=False)
    assert run.returncode in {0, 1}, f"exit status {run.returncode}"
    return json.loads(run.stdout)


def check(clang, folder, seed):
    """Returns whether the sides differ."""
    rng = random.Random(seed)
    plant = PLANTS[seed % len(PLANTS)](rng)
    head, body = generate(2 * seed + 1).text.split("int main(void) {\n")
    use = (
        f'  real result = planted({LENGTH});\n  printf("planted %a\\n", (double)result);\n'
        f"  rough_x[{rng.choice([1, 3, LENGTH // 2])}] += result / 4096;\n"
    )
    text = f"{head}{plant.code}int main(void) {{\n{use}{body}"
    (folder / "prog.c").write_text(text)
    lines = [number for number, line in enumerate(text.splitlines(), 1) if line.endswith("// here")]
    libraries = make_libraries(clang, folder) if plant.cause == "library-call" else []

    answer = explain(clang, folder, libraries, *plant.sides)
    if not answer["deviates"]:
        return False
    subprocess.run(["bmoa", "audit", "bmoa-out"], cwd=folder, check=True)
    swapped = explain(clang, folder, libraries, *reversed(plant.sides))
    for each in (answer, swapped):
        found = [(culprit["mechanism"], culprit["lines"]) for culprit in each["culprits"]]
        assert found == [(plant.cause, lines)], f"{found}, not {plant.cause} at {lines}"
        assert each["mechanism"] == plant.cause
        assert each["culprits"][0]["divergence"]["confirmed"], "it is not confirmed"
    counts = answer["counts"]
    mirrored = {
        **counts,
        "improvement": counts["degradation"],
        "degradation": counts["improvement"],
    }
    assert swapped["counts"] == mirrored, f"{swapped['counts']} does not mirror {counts}"
    if plant.is_undefined:
        assert counts["unknown"] == answer["deviating"], "undefined behaviour has a verdict"
    elif plant.cause != "library-call":
        assert counts["unknown"] < answer["deviating"], "there is no verdict to mirror"
    return True


if __name__ == "__main__":
    sys.exit(main(check))
