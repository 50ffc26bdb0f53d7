"""The `benchview` command: picks the subcommand, and turns errors into exit codes."""

import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from ..schemas.errors import BenchviewError
from .arguments import parse_arguments
from .messages import warn

BAD_USAGE = 2
INTERRUPTED = 130
CLOSED_PIPE = 141


def start() -> int:
    """For a process of its own. Starting up makes many objects and little garbage, so collection
    is off, but for the commands that run for days, which turn it back on."""
    gc.disable()
    code = main()
    gc.freeze()
    return code


def main(argv: Sequence[str] | None = None) -> int:
    try:
        arguments = parse_arguments(sys.argv[1:] if argv is None else argv)
        # Imported late: a report needs no Textual, and the dashboard paints before Polars loads.
        return import_module(f".{arguments.command}", __package__).run(arguments)
    except BenchviewError as error:
        warn(str(error))
        return BAD_USAGE
    except MemoryError:
        warn("out of memory")
        return BAD_USAGE
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        # Python flushes stdout as it exits, which would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return CLOSED_PIPE
        warn(f"{error.filename or 'cannot write'}: {error.strerror}")
        return BAD_USAGE
