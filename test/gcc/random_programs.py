"""random_programs.py GCC SCRATCH FIRST_SEED COUNT: checks attribution without the plugin.

The programs are those of explain/properties.py. Every build here is made by hand, from source.
"""

import json
import shlex
import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "explain"))
from properties import main, output_of
from random_program import generate

STRICT = ["-fno-fast-math", "-ffp-contract=off", "-fno-tree-vectorize"]
KEEP_SUBNORMALS = ["-fno-fast-math", "-fno-unsafe-math-optimizations", "-O3"]


def with_attributes(text, edits):
    lines = text.splitlines(keepends=True)
    for edit in edits:
        lines[edit["line"] - 1] = f"{edit['attribute']} {lines[edit['line'] - 1]}"
    return "".join(lines)


def check(gcc, folder, seed):
    """Returns whether the program deviates."""
    program = generate(seed)
    own = [flag.replace("-ffp-model=fast", "-ffast-math") for flag in program.flags]
    (folder / "prog.c").write_text(program.text)

    def printed(flags=(), link=(), text=program.text):
        (folder / "by-hand.c").write_text(text)
        output_of([gcc, *own, *flags, "-c", "by-hand.c"], folder)
        output_of([gcc, *own, *link, "by-hand.o", "-lm", "-o", "by-hand"], folder)
        return output_of(["./by-hand"], folder)

    candidate, strict = printed(), printed(STRICT, KEEP_SUBNORMALS)
    explain = ["bmoa", "explain", "--json", "--reference", "none", "--", gcc, *own, "prog.c", "-lm"]
    run = subprocess.run(explain, cwd=folder, stdout=subprocess.PIPE, check=False)
    assert run.returncode == int(candidate != strict), f"exit status {run.returncode}"
    assert (folder / "prog.c").read_text() == program.text, "the source was changed"
    if candidate == strict:
        return False
    answer = json.loads(run.stdout)
    assert answer["mechanism"] not in ("unknown", "ambiguous"), "no mechanism was named"
    if program.planted:
        assert [culprit["function"] for culprit in answer["culprits"]] == [program.planted]

    for remedy in [answer["fix"], *answer["alternatives"]]:
        flags = [word for entry in remedy["compile_flags"] for word in shlex.split(entry["flags"])]
        link = shlex.split(remedy["link_flags"] or "")
        text = with_attributes(program.text, remedy.get("edits") or [])
        assert printed(flags, link, text) == strict, f"{remedy} does not restore"
    return True


if __name__ == "__main__":
    sys.exit(main(check))
