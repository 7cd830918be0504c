"""usage: random_program.py SEED COUNT

Writes COUNT random functions in C, and checks of their results against exact rational arithmetic.
Each value carries a bound on its rounding error, in units of the working precision. Operations and
comparisons that the bound cannot vouch for are not generated.
"""

import math
import operator
import random
import sys
from fractions import Fraction

VARIABLES = ["a", "b", "c", "array[0]", "array[1]", "array[2]", "pair.x", "pair.y", "lanes[1]"]
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
LARGEST_ERROR = 2**12


class Doubtful(Exception):
    pass


def combine(symbol, left, right):
    (x, x_error), (y, y_error) = left, right
    result = OPERATORS[symbol](x, y)
    error = x_error + y_error + 2
    if symbol in "+-" and result:
        error = float((abs(x) * (x_error + 2) + abs(y) * (y_error + 2)) / abs(result))
    if not 2**-20 < abs(result) < 2**20 or error > LARGEST_ERROR or result.denominator > 2**2000:
        raise Doubtful
    return result, error


def is_less(left, right):
    difference, _ = combine("-", left, right)
    return difference < 0


def expression(depth):
    """Returns C text, and a function from the variables to its value."""
    if depth == 0:
        name = random.choice(VARIABLES)
        return name, lambda state: state[name]
    (x, of_x), (y, of_y) = expression(depth - 1), expression(random.randrange(depth))
    symbol, number = random.choice("+-*/"), random.randint(2, 40)
    return random.choice(
        [(f"({x} {symbol} {y})", lambda s: combine(symbol, of_x(s), of_y(s)))] * 4
        + [
            (f"({x} {symbol} {number})", lambda s: combine(symbol, of_x(s), (Fraction(number), 0))),
            (f"(-{x})", lambda s: (-of_x(s)[0], of_x(s)[1])),
            (f"fabs({x})", lambda s: (abs(of_x(s)[0]), of_x(s)[1])),
            (f"through_call({x}, {y})", lambda s: combine("-", of_x(s), of_y(s))),
            (f"swapped((Pair){{{x}, {y}}}).y", lambda s: (of_y(s), of_x(s))[1]),
            (
                f"({x} < {y} ? {x} : {y})",
                lambda s: (of_x if is_less(of_x(s), of_y(s)) else of_y)(s),
            ),
        ]
    )


def assignment(_):
    name, (text, value) = random.choice(VARIABLES), expression(random.randint(1, 2))
    return f"{name} = {text};", lambda state: state.update({name: value(state)})


def swap(_):
    x, y = random.sample(VARIABLES, 2)
    text = f"{{ real kept = {x}; {x} = {y}; {y} = kept; }}"
    return text, lambda state: state.update({x: state[y], y: state[x]})


def shift(_):
    text = "memmove(array + 1, array, 2 * sizeof(real));"
    return text, lambda s: s.update({"array[1]": s["array[0]"], "array[2]": s["array[1]"]})


def branch(depth):
    x, y = random.sample(VARIABLES, 2)
    (then, run_then), (otherwise, run_otherwise) = statement(depth - 1), statement(depth - 1)
    text = f"if ({x} < {y}) {{ {then} }} else {{ {otherwise} }}"
    return text, lambda s: (run_then if is_less(s[x], s[y]) else run_otherwise)(s)


def loop(depth):
    count, body = random.randint(0, 4), [statement(depth - 1) for _ in range(2)]
    text = f"for (int i = 0; i < {count} * one; i++) {{ {body[0][0]} {body[1][0]} }}"
    return text, lambda state: [run(state) for _, run in body * count]


def statement(depth):
    kinds = [assignment] * 4 + [swap, swap, shift] + [branch, loop, loop] * (depth > 0)
    return random.choice(kinds)(depth)


def write_function(index):
    print(f"NOINLINE static void function{index}(int one) {{")
    print("  real a, b, c, *array = malloc(3 * sizeof(real)); Pair pair; Lanes lanes = {0};")
    state = {}
    for name in VARIABLES:
        numerator, denominator = random.randint(1, 99), random.choice([3, 7, 11, 13])
        state[name] = Fraction(numerator, denominator), 1
        print(f"  {name} = (real)({numerator} * one) / {denominator};")
    written = 0
    while written < 10:
        (text, run), trial = statement(2), dict(state)
        try:
            run(trial)
        except Doubtful:
            continue
        state, written = trial, written + 1
        print(f"  {text}")
    for name, (value, error) in state.items():
        print(f'  EXPECT({name}, "{value} ~{max(0, math.ceil(math.log2(error)) - 4)}");')
    print("}")


def main():
    seed, count = int(sys.argv[1]), int(sys.argv[2])
    random.seed(seed)
    print("""#include "expect.h"
#include <stdlib.h>
#include <string.h>
#define fabs(x) _Generic((real)0, float: __builtin_fabsf, double: __builtin_fabs)(x)
typedef struct { real x, y; } Pair;
typedef real Lanes __attribute__((vector_size(16)));
NOINLINE static real through_call(real x, real y) { return x - y; }
NOINLINE Pair swapped(Pair p) { return (Pair){p.y, p.x}; }""")
    for index in range(count):
        write_function(index)
    calls = " ".join(f"function{index}(argc);" for index in range(count))
    print(f"int main(int argc, char **argv) {{ {calls} }}")


main()
