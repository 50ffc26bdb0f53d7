import pytest

from support import records, row


def complaint(load, failing, passing=()):
    rows = [row(score=0, diagnostics=failing), row(trial=2, diagnostics=list(passing))]
    return records(load(rows), "trials")[0]["complaint"]


def test_context_that_passing_trials_print_is_never_the_complaint(load):
    failing = [
        "no errors in 0f8fad5b-d9cb-469f-a165-70867728950e",
        "3 rows read",
        "the title is odd",
    ]
    passing = ["no errors in 7c9e6679-7425-40de-944b-e07fc1f90ae7", "5 rows read"]
    assert complaint(load, failing, passing) == "the title is odd"
    assert complaint(load, failing[:2], passing) == "3 rows read"
    assert complaint(load, failing[:1], passing) is None


def test_a_heading_gives_way_to_what_it_heads(load):
    assert (
        complaint(load, ["output differs (1 difference):", "  [changed] name"]) == "[changed] name"
    )


def test_with_no_passing_trial_the_first_worded_failure_is_taken(load):
    assert (
        complaint(load, ["fixture ready", "expected 3, got 2", "rollback failed"])
        == "expected 3, got 2"
    )


@pytest.mark.parametrize(
    ("first", "second", "groups"),
    [
        (
            "page 0f8fad5b-d9cb-469f-a165-70867728950e gone",
            "page 7c9e6679742540de944be07fc1f90ae7 gone",
            1,
        ),
        ("open '/tmp/run-ZITSVF/ws/a.json'", "open '/home/x/tmp/run-d3q77F/ws/a.json'", 1),
        ("no folder /tmp/run-ZITSVF", "no folder /tmp/run-d3q77F", 1),
        ("off by -50 at 2026-01-01T10:00:00Z", "off by 3.5 at 2026-02-03T11:22:33.444Z", 1),
        ("request req_8fK2x9Lq failed", "request req_Z1b7Qm3w failed", 1),
        ("threw\n  at one\nTypeError: x", "threw\n  at two\n  at three\nTypeError: x", 1),
        ("open '/tmp/ws/a.json'", "open '/tmp/ws/b.json'", 2),
        ("threw\n  at one\nTypeError: x", "threw\n  at one\nRangeError: x", 2),
        ("missing `name`", "missing `icon`", 2),
    ],
)
def test_complaints_group_once_chance_is_stripped(load, first, second, groups):
    run = load([row(score=0, diagnostics=[first]), row(trial=2, score=0, diagnostics=[second])])
    assert len(records(run, "complaints")) == groups


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"toolCalls": 0, "tokens": None, "status": "timeout"}, "never_ran"),
        ({"scored": False}, "machine"),
        ({"diagnostics": ["write failed: No space left on device"]}, "machine"),
        ({"status": "timeout", "toolCalls": 3}, "cut_short"),
        ({"toolCalls": 0, "tokens": {"inputTokens": 5, "outputTokens": 5}}, "wrong_answer"),
        ({}, "wrong_answer"),
        ({"score": 1, "status": "timeout"}, None),
    ],
)
def test_causes(load, fields, cause):
    assert records(load([{**row(score=0), **fields}]), "trials")[0]["cause"] == cause
