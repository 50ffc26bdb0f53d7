"""results.jsonl to the trials frame."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from ...schemas.errors import BenchviewError
from ...schemas.evidence import LOCATOR
from ...schemas.run import Problem, Run
from ...schemas.trials import EXCLUDED, TOKEN_PARTS, UNGRADED_FAILS, UTC_TIME, conform
from ..json_record import BadRecord, NotJson, parse_json, validate
from ..jsonl import Progress, RowFormat, Rows, read_jsonl
from .trial_folders import TrialFolders

if TYPE_CHECKING:
    from ...schemas.notionbench import ConfigSpec, ResultRow

RESULTS = "results.jsonl"
RETIRED = "results.superseded.jsonl"
SPEC = "run-spec.json"
MAX_SPEC_BYTES = 64 * 2**20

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


def find(path: Path) -> Path | None:
    """The results file that `path` is or holds."""
    file = path / RESULTS if path.is_dir() else path
    return file if file.is_file() else None


def name_of(file: Path) -> str:
    return file.parent.name if file.name == RESULTS else file.stem


def load(file: Path, name: str, progress: Progress) -> Run:
    if file.name == RETIRED:
        raise BenchviewError(f"{file}: holds retired trials, which are in no rate; open its folder")
    rows = read_jsonl(file, ROWS, progress)
    is_undescribed = any(
        rows.frame[field].has_nulls() for field in ("configLabel", "harness", "model")
    )
    configs, spec_problems = _read_configs(file.with_name(SPEC), are_needed=is_undescribed)
    problems, evidence = (*rows.problems, *spec_problems), {name: TrialFolders(file.parent)}
    return Run(name, (file,), _trials(rows, name, configs), problems, evidence)


def _read_configs(file: Path, *, are_needed: bool) -> tuple[list[ConfigSpec], list[Problem]]:
    try:
        if not file.is_file():
            return [], []
        if file.stat().st_size > MAX_SPEC_BYTES:
            return [], [Problem(file, None, f"ignored: larger than {MAX_SPEC_BYTES >> 20} MiB")]
        value = parse_json(file.read_bytes())
        if not are_needed:
            return [], []
        from ...schemas.notionbench import RunSpec

        spec, left_out = validate(RunSpec, value)
    except OSError as error:
        return [], [Problem(file, None, f"ignored: {error.strerror}")]
    except (NotJson, BadRecord) as error:
        return [], [Problem(file, None, f"ignored: {error}")]
    return spec.configs, [Problem(file, None, cause) for cause in left_out]


def _trials(rows: Rows, name: str, configs: list[ConfigSpec]) -> pl.DataFrame:
    def described(field: str, in_spec: str) -> pl.Expr:
        known = {config.id: getattr(config, in_spec) for config in configs}
        fallback = pl.col("configId").replace_strict(known, default=None, return_dtype=pl.String)
        return pl.coalesce(field, fallback) if known else pl.col(field)

    variant = pl.col("docsCondition").str.to_lowercase()
    task_part = pl.col("taskId").str.split("-").list
    usual_folder = pl.format("{}/{}/docs-{}/trial-{}", "taskId", "configId", variant, "trial")
    folder = pl.coalesce("trialDir", usual_folder)
    checks = pl.col("subscores").map.entries()
    trials = rows.frame.select(
        *(pl.col(key).alias(column) for key, column in rows.added.items()),
        "diagnostics",
        "status",
        "suite",
        "trial",
        id=pl.concat_str(pl.lit(name), "taskId", "configId", variant, "trial", separator="::"),
        run=pl.lit(name),
        task="taskId",
        surface=pl.coalesce("family", task_part.get(1, null_on_oob=True)),
        stage=pl.coalesce("stage", task_part.first()),
        config="configId",
        label=pl.coalesce(described("configLabel", "label"), "configId"),
        harness=described("harness", "harness"),
        model=described("model", "model"),
        effort=described("reasoningEffort", "reasoningEffort"),
        variant=variant,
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
        **{UNGRADED_FAILS: pl.lit(True), EXCLUDED: pl.lit(False), LOCATOR: folder},
    )
    return conform(trials.filter(pl.col("id").is_last_distinct()))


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
