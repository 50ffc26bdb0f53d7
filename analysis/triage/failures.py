"""The trials that are evidence against a grader, and the lines that they print."""

from dataclasses import dataclass

import polars as pl

from ...schemas.settings import NOISE
from ..complaints import FAILURE_WORDS, gist, without_ids, without_numbers
from ..scope import CONTROL, CONTROLS, ROW, SOLVED, Scope, collect
from .mismatch import QUOTED, with_mismatch

SHOWN = ("evidence", "expected", "found", "difference")
"""What a finding shows of one of its trials."""
KEPT = (ROW, "id", "task", "config", "cost", "review")
FAILED_CHECKS = (
    pl.col("checks")
    .list.filter(pl.element().struct.field("score") < 1 - NOISE)
    .list.eval(pl.element().struct.field("check"))
    .fill_null([])
)

_TEXT = pl.col("text")
_MUST_PASS = pl.col("config").str.to_lowercase().is_in([n for n, must in CONTROLS.items() if must])
_IS_WRONG = pl.col("cause") == "wrong_answer"
_BREAKS_GATE = CONTROL & pl.when(_MUST_PASS).then(_IS_WRONG).otherwise(SOLVED)
_GENERIC_WORDS = (
    "n id path time a an the of in to for with and but or is was were did does not no one more "
    "some all test tests check checks case cases assertion assertions assertionerror verifier "
    "verification grader grading evaluation task run suite process command result results answer "
    "output score reward summary info short session starts fail fails failed failure failures "
    "failing error errors pass passed passing skipped warning warnings wrong incorrect mismatch "
    "match exit exited code status non zero see below above details traceback most recent call "
    "last s ms expected got found actual assert false true"
)


@dataclass(frozen=True)
class Failures:
    trials: pl.DataFrame
    """Wrong answers, and controls that break the gate: the `KEPT` and `SHOWN` columns, `failed`
    (the checks), `control`, `is_near`, `kind` (the complaint, loosely) and `diagnostics`."""
    lines: pl.DataFrame
    """What they print that solved trials don't: `ROW`, `text`, the columns that `described`
    adds, and `is_complaint`."""


def failures_in(scope: Scope) -> Failures:
    everything = scope.everything.lazy()
    trials = collect(
        everything.filter(pl.when(CONTROL).then(_BREAKS_GATE).otherwise(_IS_WRONG)).select(
            *KEPT,
            "complaint",
            diagnostics=pl.concat_list(
                pl.col("diagnostics").fill_null([]), "error"
            ).list.drop_nulls(),
            failed=FAILED_CHECKS,
            control=pl.when(CONTROL).then("config"),
            is_near=(2 * pl.col("checks_passed") >= pl.col("checks_total")).fill_null(False),
        )
    )
    flawed = everything.filter(SOLVED, pl.col("failed_check").is_not_null())
    also_context = flawed.select(text=pl.col("diagnostics").explode().drop_nulls().unique())
    context = collect(also_context.select(without_numbers(without_ids(_TEXT)))).to_series()
    said = lines_of(trials.select(ROW, "complaint", "diagnostics"))
    is_context = pl.col("shape").is_in(
        pl.concat([scope.context, context.rename("shape")]).implode()
    )
    said = said.with_columns(is_complaint=pl.col("is_complaint").fill_null(False))
    lines = said.filter(~is_context | pl.col("difference").is_not_null())
    # The complaint speaks for a trial, unless another line has a difference of form to show.
    telling = (
        said.filter(pl.col("is_complaint") | (~is_context & pl.col("found").is_not_null()))
        .sort(pl.col("difference").is_null(), ~pl.col("is_complaint"), maintain_order=True)
        .group_by(ROW)
        .agg(
            pl.col("kind").first(),
            pl.col(SHOWN[1:]).drop_nulls().first(),
            evidence=_TEXT.first().str.strip_chars(),
        )
    )
    return Failures(trials.join(telling, ROW, "left", maintain_order="left"), lines)


def lines_of(trials: pl.DataFrame) -> pl.DataFrame:
    """A row for each of the trials' `diagnostics`, described."""
    # Some verifiers print what they expected and what they found as two diagnostics.
    following = _TEXT.shift(-1)
    is_half = (
        _TEXT.str.contains(r"(?i)^\s*expected\s*[:=]")
        & following.str.contains(r"(?i)^\s*(?:found|got|actual|received)\s*[:=]")
        & (pl.col(ROW) == pl.col(ROW).shift(-1))
    )
    said = (
        trials.explode("diagnostics")
        .rename({"diagnostics": "text"})
        .filter(_TEXT.str.strip_chars() != "")
        .with_columns(
            text=pl.when(is_half).then(_TEXT + "\n" + following).otherwise(_TEXT),
            is_complaint=_TEXT.str.strip_chars() == pl.col("complaint"),
        )
        .drop("complaint")
    )
    return said.join(_described(said.select(_TEXT.unique())), "text", maintain_order="left")


def _described(texts: pl.DataFrame) -> pl.DataFrame:
    """Adds the mismatch and, from the strictest to the loosest: `shape`, `pattern` (null for a
    generic line) and `kind`, in which quoted values no longer count either."""
    plain, short = pl.col("plain"), pl.col("short")
    words = without_numbers(short).str.to_lowercase().str.extract_all(r"\p{L}+")
    is_generic = words.list.eval(pl.element().is_in(_GENERIC_WORDS.split())).list.all()
    plains = texts.with_columns(plain=without_ids(_TEXT))
    forms = (
        plains.select(plain.unique())
        .with_columns(short=gist(plain))
        .with_columns(
            shape=without_numbers(plain),
            is_generic=is_generic,
            is_failure=plain.str.contains(FAILURE_WORDS),
            kind=without_numbers(short.str.replace_all(QUOTED, "<q>")),
        )
    )
    # "expected 42, got 41" says nothing without its numbers, and much with them.
    pattern = (
        pl.when(short.str.ends_with(":"))
        .then(None)
        .when(~pl.col("is_generic"))
        .then(without_numbers(short))
        .when(pl.col("found").is_not_null())
        .then(short)
    )
    return (
        with_mismatch(plains.join(forms, "plain"))
        .with_columns(
            pattern=pattern,
            kind=pl.concat_str("kind", "difference", separator=" ≈ ", ignore_nulls=True),
        )
        .drop("plain", "short", "is_generic")
    )
