"""commands.py PAGE: prints a script of the page's `sh` blocks, less the lines that start ./dev."""

import re
import sys
from pathlib import Path

blocks = re.findall(r"^```sh\n(.*?)^```", Path(sys.argv[1]).read_text(), re.MULTILINE | re.DOTALL)
print("set -eu")
print(re.sub(r"(?m)^\./dev .*", "", "".join(blocks)))
