"""usage: replay.py RESULT_FOLDER

Runs a study's first instance again, as its record describes it.
"""

import json
import pathlib
import subprocess
import sys

folder = pathlib.Path(sys.argv[1])
record = json.loads((folder / "records.jsonl").read_text().splitlines()[0])
recipe = json.loads((folder / record["evidence"]["repeats"][0]["variant"]).read_text())
link = recipe["links"][0]["command"]
run = subprocess.run(
    [link[link.index("-o") + 1]],
    cwd=record["context"]["study"]["directory"],
    env=dict(setting.split("=", 1) for setting in recipe["environment"]),
    check=False,
)
print("exit status", run.returncode)
