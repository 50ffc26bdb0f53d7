import math
from itertools import combinations
from random import Random

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import optimize, stats

import benchview
from benchview.cli.main import main
from support import SAMPLE, keyed, records

JUDGED = SAMPLE / "tables/judged.csv"


@pytest.fixture
def table(tmp_path):
    def write(text, name="t.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def test_the_majority_scores_and_an_abstention_or_a_flag_excludes(table):
    rows = "1,1,0,,\n1,0,0,,\n1,1,,,\n1,1,,true,\n1,1,1,,true\n"
    run = benchview.load(table("judge_a,judge_b,judge_c,opted_out,harness_error\n" + rows))
    assert [(t["outcome"], t["exclusion"]) for t in records(run, "trials")] == [
        ("solved", None), ("failed", None), ("excluded", "abstained"),
        ("excluded", "opted_out"), ("excluded", "harness_error"),
    ]  # fmt: skip
    assert (keyed(run)["t"]["solve_rate"], keyed(run)["t"]["excluded"]) == (0.5, 3)
    assert [(e["excluded"], e["share"]) for e in records(run, "exclusions")] == [(1, 0.2)] * 3
    assert len(records(run, "disagreements")) == 2
    assert keyed(benchview.load(table("judge_a,judge_b\n1,0\n")))["t"]["solved"] == 0


def test_live_traffic_clusters_by_user_and_is_compared_unpaired():
    run = benchview.load(JUDGED)
    kept = benchview.view(run, "trials", where="config=cedar exclusion=null")
    y, x = kept.group_by("user").agg(pl.col("score").sum(), pl.len()).drop("user").to_numpy().T
    rate, (cov_y, cov_xy), cov_x = y.sum() / x.sum(), np.cov(y, x)[0], np.var(x, ddof=1)
    variance = (cov_y - 2 * rate * cov_xy + rate**2 * cov_x) / (len(x) * x.mean() ** 2)
    cedar = keyed(run)["cedar"]
    assert (cedar["solve_rate"], cedar["solve_se"]) == approx((rate, math.sqrt(variance)))
    assert cedar["undo_low"] < cedar["undo_rate"] == approx(kept["undone"].mean())
    assert {each["paired"] for each in records(run, "compare")} == {False}
    assert keyed(run, "routing")["routed"]["quality"] > 0.5


def test_bias_and_thumbs_equal_their_definitions():
    run = benchview.load(JUDGED)
    rows, aster = records(run, "trials"), keyed(run, "judges")["aster"]
    whole = [r for r in rows if None not in (r["judge_aster"], r["judge_cedar"], r["judge_dune"])]

    def gap(is_own):
        chosen = [r for r in whole if (r["provider"] == "aster") == is_own]
        return np.mean(
            [r["judge_aster"] - (r["judge_cedar"] + r["judge_dune"]) / 2 for r in chosen]
        )

    assert aster["self_preference"] == approx(gap(True) - gap(False))
    assert keyed(run, "judges")["dune"]["self_preference"] is None
    up, down = (
        [int(r["judge_aster"]) for r in rows if r["thumbs"] is t and r["judge_aster"] is not None]
        for t in (True, False)
    )
    assert aster["thumbs_auc"] == approx(
        stats.mannwhitneyu(up, down).statistic / len(up) / len(down)
    )
    assert aster["leniency"] == approx(
        (aster["false_pass"] - aster["false_fail"]) / aster["compared"]
    )


def test_a_numeric_score_is_measured_against_thumbs(table):
    run = benchview.load(table("score,thumbs\n.9,up\n.5,up\n.5,down\n.1,-1\n.3,\n"))
    assert keyed(run, "judges")["score"]["thumbs_auc"] == 0.875


def test_without_people_the_majority_is_the_reference_until_a_trial_is_reviewed(table):
    path = table("task,judge_a,judge_b,judge_c\nx,1,1,0\ny,1,1,1\n")
    before = keyed(benchview.load(path), "judges")
    assert (before["c"]["against"], before["c"]["agreement"], before["majority"]["agreement"]) == (
        "majority",
        0.5,
        None,
    )
    assert main(["note", str(path), "--trial", "task=x", "--verdict", "grader-bug"]) == 0
    after = keyed(benchview.load(path), "judges")
    assert (after["c"]["against"], after["c"]["agreement"], after["majority"]["false_pass"]) == (
        "human",
        1,
        1,
    )


def test_llmbar(real_data):
    run = benchview.load(real_data / "judged/llmbar.csv")
    assert [
        (
            j["judge"],
            j["votes"],
            round(j["agreement"], 4),
            round(j["kappa"], 4),
            j["false_pass"],
            j["false_fail"],
        )
        for j in records(run, "judges")
    ] == [
        ("gpt4", 419, 0.8282, 0.6565, 41, 31),
        ("chatgpt", 419, 0.4057, -0.1837, 152, 97),
        ("palm2", 415, 0.6867, 0.3739, 72, 58),
        ("majority", 415, 0.6964, 0.3936, 76, 50),
    ]
    assert keyed(run, "judges", where="subset=natural")["gpt4"]["agreement"] == 0.95


def test_llmfao(real_data):
    def ends(name):
        rated = records(benchview.load(real_data / "pairwise" / name), "ratings")
        assert sum(each["comparisons"] for each in rated) == 2 * 2139
        return [(each["config"], round(each["rating"], 1)) for each in (rated[0], rated[-1])]

    assert ends("crowd-comparisons.csv") == [("GPT 4", 1184.6), ("Dolly v2 (7B)", 820.4)]
    assert ends("gpt4-crowd-comparisons.csv") == [
        ("GPT 3.5 Turbo", 1647.7),
        ("Luminous Extended", 438.9),
    ]


@pytest.mark.parametrize("tasks", [12, 400])
def test_ratings_and_their_intervals_equal_a_direct_fit(table, tasks):
    random = Random(tasks)
    games = [
        (random.randrange(tasks), a, b, random.choice([0, 0.5, 1, *[0] * (b - a)]))
        for a, b in list(combinations(range(4), 2)) * 50
    ]
    words = {0: "b", 0.5: "tie", 1: "model_a"}
    text = "".join(f"{t},m{a},m{b},{words[result]}\n" for t, a, b, result in games)
    rated = keyed(benchview.load(table("prompt,model_a,model_b,winner\n" + text)), "ratings")
    task, a, b, y = map(np.array, zip(*games, strict=True))
    x = np.eye(4)[a] - np.eye(4)[b]
    fit = optimize.minimize(
        lambda w: np.sum(np.logaddexp(0, x @ w) - y * (x @ w)), np.zeros(4), tol=1e-10
    ).x
    p = 1 / (1 + np.exp(-x @ fit))
    bread = np.linalg.pinv(x.T @ (x * (p * (1 - p))[:, None]))
    scores = np.array([(x * (y - p)[:, None])[task == t].sum(axis=0) for t in set(task)])
    n, scale = len(scores), 400 / math.log(10)
    half = stats.t.ppf(0.975, n - 1) * np.sqrt(
        np.diag(bread @ scores.T @ scores @ bread) * n / (n - 1)
    )
    for m in range(4):
        got = rated[f"m{m}"]
        assert got["rating"] == approx(1000 + scale * (fit[m] - fit.mean()), abs=0.01)
        assert got["rating_high"] - got["rating"] == approx(scale * half[m], abs=0.01)


def test_a_comparison_takes_more_than_half_of_its_votes_whichever_way_they_faced(table):
    run = benchview.load(
        table(
            "id,left,right,winner\n1,p,q,p\n1,q,p,right\n1,p,q,q\n2,p,q,left\n2,p,q,tie\n3,p,p,left\n4,p,q,?\n"
        )
    )
    assert (keyed(run, "ratings")["p"]["comparisons"], keyed(run, "ratings")["p"]["win_rate"]) == (
        2,
        0.75,
    )
    assert (run.skipped, records(run, "sides")[0]["left_share"]) == (2, 0.5)


def test_a_config_without_a_finite_rating_gets_a_note(table):
    votes = "a,b,a\na,b,b\nb,c,tie\ntop,a,top\nlow,b,b\nx,y,tie\n".replace("a,b,a", "a,b,left")
    rated = keyed(
        benchview.load(table("left,right,winner\n" + votes.replace("low,b,b", "low,b,right"))),
        "ratings",
    )
    assert [round(rated[config]["rating"]) for config in "abc"] == [1000] * 3
    for config, words in (("top", "unbeaten"), ("low", "never won"), ("x", "not connected")):
        assert rated[config]["rating"] is None and words in rated[config]["note"]


def test_scores_are_calibrated_against_votes_and_filters_reach_them(table):
    scores = table(
        "task,config,score\n1,p,.9\n1,q,.1\n2,p,.2\n2,q,.8\n3,p,.5\n3,q,.5\n", "scores.csv"
    )
    votes = table(
        "task,judge,left,right,winner\n1,j,q,p,p\n2,j,p,q,p\n3,j,p,q,p\n1,k,p,q,tie\n9,k,p,r,p\n"
    )
    run = benchview.load(scores, votes)
    (got,) = records(run, "calibration")
    assert [got[n] for n in ("comparisons", "decided", "agreement", "score_ties", "vote_ties")] == [
        4,
        2,
        0.5,
        1,
        1,
    ]
    assert keyed(run, "ratings", where="judge=k config=p,q")["p"]["comparisons"] == 1
    assert keyed(run)["p"]["trials"] == 3


def test_runs_may_have_different_panels(table):
    runs = (table(f"judge_a,judge_b,judge_{name}\n1,1,0\n", f"{name}.csv") for name in "cd")
    run = benchview.load(*runs)
    assert [(j["votes"], j["abstained"]) for j in records(run, "judges")] == [
        (2, 0),
        (2, 0),
        (1, 0),
        (1, 0),
        (2, 0),
    ]
    assert len(records(run, "disagreements")) == 2
