"""The check of a typed path that is quick enough to come before the first paint."""

import os
from pathlib import Path

from ..schemas.errors import BenchviewError


def existing(path: Path) -> Path:
    """`path`, or for a missing `latest` the folder of runs that it would be in."""
    if os.path.exists(path):  # noqa: PTH110 - Path.exists raises where it may not look
        return path
    if path.name == "latest" and os.path.isdir(path.parent):  # noqa: PTH112
        return path.parent
    raise BenchviewError(f"{path}: no such file or folder")
