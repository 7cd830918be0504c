"""Runs a command, and says when and for how long."""

import datetime
import subprocess
import sys
import time

start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(f"{datetime.datetime.now(datetime.UTC):%a %b %d %H:%M}", end=" ")
print(f"ran in {time.perf_counter() - start:.2f}")
