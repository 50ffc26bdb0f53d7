"""The rules that make a grader a suspect. Each gets the failures that the ones before it left."""

from collections.abc import Callable

import polars as pl

from ..scope import ROW
from .failures import MUST_PASS
from .finding import CONFIGS, IS_CLOSED, TRIALS, behind, counted, findings, listed

CASE = ["task", "_closed_as"]
"""Failures with a verdict are judged apart, so that a new kind makes a new suspect."""

_MOST_PASS = 0.75
_ENOUGH_PASSES = 8
_CHECKS = pl.col("failed")
_CONFIG = pl.col("config")
_SHARED_CHECKS = pl.when(_CHECKS.n_unique() == 1).then(_CHECKS.first())

Rule = Callable[[pl.DataFrame, pl.DataFrame], pl.DataFrame]
"""From failures and their lines to findings. A failure has its task's `passes` and `graded`."""


def suspects(failures: pl.DataFrame, lines: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The findings, and the failures that are in none of them."""
    left = failures.with_columns(_closed_as=pl.when(IS_CLOSED).then("verdict"))
    found: list[pl.DataFrame] = []
    for rule in _RULES:
        found.append(rule(left, lines))
        left = left.filter(~pl.col("id").is_in(found[-1]["trials"].explode().implode()))
    return pl.concat(found), left


def _broken_gate(failures: pl.DataFrame, _: pl.DataFrame) -> pl.DataFrame:
    control = pl.col("config")
    groups = behind(failures.drop_nulls("control"), [*CASE, "config"], checks=_SHARED_CHECKS)
    reason = (
        pl.when(MUST_PASS)
        .then(
            pl.format("The control {} must pass, and failed {}.", control, counted(TRIALS, "time"))
        )
        .otherwise(
            pl.format("The control {} must fail, and passed {}.", control, counted(TRIALS, "time"))
        )
    )
    return findings(groups, "suspect", "broken_gate", reason)


def _cosmetic(failures: pl.DataFrame, lines: pl.DataFrame) -> pl.DataFrame:
    outlines = lines.drop_nulls("difference").group_by(ROW).agg(_outline=pl.col("outline").first())
    rows = failures.join(outlines, ROW, maintain_order="left")
    groups = behind(rows, [*CASE, "_outline", "difference"], checks=_SHARED_CHECKS)
    reason = pl.format(
        "Expected and found differ only in {}, in {} of {}.",
        "difference",
        counted(TRIALS, "trial"),
        counted(CONFIGS, "config"),
    )
    return findings(groups, "suspect", "cosmetic", reason)


def _never_passed(failures: pl.DataFrame, lines: pl.DataFrame) -> pl.DataFrame:
    """Where no check is named, the same specific complaint stands in for the same checks."""
    complaints = lines.filter("is_complaint").group_by(ROW).agg(pl.col("pattern").first())
    has_checks = _CHECKS.list.len() > 0
    rows = (
        failures.filter(pl.col("passes") == 0)
        .join(complaints, ROW, "left", maintain_order="left")
        .with_columns(pattern=pl.when(~has_checks).then("pattern"))
        .filter(has_checks | pl.col("pattern").is_not_null())
    )
    groups = behind(rows, [*CASE, "failed", "pattern"], checks=_CHECKS.first()).filter(TRIALS > 1)
    how = (
        pl.when(has_checks)
        .then(pl.format("fail the same checks: {}", listed(_CHECKS)))
        .otherwise(pl.lit("fail with the same complaint"))
    )
    reason = pl.format("No contestant has passed, and {} trials {}.", TRIALS, how)
    return findings(groups, "suspect", "never_passed", reason)


def _shared_complaint(failures: pl.DataFrame, lines: pl.DataFrame) -> pl.DataFrame:
    # Until somebody passes, context can be told from complaint only by its words.
    is_complaint = (pl.col("passes") > 0) | pl.col("is_failure") | pl.col("is_complaint")
    rows = (
        failures.drop("evidence", "expected", "found", "difference", "kind", "diagnostics")
        .join(lines.drop_nulls("pattern"), ROW, maintain_order="left_right")
        .filter(is_complaint)
        .with_columns(_sharing=_CONFIG.n_unique().over(*CASE, "pattern"))
        .filter(pl.col("_sharing") >= 3)
        .with_columns(_chosen=pl.col("is_complaint").sum().over(*CASE, "pattern"))
        .sort("_sharing", "_chosen", "pattern", descending=True, maintain_order=True)
        .unique(ROW, keep="first", maintain_order=True)
        .with_columns(evidence=pl.col("text").str.strip_chars())
    )
    groups = behind(rows, [*CASE, "pattern"], checks=_SHARED_CHECKS).filter(CONFIGS >= 3)
    reason = pl.format("{} configs share one complaint, in {} trials.", CONFIGS, TRIALS)
    return findings(groups, "suspect", "shared_complaint", reason)


def _shared_near_miss(failures: pl.DataFrame, lines: pl.DataFrame) -> pl.DataFrame:
    """On a task that most trials pass, unrelated slips also meet at one catch-all check. So there,
    a trial counts only if another config's has a complaint of its kind, or it has none."""
    near = failures.filter("is_near", _CHECKS.list.len() > 0)
    echoes = (
        near.select(ROW, *CASE, "failed", "config")
        .join(lines.drop_nulls("pattern").select(ROW, "outline"), ROW)
        .with_columns(_echoed=_CONFIG.n_unique().over(*CASE, "failed", "outline") > 1)
        .group_by(ROW)
        .agg(pl.col("_echoed").any())
    )
    passes = pl.col("passes")
    is_mostly_passed = (passes >= _ENOUGH_PASSES) & (passes >= _MOST_PASS * pl.col("graded"))
    rows = near.join(echoes, ROW, "left", maintain_order="left").filter(
        ~is_mostly_passed | pl.col("_echoed").fill_null(True)
    )
    groups = behind(rows, [*CASE, "failed"], checks=_CHECKS.first()).filter(CONFIGS > 1)
    reason = pl.format(
        "{} configs nearly pass, and fail the same checks: {}.", CONFIGS, listed(_CHECKS)
    )
    return findings(groups, "suspect", "shared_near_miss", reason)


_RULES: tuple[Rule, ...] = (
    _broken_gate,
    _cosmetic,
    _never_passed,
    _shared_complaint,
    _shared_near_miss,
)
