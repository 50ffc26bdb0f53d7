"""A trial in words."""

from collections.abc import Iterator, Sequence

from ...analysis.checks import STATES
from ...analysis.complaints import GIST
from ...display import numbers
from ...display.numbers import show
from ...display.text import safe_line
from ...schemas.trials import COLUMNS, TOKEN_PARTS
from ..line import Line, Span, flow
from ..tables.grid import CHECK_MARKS, Mark
from ..tables.sheet import Row
from ..widgets.document import paragraph
from .trial_sheet import verdict

Checks = Sequence[tuple[str, float | None, str | None]]
"""Each with its score and its state."""


def facts(trial: Row, width: int) -> list[Line]:
    def figure(label: str, name: str) -> Line:
        return [Span(f"{label} ", "muted"), Span(show(trial[name], COLUMNS[name][1]))]

    who = [
        trial["label"],
        trial["variant"] and f"variant={trial['variant']}",
        f"trial {trial['trial']}",
    ]
    parts = (
        f"{numbers.tokens(trial[part])} {part.removesuffix('_tokens').replace('_', ' ')}"
        for part in TOKEN_PARTS
        if trial[part] is not None
    )
    breakdown = ", ".join(parts)
    figures = [
        figure("score", "score"),
        figure("cost", "cost"),
        figure("time", "seconds"),
        figure("tool calls", "tool_calls"),
        figure("errors", "tool_errors"),
        [*figure("tokens", "tokens"), Span(f"  {breakdown}" if breakdown else "", "muted")],
        figure("started", "started_at"),
        [*figure("finished", "finished_at"), Span(" UTC" if trial["finished_at"] else "", "muted")],
    ]
    headline = [
        verdict(trial),
        [Span(trial["task"], "bold")],
        *([Span(text)] for text in who if text),
    ]
    if trial["status"] not in (None, "completed"):
        headline.append([Span(f"status {trial['status']}", "warn")])
    return [*flow(headline, width, " · "), *flow(figures, width)]


def evidence(trial: Row, checks: Checks, columns: Sequence[str], width: int) -> list[Line]:
    return [
        *_checks(trial, checks, width),
        [],
        *_complaint(trial, width),
        *_diagnostics(trial, width),
        [],
        *_details(trial, columns, width),
    ]


def _checks(trial: Row, checks: Checks, width: int) -> Iterator[Line]:
    if not trial["checks"]:
        yield [Span("The verifier reported no checks.", "muted")]
        return
    judged = [state for *_, state in checks if state]
    summary = f"  {judged.count('passed')} of {len(judged)} passed" if judged else "  no verdict"
    if trial["failed_check"] is not None:
        summary += f", first to fail: {trial['failed_check']}"
    yield [Span("Checks", "bold"), Span(summary, "muted")]
    items: list[Line] = []
    for name, score, state in checks:
        mark = CHECK_MARKS[STATES.index(state)] if state else Mark("?", "faint", "no verdict")
        partial = f" ({numbers.number(score)})" if score and score < 1 else ""
        items.append(
            [mark.span, Span(f" {name}{partial}", "" if state == "passed" else mark.roles)]
        )
    yield from flow(items, width)


def _complaint(trial: Row, width: int) -> list[Line]:
    """Said first as well, where it would otherwise be a long way down."""
    complaint = trial["complaint"]
    if not complaint or complaint in (text.strip() for text in (trial["diagnostics"] or ())[:4]):
        return []
    lines = paragraph(safe_line(trial[GIST], 3 * width - 20), width, "bad", [Span("▶ ", "bad")])
    return [[Span("Complaint", "bold")], *lines, []]


def _diagnostics(trial: Row, width: int) -> Iterator[Line]:
    diagnostics: list[str] = [*(trial["diagnostics"] or ()), *filter(None, [trial["error"]])]
    if not diagnostics:
        yield [Span("The verifier printed no diagnostics.", "muted")]
        return
    legend = "  ▶ marks the complaint" if trial["complaint"] else ""
    yield [Span("Diagnostics", "bold"), Span(legend, "muted")]
    for text in diagnostics:
        if text.strip() == (trial["complaint"] or "").strip() != "":
            yield from paragraph(text, width, "bad", [Span("▶ ", "bad")])
        else:
            yield from paragraph(text, width, "", [Span("· ", "faint")])


def _details(trial: Row, columns: Sequence[str], width: int) -> Iterator[Line]:
    added = [name for name in columns if name not in COLUMNS]
    names = [
        name
        for name in (
            "id",
            "surface",
            "stage",
            "harness",
            "model",
            "effort",
            "status",
            "user",
            *added,
        )
        if trial[name] is not None
    ]
    indent = max(map(len, names)) + 2
    yield [Span("Details", "bold")]
    for name in names:
        yield from paragraph(str(trial[name]), width, "", [Span(name.ljust(indent), "muted")])
