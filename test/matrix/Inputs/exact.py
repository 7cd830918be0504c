"""usage: exact.py RESULT_FOLDER...

Recomputes every outcome of a study with exact rationals. It takes the inputs from their files and
the results from what the programs printed, so neither the runtime nor the shadows have a part in
it. Prints how many outcomes of each kind it confirmed.
"""

import collections
import functools
import json
import pathlib
import struct
import sys
from fractions import Fraction

FORMATS = {4: "f", 8: "d"}


def unrounded(value):
    return value


def to_float32(value):
    return struct.unpack("f", struct.pack("f", value))[0]


# The terms that each kernel adds up. `r` rounds the result of an operation.
TERMS = {
    "reduction": lambda x, y, r: x,
    "dot-product": lambda x, y, r: [r(a * b) for a, b in zip(x, y, strict=True)],
    "reciprocal-sum": lambda x, y, r: [r(1 / a) for a in x],
    "threshold-branch": lambda x, y, r: [
        b if r(a * b) > 1 else -b for a, b in zip(x, y, strict=True)
    ],
    "fma-accumulation": lambda x, y, r: [
        r(r(x[i] * y[i]) + r(x[i + 1] * y[i + 1])) for i in range(0, len(x) - 1, 2)
    ],
}


def evaluate(kernel, x, y, r):
    total = 0
    if kernel == "polynomial":
        point = 1 - type(x[0])(2**-12)
        for coefficient in x:
            total = r(r(total * point) + coefficient)
        return total
    for term in TERMS[kernel](x, y, r):
        total = r(total + term)
    return total


def compensated(terms, r):
    total = lost = 0.0
    for term in terms:
        large, small = (total, term) if abs(total) >= abs(term) else (term, total)
        total = r(total + term)
        lost = r(lost + r(r(large - total) + small))
    return r(total + lost)


def fnv1a(data):
    value = 0xCBF29CE484222325
    for byte in data:
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return f"{value:016x}"


@functools.cache
def expectations(path, kernel):
    """The input's hash, the strict result, and the value of each reference."""
    data = path.read_bytes()
    magic, version, size, count = struct.unpack_from("<8sIIQ", data)
    assert (magic, version) == (b"BMOAINP\0", 1), path
    values = struct.unpack(f"<{2 * count}{FORMATS[size]}", data[24:])
    x, y = values[:count], values[count:]
    rounded = to_float32 if size == 4 else unrounded
    exact = evaluate(kernel, [*map(Fraction, x)], [*map(Fraction, y)], unrounded)
    # A float64's wide reference has 106 bits, which no verdict here can tell from exact.
    references = {"mpfr": exact, "wide": evaluate(kernel, x, y, unrounded) if size == 4 else exact}
    if kernel in TERMS:
        references["stable"] = compensated(TERMS[kernel](x, y, rounded), rounded)
    return fnv1a(data), evaluate(kernel, x, y, rounded), references


@functools.cache
def printed(run):
    """The hash of the input that a run read, its result, and the result's rank among all floats."""
    _, input_hash, _, bits = (run / "stdout").read_text().split()
    raw = bytes.fromhex(bits[2:])
    sign = 1 << (8 * len(raw) - 1)
    rank = int(bits, 16) if int(bits, 16) < sign else sign - int(bits, 16)
    return input_hash, Fraction(struct.unpack(">" + FORMATS[len(raw)], raw)[0]), rank


def outcome_of(base, changed, reference):
    gain = abs(base - reference) - abs(changed - reference)
    return "improvement" if gain > 0 else "degradation" if gain < 0 else "neutral"


def check(folder, record):
    context, evidence, numerics = record["context"], record["evidence"], record["numerics"]
    wanted_hash, strict, references = expectations(
        folder / evidence["input"]["file"], context["kernel"]
    )
    base_hash, base, base_rank = printed(folder / evidence["base"]["run"])
    changed_hash, changed, changed_rank = printed(folder / evidence["changed"]["run"])
    assert wanted_hash == base_hash == changed_hash == evidence["input"]["hash"]
    assert (float.fromhex(numerics["strict"]), float.fromhex(numerics["candidate"])) == (
        base,
        changed,
    )
    assert numerics["ulps"] == min(abs(base_rank - changed_rank), 2**63 - 1)
    assert numerics["absolute"] == float(abs(base - changed))
    assert (record["mechanism"] == "none") == (base == changed)
    assert context["subject"] != "instance" or base == strict

    kind = context.get("reference", "mpfr")
    reference = Fraction(references[kind])
    assert numerics["reference_kind"] == kind
    if kind != "wide" or numerics["type"] == "float":
        assert abs(Fraction(numerics["reference"]) - reference) <= abs(reference) / 10**29
    assert record["outcome"] == outcome_of(base, changed, reference)


def main():
    confirmed = collections.Counter()
    for folder in map(pathlib.Path, sys.argv[1:]):
        for line in (folder / "records.jsonl").read_text().splitlines():
            record = json.loads(line)
            if record["context"]["subject"] in ("repeats", "finer", "finer-pair"):
                continue
            try:
                check(folder, record)
            except AssertionError:
                print("wrong:", line, file=sys.stderr)
                raise
            confirmed[record["context"]["subject"]] += 1
            confirmed[record["outcome"]] += 1
    for kind, count in sorted(confirmed.items()):
        print(kind, count)


if __name__ == "__main__":
    main()
