import json

import benchview
from benchview.cli.main import main
from benchview.demo.replay import Replay
from benchview.demo.runs import MAIN
from support import SAMPLE, records, row, write_run

FINISHED = SAMPLE / MAIN.name


def lines(folder):
    return (folder / "results.jsonl").read_bytes().splitlines()


def test_a_replay_ends_as_the_run_did_in_the_order_it_happened(tmp_path):
    assert main(["replay", str(FINISHED), str(tmp_path), "--speed", "1e9"]) == 0
    assert sorted(lines(tmp_path)) == sorted(lines(FINISHED))
    ends = [json.loads(line)["finishedAt"] for line in lines(tmp_path)]
    assert ends == sorted(ends)
    run = benchview.load(tmp_path)
    assert records(run, "calls") == records(benchview.load(FINISHED), "calls")
    assert records(run, "progress", by="run")[0]["pending"] == 0


def test_part_of_the_way_some_trials_are_running(tmp_path):
    Replay(FINISHED / "results.jsonl", tmp_path).skip(0.5)
    (total,) = records(benchview.load(tmp_path), "progress", by="run")
    assert (total["planned"], total["done"], total["running"], total["missing"]) == (648, 324, 2, 0)


def test_odd_rows_replay_to_the_same_figures(tmp_path):
    late, early = "2026-01-01T10:00:00Z", "2026-01-01T09:00:00Z"
    rows = [row(score=0, finishedAt=late), "junk", row(finishedAt=early, trialDir="../x"), row("b")]
    source = write_run(tmp_path / "run", rows)
    assert main(["replay", str(source), str(tmp_path / "out"), "--speed", "1e9"]) == 0
    assert records(benchview.load(tmp_path / "out")) == records(benchview.load(source))


def test_it_overwrites_nothing_and_never_writes_inside_the_run(tmp_path):
    source, taken = write_run(tmp_path / "run", [row()]), write_run(tmp_path / "taken", [])
    assert [main(["replay", str(source), str(out)]) for out in (taken, source / "new")] == [2, 2]
    assert (lines(taken), (source / "new").exists()) == ([], False)
