"""usage: paper.py FINDINGS RESULT_FOLDER

Checks the sizes and the findings of the default study with two compilers, and that its tables join.
"""

import csv
import json
import pathlib
import subprocess
import sys

findings = json.loads(pathlib.Path(sys.argv[1]).read_text())
folder = pathlib.Path(sys.argv[2]).resolve()


def table(name):
    with (folder / "tables" / f"{name}.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def keys(rows, *columns):
    return {tuple(row[column] for column in columns) for row in rows}


sizes = ["instances", "ablation_rows", "cross_compiler_pairs", "binaries", "executions"]
assert [findings[size] for size in sizes] == [162, 126, 81, 108, 486]
differences = findings["cross_compiler_differences"]
assert differences and findings["distinct_combinations"] == 63 + len(differences)

records = [json.loads(line) for line in (folder / "records.jsonl").read_text().splitlines()]
assert len({record["id"] for record in records}) == len(records)
runs = {run["run"] for record in records for run in record["evidence"].get("repeats", [])}
assert len(runs) == 486 and all((folder / run / "status.json").exists() for run in runs)

raw, builds = table("raw-outputs"), table("builds")
build = ["compiler", "configuration", "kernel"]
assert keys(raw, *build) == keys(builds, *build) == keys(table("assembly"), *build)
assert keys(raw, *build, "case") == keys(table("reproducibility"), *build, "case")
assert keys(raw, "kernel", "case") == keys(table("references"), "kernel", "case")
assert keys(raw, "kernel", "case") == keys(table("inputs"), "kernel", "case")
assert all((folder / row["file"]).exists() for row in table("assembly") + table("inputs"))

deviating = [row for row in table("attribution") if row["deviates"] == "1"]
assert keys(deviating, "configuration", "mechanism") == {
    ("contraction", "contraction"),
    ("reassociation", "reassociation"),
    ("fast-math", "ambiguous"),
    ("fast-math", "mixed"),
}
assert keys(deviating, "outcome") == {("improvement",), ("degradation",)}
assert findings["checks"]["stable"]["reversed"] > 0
assert findings["checks"]["varying_instances"] == 0

# Every deviation is taken apart, and never into a mechanism that its flags or its kernel rule out.
for row in deviating:
    found = {entry.split("=")[0] for entry in row["finer_roles"].split()}
    assert found and row["finer_mechanism"] not in ("", "ambiguous", "unknown"), row
    if row["configuration"] == "contraction" or row["kernel"] == "polynomial":
        assert row["finer_mechanism"] == "contraction", row
    else:
        assert "reassociation" in found, row
    if row["configuration"] == "reassociation" or row["kernel"] == "reduction":
        assert "contraction" not in found, row
    assert row["kernel"] == "reciprocal-sum" or "reciprocal" not in found, row

# The engine calls the linker itself. The recorded command, through clang, gives the same program.
(link,) = json.loads((folder / builds[-1]["commands"]).read_text())["links"]
program = pathlib.Path(link["command"][link["command"].index("-o") + 1])
subprocess.run([*link["command"], "-o", folder / "again"], cwd=link["directory"], check=True)
assert (folder / "again").read_bytes() == program.read_bytes()
