"""results.jsonl to the trials frame."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import polars as pl

from ...schemas.trials import TOKEN_PARTS, UNGRADED_FAILS, UTC_TIME, conform
from ..json_rows import RowFormat
from .identity import Described, identity

if TYPE_CHECKING:
    from ...schemas.notionbench import ResultRow

_PLAIN_TIME = r"^2\d{3}-\d\d-\d\dT\d\d:\d\d:[0-5]\d(\.\d{1,6})?(Z|[+-]\d\d:\d\d)$"
_TEXT_FIELDS = (
    "taskId configId docsCondition runId suite family stage configLabel harness model "
    "reasoningEffort scoreError status error startedAt finishedAt trialDir"
)
_TOKEN_FIELDS = (
    "inputTokens outputTokens cacheReadInputTokens cacheCreationInputTokens "
    "reasoningOutputTokens totalTokens"
)
_FIELDS: dict[str, pl.DataType] = {
    **dict.fromkeys(_TEXT_FIELDS.split(), pl.String()),
    **dict.fromkeys(("v", "trial", "toolCalls", "toolErrors"), pl.Int64()),
    **dict.fromkeys(
        ("score", "apiEquivalentCostUsd", "wallTimeMs", "scoreDurationMs"), pl.Float64()
    ),
    "scored": pl.Boolean(),
    "subscores": pl.Map(pl.String, pl.Float64),
    "diagnostics": pl.List(pl.String),
    "tokens": pl.Struct(
        {
            **dict.fromkeys(_TOKEN_FIELDS.split(), pl.Int64()),
            "inputTokensIncludeCached": pl.Boolean(),
            "costUsd": pl.Float64(),
        }
    ),
}


def _time(field: str) -> pl.Expr:
    return pl.col(field).str.to_datetime("%+", time_zone="UTC", strict=False).cast(UTC_TIME)


def _row_model() -> type[ResultRow]:
    from ...schemas.notionbench import ResultRow

    return ResultRow


ROWS = RowFormat(
    _row_model,
    _FIELDS,
    is_sound=pl.all_horizontal(
        pl.col("taskId", "configId", "docsCondition") != "",
        pl.col("trial").is_not_null(),
        pl.col("score") <= 1,
        (pl.col("subscores").map.values().list.max() <= 1).fill_null(True),
        *(
            pl.col(field).is_null()
            | (pl.col(field).str.contains(_PLAIN_TIME) & _time(field).is_not_null())
            for field in ("startedAt", "finishedAt")
        ),
    ),
)


def to_trials(
    rows: pl.DataFrame, added: Mapping[str, str], run: str, described: Described
) -> pl.DataFrame:
    checks = pl.col("subscores").map.entries()
    trials = rows.select(
        *(pl.col(key).alias(column) for key, column in added.items()),
        "diagnostics",
        "status",
        "suite",
        **identity(run, described, has=_FIELDS),
        score=pl.when(pl.col("scored").fill_null(True)).then("score"),
        error=pl.coalesce("scoreError", "error"),
        checks=checks.list.eval(pl.element().struct.rename_fields(["check", "score"])),
        tool_calls="toolCalls",
        tool_errors="toolErrors",
        cost="apiEquivalentCostUsd",
        seconds=pl.col("wallTimeMs") / 1000,
        started_at=_time("startedAt"),
        finished_at=_time("finishedAt"),
        **_tokens(),
        **{UNGRADED_FAILS: pl.lit(True)},
    )
    return conform(trials)


def _tokens() -> dict[str, pl.Expr]:
    field = pl.col("tokens").struct.field
    cache_read = field("cacheReadInputTokens")
    inside_input = pl.when(field("inputTokensIncludeCached")).then(cache_read).fill_null(0)
    parts = [
        (field("inputTokens") - inside_input).clip(lower_bound=0),
        cache_read,
        field("cacheCreationInputTokens"),
        field("outputTokens"),
    ]
    has_parts = field("inputTokens").is_not_null() & field("outputTokens").is_not_null()
    total = pl.when(has_parts).then(pl.sum_horizontal(parts)).otherwise(field("totalTokens"))
    return {**dict(zip(TOKEN_PARTS, parts, strict=True)), "tokens": total}
