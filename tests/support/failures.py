"""Rows that fail in a chosen way."""

import benchview
from support import row


def failure(task, config, checks="1110", *said, trial=1, **fields):
    """`checks` has a digit for each of the checks a, b, c…"""
    subscores = {chr(97 + place): int(digit) for place, digit in enumerate(checks)}
    fields = {"toolCalls": 3, "subscores": subscores, "diagnostics": list(said), **fields}
    return row(task, config, trial, 0, **fields)


def passes(task, count=1, *said, config="good"):
    return [row(task, config, n, 1, diagnostics=list(said)) for n in range(1, count + 1)]


def found(run, level="suspect", **options):
    return [each for each in benchview.triage(run, **options).to_dicts() if each["level"] == level]


def kinds(run, level="suspect"):
    return [each["kind"] for each in found(run, level)]
