"""tamper.py FROM TO SUBJECT PATH JSON: copies a result folder with one value changed.

PATH leads into the first record about SUBJECT that deviates, or else the first of all.
"""

import json
import shutil
import sys
from pathlib import Path

source, target, subject, path, value = sys.argv[1:]
shutil.rmtree(target, ignore_errors=True)
shutil.copytree(source, target, ignore=shutil.ignore_patterns("cache"))
file = Path(target) / "records.jsonl"
records = [json.loads(line) for line in file.read_text().splitlines()]
about = [record for record in records if record["context"]["subject"] == subject]
holder = min(about, key=lambda record: record["mechanism"] == "none")
*outer, key = path.split(".")
for step in outer:
    holder = holder[step]
assert holder[key] != json.loads(value)
holder[key] = json.loads(value)
file.write_text("".join(json.dumps(record) + "\n" for record in records))
