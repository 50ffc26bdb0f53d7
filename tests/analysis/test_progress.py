from datetime import UTC, datetime, timedelta

from pytest import approx

import benchview
from support import keyed, records, row, write_run
from support.live import ago, write_plan

COUNTS = ("planned", "done", "running", "pending", "abandoned", "missing")


def timed(task, config, start, seconds=100, **fields):
    begin = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=start)
    times = {
        "startedAt": begin.isoformat(),
        "finishedAt": (begin + timedelta(seconds=seconds)).isoformat(),
    }
    return row(task, config, wallTimeMs=seconds * 1000, **times, **fields)


def test_the_real_run(real_run):
    (total,) = records(real_run, "progress", by="run")
    assert [total[name] for name in COUNTS] == [912, 890, 0, 4, 0, 18]


def test_the_rows_are_the_truth(tmp_path):
    running = {"status": "running", "startedAt": ago(5)}
    write_plan(
        tmp_path,
        "abcdef",
        "x",
        a_x=running,
        b_x=running,
        c_x={"status": "done"},
        d_x={"status": "failed"},
    )
    run = benchview.load(
        write_run(tmp_path, [row("a", "x", harness="h"), row("unplanned", "x", harness="h")])
    )
    assert [keyed(run, "progress", by="harness")["h"][name] for name in COUNTS] == [
        7,
        2,
        1,
        2,
        1,
        1,
    ]
    assert [records(run, "progress", where="task=a,b")[0][name] for name in COUNTS] == [
        2,
        1,
        1,
        0,
        0,
        0,
    ]


def test_the_eta_leaves_pauses_out_and_the_cost_is_projected_by_config(tmp_path):
    rows = [
        timed(task, config, start, apiEquivalentCostUsd=cost)
        for task, start in (("a", 0), ("b", 90_000))
        for config, cost in (("x", 1), ("y", 5))
    ]
    progress = keyed(
        benchview.load(write_run(write_plan(tmp_path, "abcde", "xyz"), rows)), "progress"
    )
    assert {name: (p["eta_seconds"], p["projected_cost"]) for name, p in progress.items()} == {
        "x": (approx(300), 5),
        "y": (approx(300), 25),
        "z": (approx(250), 15),
    }


def test_the_last_trial_takes_its_whole_time_and_no_price_is_made_up(tmp_path):
    rows = [timed(task, "x", 0, 600) for task in "abcd"]
    rows += [timed(task, "y", 0, 600, apiEquivalentCostUsd=1) for task in "abcde"]
    (total,) = records(
        benchview.load(write_run(write_plan(tmp_path, "abcde", "xy"), rows)), "progress", by="run"
    )
    assert (total["eta_seconds"], total["projected_cost"]) == (approx(600), None)


def test_a_filter_on_results_leaves_the_plan_unknown(tmp_path):
    run = benchview.load(write_run(write_plan(tmp_path, "ab", "x"), [row("a", "x")]))
    assert [records(run, "progress", where=w)[0]["planned"] for w in ("score=1", "x")] == [None, 2]


def test_without_a_plan_what_is_left_is_unknown(load):
    (progress,) = records(load([row()]), "progress")
    assert [progress[name] for name in (*COUNTS, "eta_seconds")] == [None, 1, *[None] * 5]


def test_a_plan_without_rows_has_progress_but_no_eta(tmp_path):
    (progress,) = records(benchview.load(write_plan(tmp_path, "ab", "x")), "progress")
    assert (progress["pending"], progress["eta_seconds"], progress["projected_cost"]) == (
        2,
        None,
        None,
    )
