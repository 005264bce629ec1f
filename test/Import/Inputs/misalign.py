"""misalign.py MODEL: moves the zero point 77 to an address that is no multiple of eight."""

import struct
import sys
from pathlib import Path

path = Path(sys.argv[1])
model = bytearray(path.read_bytes())
vector = struct.pack("<Iq", 1, 77)
start = model.index(vector)
# The table's offset to its vtable may look like an offset to the vector too, but comes earlier.
field = max(at for at in range(0, start, 4) if struct.unpack_from("<I", model, at) == (start - at,))
model += bytes(-len(model) % 8)
struct.pack_into("<I", model, field, len(model) - field)
path.write_bytes(model + vector)
