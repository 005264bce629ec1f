"""npy.py DESCR SHAPE VALUES [VERSION [F]]: writes a .npy file to standard output."""

import struct
import sys

descr, shape, values, *rest = sys.argv[1:]
version = int(rest[0]) if rest else 1
letter = {"f4": "f", "f8": "d", "i1": "b", "i8": "q"}[descr[1:]]
numbers = [(float if "f" in descr else int)(value) for value in values.split(",")]
header = f"{{'descr': '{descr}', 'fortran_order': {'F' in rest}, 'shape': ({shape},), }}\n"
length = struct.pack("<H" if version == 1 else "<I", len(header))
data = struct.pack(f"{descr[0].replace('|', '<')}{len(numbers)}{letter}", *numbers)
sys.stdout.buffer.write(b"\x93NUMPY" + bytes([version, 0]) + length + header.encode() + data)
