"""Seeded C programs with several floating-point functions and inlined helpers."""

import random
from dataclasses import dataclass

LENGTH = 67

FLAG_SETS = [
    "-O2",
    "-O2 -ffp-contract=fast",
    "-O3 -ffast-math",
    "-O2 -ffast-math",
    "-O1 -ffast-math",
    "-Os -ffast-math",
    "-Ofast",
    "-O2 -funsafe-math-optimizations",
    "-O2 -ffp-model=fast",
    "-O3 -fassociative-math -fno-signed-zeros -fno-trapping-math",
    "-O2 -freciprocal-math",
]


@dataclass
class Program:
    text: str
    flags: list
    planted: str | None  # the only function whose rewrites can change a value


def rough_expression(rng, leaves, helpers, depth):
    """Rounds at every step, and stays finite on inputs between 0.5 and 2."""
    if depth == 0:
        return rng.choice(leaves + [f"(real){rng.uniform(0.3, 3):.3f}"])
    a, b = (rough_expression(rng, leaves, helpers, depth - rng.choice([1, depth])) for _ in "ab")
    forms = [
        f"({a} + {b})",
        f"({a} - {b})",
        f"({a} * {b})",
        f"({a} * {b} + {rng.choice(leaves)})",
        f"({a} / (1 + fabs({b})))",
        f"({a} / {rng.choice([3, 7, 10])})",
        f"sqrt(fabs({a}))",
        f"({a} > {b} ? {rng.choice(leaves)} : {rng.choice(leaves)})",
    ]
    return rng.choice(forms + [f"{helper}({a}, {b})" for helper in helpers])


def exact_expression(rng, leaves, helpers, depth):
    """Positive and exact in any order of evaluation, on small whole numbers."""
    a, b = (
        exact_expression(rng, leaves, [], depth - 1) if depth > 2 else rng.choice(leaves)
        for _ in "ab"
    )
    forms = [f"({a} + {b})", f"({a} * {rng.choice(leaves)} + {b})", f"({a} / 2 + {b})"]
    return rng.choice(forms + [f"{helper}({a}, {b})" for helper in helpers])


def helper(rng, name, expression):
    body = expression(rng, ["a", "b"], [], 2)
    return f"static inline real {name}(real a, real b) {{\n  return {body};\n}}\n"


def function(rng, name, expression, helpers):
    def over(*leaves):
        return expression(rng, list(leaves), helpers, rng.choice([2, 3]))

    bodies = [
        f"  real s = 0;\n  for (int i = 0; i < n; i++)\n    s += {over('x[i]', 'y[i]')};\n"
        "  return s;\n",
        f"  real t = {over('x[1]', 'y[2]')};\n  real u = {over('x[3]', 'y[n - 1]')};\n"
        "  return t + u;\n",
        f"  real r[{LENGTH}];\n  for (int i = 0; i < n; i++)\n    r[i] = {over('x[i]', 'y[i]')};\n"
        "  return r[n / 2];\n",
    ]
    linkage = rng.choice(["", "static ", "__attribute__((noinline)) "])
    return f"{linkage}real {name}(const real *x, const real *y, int n) {{\n{rng.choice(bodies)}}}\n"


def planted_culprit(rng):
    """A helper that leaves a rounding error, and a caller that only passes values on."""
    body = rng.choice(["a * b - b * a * (real)0.999", "a * b + (real)0.1", "a / 7 - b * b"])
    return (
        f"static inline real planted(real a, real b) {{\n  return {body};\n}}\n"
        "static void report(const real *x, const real *y) {\n  for (int i = 0; i < 16; i++)\n"
        '    printf("planted %a\\n", planted(x[i], y[i]));\n}\n'
    )


def generate(seed):
    """Even seeds plant one culprit among harmless rewrites. With odd ones, anything may act."""
    rng = random.Random(seed)
    plants = seed % 2 == 0
    expression = exact_expression if plants else rough_expression
    helpers = [f"helper{i}" for i in range(rng.randint(1, 3))]
    names = [f"function{i}" for i in range(rng.randint(2, 4))]
    parts = [function(rng, name, expression, helpers) for name in names]
    if plants:
        parts.insert(rng.randint(0, len(parts)), planted_culprit(rng))

    def array(name, draw):
        return f"real {name}[] = {{{', '.join(str(draw()) for _ in range(LENGTH))}}};\n"

    arguments = "whole_x, whole_y" if plants else "rough_x, rough_y"
    text = (
        "#include <stdio.h>\n#include <tgmath.h>\n"
        f"typedef {rng.choice(['float', 'double'])} real;\n"
        + "".join(array(f"rough_{name}", lambda: rng.uniform(0.5, 2)) for name in "xy")
        + "".join(array(f"whole_{name}", lambda: rng.randint(1, 7)) for name in "xy")
        + "".join(helper(rng, name, expression) for name in helpers)
        + "".join(parts)
        + f"int main(void) {{\n  volatile int n = {LENGTH};\n"
        + "".join(f'  printf("{name} %a\\n", {name}({arguments}, n));\n' for name in names)
        + ("  report(rough_x, rough_y);\n" if plants else "")
        + "  return 0;\n}\n"
    )
    flags = [*rng.choice(FLAG_SETS).split(), "-march=x86-64-v3", "-w"]
    return Program(text, flags, "planted" if plants else None)
