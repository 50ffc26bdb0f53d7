"""Figures for the published NotionBench run, which were worked out independently."""

import pytest
from pytest import approx

from support import keyed, records

COLUMNS = "trials solve_rate solve_se solve_low solve_high reliable reliable_tasks tool_error_rate"
EXPECTED = {
    "claude-code-opus-5": (114, .9912, .0088, .9517, .9985, .9737, 38, .0302, .000, 66.01, 85.5),
    "claude-code-fable-5": (114, .9825, .0175, .9060, .9969, .9737, 38, .0440, .889, 99.37, 71.3),
    "codex-gpt-5.6-luna-high": (114, .9825, .0122, .9383, .9952, .9474, 38, .1693, .25, 2.18, 90.9),
    "opencode-kimi-k3": (101, .8728, .0369, .7834, .9287, .6800, 25, .0167, .428, 13.78, 207.3),
}  # fmt: skip


@pytest.mark.parametrize("config", EXPECTED)
def test_summary(real_run, config):
    found = keyed(real_run)[config]
    *figures, near_miss, cost, median = EXPECTED[config]
    assert [found[name] for name in COLUMNS.split()] == approx(figures, abs=6e-5)
    assert found["near_miss"] == approx(near_miss, abs=6e-4)
    assert found["cost"] == approx(cost, abs=6e-3)
    assert found["median_seconds"] == approx(median, abs=6e-2)


def test_totals(real_run):
    (total,) = records(real_run, by="run")
    assert (total["trials"], total["solved"], total["tasks"], real_run.problems) == (
        890,
        839,
        38,
        (),
    )
    assert total["cost"] == approx(338.65, abs=0.005)


def test_surfaces_and_tools(real_run):
    surfaces = [(s["surface"], s["failed"], s["trials"]) for s in records(real_run, "surfaces")]
    assert surfaces == [("workers", 23, 234), ("ops", 8, 118), ("nac", 12, 213), ("cli", 8, 325)]
    tools = [(t["harness"], t["tool_errors"], t["tool_calls"]) for t in records(real_run, "tools")]
    assert tools == [("codex", 801, 4574), ("claude-code", 208, 5083), ("opencode", 41, 3823)]


def test_frontier(real_run):
    best = [point["config"] for point in records(real_run, "frontier") if point["on_frontier"]]
    assert best == ["opencode-deepseek-v4-flash", "codex-gpt-5.6-luna-high", "claude-code-opus-5"]


def test_root_failures_and_their_complaints(real_run):
    checks = records(real_run, "checks", where="task=*webhook-db-write")
    counts = [(check["failed"], check["failed_first"]) for check in checks]
    assert counts == [(0, 0), (7, 7), (10, 3), (10, 0), (10, 0), (10, 0)]
    complaints = records(real_run, "complaints", where="task=*webhook-db-write")
    assert [complaint["trials"] for complaint in complaints] == [7, 3]


def test_only_failures_have_a_complaint(real_run):
    for trial in records(real_run, "trials"):
        assert (trial["complaint"] is None) == (trial["outcome"] == "solved")
