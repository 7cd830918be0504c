"""properties.py CLANG SCRATCH FIRST_SEED COUNT: checks attribution on random programs.

Every build here is made by hand, from source, and judged by the text that it prints.
"""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from random_program import generate

STRICT = ["-fno-fast-math", "-ffp-contract=off", "-fno-vectorize", "-fno-slp-vectorize"]
KEEP_SUBNORMALS = "-mno-daz-ftz"


def output_of(command, folder):
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout


def check(clang, folder, seed):
    """Returns whether the program deviates."""
    program = generate(seed)
    build = [clang, *program.flags, "prog.c", "-lm"]
    (folder / "prog.c").write_text(program.text)

    def printed(*flags):
        output_of([*build, *flags, "-o", "by-hand"], folder)
        return output_of(["./by-hand"], folder)

    def flags_for(*options):
        return shlex.split(output_of(["bmoa", "flags", "--cc", clang, *options], folder))

    candidate, strict = printed(), printed(*STRICT, KEEP_SUBNORMALS)
    assert printed(*flags_for()) == candidate, "loading the plugin changed a bit"
    (folder / "off.policy").write_text("[*]\nsrc:*\n")
    all_off = printed(*flags_for("--policy", "off.policy"), "-fmath-errno", KEEP_SUBNORMALS)
    assert all_off == strict, "all mechanisms off is not the strict program"

    explain = ["bmoa", "explain", "--json", "--reference", "none", "--", *build]
    run = subprocess.run(explain, cwd=folder, stdout=subprocess.PIPE, check=False)
    assert run.returncode == int(candidate != strict), f"exit status {run.returncode}"
    if candidate == strict:
        return False
    answer = json.loads(run.stdout)
    if program.planted:
        assert [culprit["function"] for culprit in answer["culprits"]] == [program.planted]

    fix = answer["fix"]
    assert fix["reach"] != "build", "the fix was not narrowed"
    flags = shlex.split(f"{fix['compile_flags'][0]['flags']} {fix['link_flags'] or ''}")
    assert printed(*flags) == strict, "restore.policy does not restore"
    policy = folder / "bmoa-out" / "restore.policy"
    lines = policy.read_text().splitlines(keepends=True)
    for index, line in enumerate(lines):
        if line[0] not in "#[\n":
            policy.write_text("".join(lines[:index] + lines[index + 1 :]))
            assert printed(*flags) != strict, f"{line.strip()} can be dropped"
    return True


def main(check):
    clang, scratch, first, count = sys.argv[1], Path(sys.argv[2]), *map(int, sys.argv[3:5])
    failures = deviating = 0
    for seed in range(first, first + count):
        folder = scratch / str(seed)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        try:
            deviating += check(clang, folder, seed)
            shutil.rmtree(folder)
        except (AssertionError, subprocess.CalledProcessError) as failure:
            print(f"seed {seed}: {failure}", flush=True)
            failures += 1
    print(f"{count} programs, {deviating} deviate, {failures} break a property")
    return int(failures > 0 or deviating == 0)


if __name__ == "__main__":
    sys.exit(main(check))
