"""Reads, edits and reports result folders."""

import json
import subprocess
from pathlib import Path


def read(folder):
    return [json.loads(line) for line in Path(folder, "records.jsonl").read_text().splitlines()]


def write(folder, records):
    """Edited records go without their seals."""
    Path(folder).mkdir(exist_ok=True)
    with open(Path(folder, "records.jsonl"), "w") as file:
        for record in records:
            file.write(json.dumps({key: record[key] for key in record if key != "seal"}) + "\n")


def about(records, subject):
    return [record for record in records if record["context"]["subject"] == subject]


def report(*arguments):
    return subprocess.check_output(["bmoa", "report", *map(str, arguments)], text=True)


def paths_in(value, path=()):
    """The path of everything in a JSON value; of arrays, only the first element."""
    keys = value if isinstance(value, dict) else [0] if isinstance(value, list) and value else []
    for key in keys:
        yield (*path, key)
        yield from paths_in(value[key], (*path, key))
