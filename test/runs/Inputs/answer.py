"""Prints the gist of `bmoa explain --json`, read from stdin, on one line."""

import json
import sys

answer = json.load(sys.stdin)
culprits = ",".join(sorted(culprit["function"] for culprit in answer["culprits"]))
outputs = ",".join(output["id"] for output in answer["outputs"])
print(
    f"mechanism={answer['mechanism']} culprits=[{culprits}] outputs=[{outputs}]",
    f"unstable={len(answer['unstable'])} runs={answer['cost']['runs']}",
)
