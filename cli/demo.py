"""`benchview demo`: generated runs, opened or written out."""

from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from ..demo.runs import write_demo
from . import dashboard
from .messages import warn


def run(arguments: Namespace) -> int:
    if arguments.out:
        write_demo(arguments.out, arguments.seed, arguments.transcripts)
        warn(f"wrote generated runs to {arguments.out}")
        return 0
    with TemporaryDirectory(prefix="benchview-demo-") as folder:
        write_demo(Path(folder), arguments.seed, arguments.transcripts)
        arguments.paths = [Path(folder)]
        return dashboard.run(arguments)
