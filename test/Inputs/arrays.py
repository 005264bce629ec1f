"""Tensors and .npy files without NumPy, and a tensor's short form in a table of results."""

import ast
import math
import struct
import zlib
from dataclasses import dataclass

# The tools' name for each type: struct's letter, and NumPy's.
TYPES = {
    "f32": ("f", "<f4"),
    "f16": ("e", "<f2"),
    "i1": ("?", "|b1"),
    "i8": ("b", "|i1"),
    "ui8": ("B", "|u1"),
    "i16": ("h", "<i2"),
    "ui16": ("H", "<u2"),
    "i32": ("i", "<i4"),
    "i64": ("q", "<i8"),
    # For constants, which are packed as they are written.
    "i4": ("b", None),
    "ui4": ("B", None),
}
MOST_LISTED = 16


def find_type(spelling):
    return next(type for type, spellings in TYPES.items() if spelling in spellings)


@dataclass
class Array:
    type: str
    shape: tuple
    data: bytes

    @classmethod
    def of(cls, type, shape, values):
        return cls(type, tuple(shape), struct.pack(f"<{len(values)}{TYPES[type][0]}", *values))

    @classmethod
    def from_numpy(cls, array):
        return cls(find_type(array.dtype.str), array.shape, array.tobytes())

    @classmethod
    def parse(cls, npy):
        end = 10 + struct.unpack_from("<H", npy, 8)[0]
        header = ast.literal_eval(npy[10:end].decode())
        return cls(find_type(header["descr"]), header["shape"], npy[end:])

    def to_numpy(self):
        import numpy as np

        return np.frombuffer(self.data, TYPES[self.type][1]).reshape(self.shape)

    def rotate(self, count):
        at = count * struct.calcsize("<" + TYPES[self.type][0]) % max(len(self.data), 1)
        return Array(self.type, self.shape, self.data[at:] + self.data[:at])

    def save(self, path):
        header = f"{dict(descr=TYPES[self.type][1], fortran_order=False, shape=self.shape)}\n"
        size = struct.pack("<H", len(header))
        path.write_bytes(b"\x93NUMPY\1\0" + size + header.encode() + self.data)

    @property
    def values(self):
        return struct.unpack(f"<{math.prod(self.shape)}{TYPES[self.type][0]}", self.data)

    def summarize(self):
        """The type, then the values. Many integers give a checksum; many floats give a sample,
        and a weighted sum in which each of them counts."""
        values = self.values
        if not self.type.startswith("f"):
            words = [f"{value:d}" for value in values]
            words = words if len(words) <= MOST_LISTED else [f"#{zlib.crc32(self.data):08x}"]
        else:
            if len(values) > MOST_LISTED:
                terms = [math.cos(i) * value for i, value in enumerate(values)]
                sample = values[:: len(values) // 6]
                values = [*sample, sum(terms) / math.sqrt(len(terms))]
            words = [f"{value:.9g}" for value in values]
        return " ".join(["x".join([*map(str, self.shape), self.type]), *words])


def is_close(got, want, least_size):
    if got == want == 0:
        return math.copysign(1, got) == math.copysign(1, want)
    if not math.isfinite(got) or not math.isfinite(want):
        return str(got) == str(want)
    return abs(got - want) <= 1e-5 * max(abs(want), least_size)


def agrees(got, want, is_exact):
    """Compares two summaries. Floats may differ by the order of a sum, unless `is_exact`."""
    (got_type, *got_words), (want_type, *want_words) = got.split(), want.split()
    if got_type != want_type or not got_type.endswith("f32") or is_exact:
        return got.replace("-nan", "nan") == want.replace("-nan", "nan")
    wanted = list(map(float, want_words))
    size = max((abs(value) for value in wanted if abs(value) < 1e3), default=0)
    return all(is_close(float(a), b, size) for a, b in zip(got_words, wanted, strict=True))


def pack_nibbles(data):
    pairs = zip(data[::2], data[1::2] + b"\0", strict=False)
    return bytes(low & 15 | (high & 15) << 4 for low, high in pairs)
