"""usage: within-memory.py MEBIBYTES COMMAND...  Fails if the command's peak memory is larger."""

import resource
import subprocess
import sys

subprocess.run(sys.argv[2:], check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
if peak > int(sys.argv[1]):
    sys.exit(f"the peak was {peak} MiB")
