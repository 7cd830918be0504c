"""damage.py FOLDER TRIALS: a part that is lost or mistyped gives a report or an error, no crash."""

import copy
import os
import random
import subprocess
import sys

from folders import paths_in, read, write

folder, trials = sys.argv[1], int(sys.argv[2])
everything = read(folder)
kinds = {}
for record in everything:
    kinds.setdefault((record["context"]["subject"], record["mechanism"]), []).append(record)
records = [r for r in everything if any(r is kept for same in kinds.values() for kept in same[:2])]
places = [(i, path) for i, record in enumerate(records) for path in paths_in(record)]
options = ["--html", "damaged.html"]
if "study" not in records[0]["context"]:
    options += ["--sarif", "damaged.sarif"]

generator = random.Random(1)
statuses = set()
for _ in range(trials):
    damaged = copy.deepcopy(records)
    # Shallow parts are few, and most can go wrong with them.
    index, path = generator.choices(places, [3.0 ** -len(path) for _, path in places])[0]
    holder = damaged[index]
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = generator.choice([None, "", "?", -1, 2**31 - 1, 0.5, [], [None], {}, [{}]])
    damage = f"{path} of {records[index]['id']} = {holder[path[-1]]}"
    if holder[path[-1]] is None:
        del holder[path[-1]]
        damage += ", removed"
    write("damaged", damaged)
    result = subprocess.run(
        ["bmoa", "report", "damaged", *options],
        capture_output=True,
        text=True,
        timeout=60,
        env=os.environ | {"G_DEBUG": "fatal-warnings"},
    )
    statuses.add(result.returncode)
    refused = result.returncode == 2 and result.stderr.startswith("bmoa: error: damaged/records")
    assert refused or (result.returncode, result.stderr) == (0, ""), (damage, result)
assert statuses == {0, 2}
