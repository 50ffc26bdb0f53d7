"""Why an unsolved trial went unsolved."""

import polars as pl

_MACHINE_FAULT = (
    r"(?i)ENOSPC|no space left on device|disk quota exceeded|ENOMEM|cannot allocate memory"
    r"|EMFILE|too many open files|command not found|\bsh: (?:\d+: )?\S+: not found"
)
_CUT_SHORT = ("timeout", "rate_limited")


def cause() -> pl.Expr:
    """`never_ran`, `machine`, `cut_short` or `wrong_answer`; null unless the trial is unsolved."""
    outcome = pl.col("outcome")
    did_nothing = (pl.col("tool_calls") == 0) & (pl.col("tokens").fill_null(0) == 0)
    return (
        pl.when(outcome.is_in(["solved", "excluded"]))
        .then(None)
        .when(did_nothing | (pl.col("status") == "spawn_error"))
        .then(pl.lit("never_ran"))
        .when((outcome == "ungraded") | pl.col("complaint").str.contains(_MACHINE_FAULT))
        .then(pl.lit("machine"))
        .when(pl.col("status").is_in(_CUT_SHORT))
        .then(pl.lit("cut_short"))
        .otherwise(pl.lit("wrong_answer"))
    )
