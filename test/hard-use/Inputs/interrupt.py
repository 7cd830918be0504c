"""usage: interrupt.py BMOA-COMMAND...

Stops the command at moments spread over its duration, as Ctrl-C and as kill -9 do. Each time it
must leave no process and no broken record, and the next call must give the undisturbed answer."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

MOMENTS = int(os.environ.get("BMOA_TEST_MOMENTS", "8"))
MARK = f"INTERRUPTED_BY={os.getpid()}"
COMMAND = ["env", MARK, *sys.argv[1:]]


def answer():
    done = subprocess.run(COMMAND, capture_output=True, text=True, check=False)
    assert done.returncode == 1, done.stderr
    found = json.loads(done.stdout)
    return [found[key] for key in ("mechanism", "outputs", "unstable")] + [
        culprit["function"] for culprit in found["culprits"]
    ]


def survivors():
    found = []
    for environment in Path("/proc").glob("[0-9]*/environ"):
        with contextlib.suppress(OSError):
            if MARK.encode() in environment.read_bytes().split(b"\0"):
                found.append(environment.parent.name)
    return found


def interrupt(delay, send, number):
    """Returns whether the command was still at work."""
    process = subprocess.Popen(
        COMMAND,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    )
    time.sleep(delay)
    send(process.pid, number)
    status = process.wait()
    deadline = time.monotonic() + 10
    while survivors():
        assert time.monotonic() < deadline, survivors()
        time.sleep(0.02)
    return status != 1


start = time.monotonic()
expected = answer()
duration = time.monotonic() - start
assert expected[0] == "reassociation", expected

interrupted = 0
for moment in range(MOMENTS):
    shutil.rmtree("bmoa-out")
    way = (os.killpg, signal.SIGINT) if moment % 2 else (os.kill, signal.SIGKILL)
    interrupted += interrupt(duration * (moment + 0.2) / MOMENTS, *way)
    for records in Path("bmoa-out").glob("records.jsonl"):
        assert all(json.loads(line) for line in records.read_text().splitlines())
    assert answer() == expected, moment
    assert not list(Path("bmoa-out").glob("cache/scratch/work-*"))
    assert os.listdir() == ["bmoa-out"], os.listdir()
assert interrupted > 0
