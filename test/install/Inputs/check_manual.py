"""check_manual.py MAN_PAGE COMPLETION: both must know just the commands and options of --help."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

page, completion = sys.argv[1:]


def help_of(*command):
    return subprocess.check_output(["bmoa", *command, "--help"], text=True)


def complete(line):
    """What Tab offers at the end of the line."""
    words = re.findall(r"=|[^ =]+", line) + [""] * line.endswith(" ")
    script = f"""
        . /usr/share/bash-completion/bash_completion
        . {shlex.quote(completion)}
        COMP_LINE={shlex.quote(line)} COMP_POINT={len(line)} COMP_CWORD={len(words) - 1}
        COMP_WORDS=({shlex.join(words)})
        _bmoa bmoa 2>/dev/null
        printf '%s\\n' "${{COMPREPLY[@]}}"
    """
    return set(subprocess.check_output(["bash", "-c", script], text=True).split())


def expect(what, found, wanted):
    assert found == wanted, f"{what} lacks {wanted - found} and has {found - wanted} too many"


commands = set(re.findall(r"^  ([a-z]+)  ", help_of(), re.M))
assert "explain" in commands
manual = Path(page).read_text().replace("\\-", "-")
sections = dict(re.findall(r"^\.SS bmoa (\w+)(.*?)(?=^\.S[HS])", manual, re.M | re.S))
expect("the man page", set(sections), commands)
expect("completion", complete("bmoa "), commands | {"--help", "--version"})

for command in commands:
    text = help_of(command)
    assert re.search(rf"^Example:\n.*bmoa {command}", text, re.M | re.S), command
    options = set(re.findall(r"^  (?:-., )?(--[\w-]+)", text, re.M))
    tags = re.findall(r"^\.TP\n(.*)", sections[command], re.M)
    described = {option for tag in tags for option in re.findall(r"--[\w-]+", tag)}
    expect(f"the man page of {command}", described | {"--help"}, options)
    expect(f"completion of {command}", complete(f"bmoa {command} --"), options)

    # Where the man page lists an option's values, completion offers them and --help names them.
    for option, values in re.findall(r'^\.BR (--[\w-]+) (" .*\|.*)', "\n".join(tags), re.M):
        wanted = set(re.findall(r"\b[a-z][\w-]+", re.sub(r"\[.*\]", "", values)))
        expect(f"completion of {option}", complete(f"bmoa {command} {option} "), wanted)
        expect(f"--help for {option}", set(re.findall(r"[\w-]+", text)) & wanted, wanted)

expect("a joined value", complete("bmoa explain --depth=f"), {"function"})
assert "clang-22" in complete("bmoa explain --json -- clang-2")
assert "clang-22" in complete("bmoa flags --cc clang-2")
