"""Writes files as the tools do."""

import os
import secrets
import shutil
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from ._core import Error

AnyPath = str | os.PathLike[str]


def write_files(files: Mapping[Path, bytes]) -> None:
    """Writes them all, or leaves the old ones as they were. A loaded library stays whole."""
    with ExitStack() as cleanup:
        moves = []
        try:
            for path, contents in files.items():
                if path.exists() and not path.is_file():
                    path.write_bytes(contents)
                    continue
                place = path.resolve()
                staged = place.with_name(f".{secrets.token_hex(6)}.tmp")
                cleanup.callback(staged.unlink, missing_ok=True)
                staged.write_bytes(contents)
                if place.exists():
                    shutil.copymode(place, staged)
                moves.append((staged, place))
            for staged, path in moves:
                staged.replace(path)
        except OSError as error:
            raise Error(f"{path}: cannot write: {error.strerror}") from error
