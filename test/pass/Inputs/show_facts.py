"""Prints a file of -bmoa-facts as lines; given two, prints what their digests tell apart."""

import json
import sys
from pathlib import Path


def place(fact):
    assert Path(fact["file"]).is_absolute()
    return f"{Path(fact['file']).name}:{fact['line']}"


def show(facts):
    for function in facts["functions"]:
        traits = [key for key in ("local", "math_calls") if function[key]]
        print("function", function["name"], function["symbol"], place(function), *traits)
        for line in function["lines"]:
            print("line", place(line), *line["mechanisms"])
        for call in function["calls"]:
            print("calls", call["symbol"], place(call))
    for out in facts["outputs"]:
        print(
            "output", repr(out["format"]), out["argument"], out["type"], out["function"], place(out)
        )
    print("complex_calls", facts["complex_calls"])


def digests(facts):
    found = {}
    for function in facts["functions"]:
        found[function["name"]] = function["digest"]
        found.update({place(line): line["digest"] for line in function["lines"]})
    return found


files = [json.loads(Path(name).read_text()) for name in sys.argv[1:]]
if len(files) == 1:
    show(files[0])
else:
    first, second = map(digests, files)
    print("changed:", *(key for key in first if key in second and first[key] != second[key]))
