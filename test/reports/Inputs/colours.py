"""colours.py FOLDER: colour goes to a terminal that wants it, and changes no word."""

import os
import pty
import re
import subprocess
import sys

from folders import report


def on_terminal(**variables):
    reader, terminal = pty.openpty()
    environment = {"PATH": os.environ["PATH"], "TERM": "xterm", **variables}
    with subprocess.Popen(["bmoa", "report", sys.argv[1]], stdout=terminal, env=environment):
        os.close(terminal)
        output = b""
        try:
            while more := os.read(reader, 4096):
                output += more
        except OSError:  # how a terminal says that it is closed
            pass
    os.close(reader)
    return output.decode().replace("\r\n", "\n")


piped, coloured = report(sys.argv[1]), on_terminal()
assert "\033" not in piped and "\033[1" in coloured
assert re.sub("\033\\[[0-9;]*m", "", coloured) == piped
assert on_terminal(NO_COLOR="1") == piped
assert on_terminal(TERM="dumb") == piped
assert on_terminal(NO_COLOR="") == coloured
