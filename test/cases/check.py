"""check.py CLANG CASE.c SCRATCH: holds `bmoa explain` to the labels in CASE.json."""

import json
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

clang, source, scratch = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
labels = json.loads(source.with_suffix(".json").read_text())
shutil.rmtree(scratch, ignore_errors=True)
scratch.mkdir(parents=True)
build = [clang, *labels["flags"].split(), source, *labels["link"].split()]
run = subprocess.run(
    ["bmoa", "explain", "--json", "--", *build], cwd=scratch, stdout=subprocess.PIPE, check=False
)
assert run.returncode == int(labels["deviates"]), run.returncode
answer = json.loads(run.stdout)
print(json.dumps(answer, indent=1))


def assert_named(kind, named):
    required = set(labels[kind])
    assert required <= set(named) <= required | set(labels[f"{kind}_optional"]), (kind, named)


assert answer["deviates"] == labels["deviates"]
assert bool(answer["unstable"]) == labels["unstable"]
assert_named("mechanisms", answer["mechanisms"])
assert_named("functions", [culprit["function"] for culprit in answer["culprits"]])
if labels["lines"]:
    lines = {line for culprit in answer["culprits"] for line in culprit["lines"]}
    assert lines and lines <= set(labels["lines"]), lines
if labels["deviates"]:
    first = answer["outputs"][0]
    assert first["outcome"] in labels["outcomes"]
    assert answer["fix"] and answer["complete"] and not answer["leftover"]
if labels["reference"]:
    exact = Fraction(labels["reference"])
    assert abs(Fraction(first["reference"]) - exact) * 10**20 <= abs(exact)
