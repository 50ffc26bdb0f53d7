"""NotionBench runs: a folder with results.jsonl, or such a file by itself."""

from .results import RESULTS, find, load, name_of

__all__ = ["RESULTS", "find", "load", "name_of"]
