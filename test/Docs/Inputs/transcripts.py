"""transcripts.py PAGE: runs each `console` block of the page, and checks what it shows.

A block is a command after `$ `, and then lines that the command prints, in order. In those,
`...` stands for any text, and indentation does not count.
"""

import re
import subprocess
import sys
from pathlib import Path

page = Path(sys.argv[1]).read_text()
blocks = re.findall(r"^```console\n\$ (.*?)\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
assert blocks
for command, shown in blocks:
    printed = subprocess.run(command, shell=True, check=True, stdout=subprocess.PIPE, text=True)
    lines = (line.strip() for line in printed.stdout.splitlines())
    for wanted in shown.splitlines():
        pattern = ".*".join(map(re.escape, wanted.strip().split("...")))
        if not any(re.fullmatch(pattern, line) for line in lines):
            sys.exit(f"{command}\ndoes not print\n{wanted}\nin\n{printed.stdout}")
