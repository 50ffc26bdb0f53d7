"""Writing a file so that readers see all of it or none."""

import os
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO


@contextmanager
def replacing(file: Path) -> Generator[BinaryIO]:
    draft = file.with_name(f".{file.name[:100]}.{token_hex(4)}.tmp")
    try:
        with draft.open("xb") as content:
            yield content
            content.flush()
            os.fsync(content.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
