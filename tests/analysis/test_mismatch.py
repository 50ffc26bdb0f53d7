import json
from uuid import UUID

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchview.analysis.triage.mismatch import with_mismatch
from benchview.display.character_diff import character_diff
from benchview.display.line import text_of, width_of
from support import has_escape


def read(text):
    return with_mismatch(pl.DataFrame({"text": [text]})).row(0)[1:]


@pytest.mark.parametrize(
    "text",
    [
        'title: expected "Ab" but found "ab"',
        "expected title 'Ab', got title 'ab'",
        '"page".title is "ab", expected "Ab"',
        'got "ab", want "Ab"',
        "title was `ab` (expected `Ab`)",
        'Expected: "Ab"\nReceived: "ab"',
        "expected:<Ab> but was:<ab>",
        "AssertionError: assert 'ab' == 'Ab'",
        "AssertionError: 'ab' != 'Ab'",
        "expected 'ab' to equal 'Ab'",
        "title: expected Ab, found ab",
        "expected=Ab actual=ab",
        "the title is ab, expected Ab.",
        "expected: Ab\n  actual: ab\n",
    ],
)
def test_the_usual_wordings_are_read(text):
    assert read(text) == ("Ab", "ab", "case")


@pytest.mark.parametrize(
    ("expected", "found", "difference"),
    [
        (r'"a b\nc"', r'"a\nb\r\nc "', "whitespace"),
        ('"a b"', '"a%20b"', "encoding"),
        ('"R&D"', '"R&amp;D"', "encoding"),
        ('"café"', '"cafe\u0301"', "encoding"),
        ('"café"', '"cafÃ©"', "encoding"),
        ('"it\'s"', '"it’s"', "encoding"),
        ("[a, b, c]", "[c, a, b]", "order"),
        ('{"a": 1, "b": [1, 2]}', '{"b": [2, 1], "a": 1}', "order"),
        ('"A, b"', '"b, a"', "case and order"),
        ('{"a": 1, "b": 2}', '{"a": 2, "b": 1}', None),
        ("[a, b, c]", "[a, b]", None),
        ('"Ann paid Bo"', '"Bo paid Ann"', None),
        ('"café"', '"cafe"', None),
        ("42", "42.0", "encoding"),
        ('"2026-08-01T00:00:00Z"', '"2026-08-01T00:00:00.000Z"', "encoding"),
        (f'"{UUID(int=7)}"', f'"{UUID(int=7).hex}"', "encoding"),
        ("420", "42.0", None),
        ("1,234,567", "1,567,234", None),
        ("12", "21", None),
        ("1,200", "200,1", None),
        ("48", "48", None),
    ],
)
def test_only_differences_of_form_are_named(expected, found, difference):
    assert read(f"expected {expected} but found {found}")[2] == difference


@given(st.text(), st.text())
def test_quoted_values_come_back_whole(expected, found):
    expected, found = (text.replace("\b", "").replace("\f", "") for text in (expected, found))
    text = f"x: expected {json.dumps(expected)} but found {json.dumps(found)}"
    assert read(text)[:2] == (expected, found)


def test_the_diff_marks_what_differs_and_shows_blanks():
    lines = [text_of(line) for line in character_diff("one two", "one\nTwo", 40)]
    assert lines == ["expected  one·two", "found     one⏎Two", "             ^^  "]


@given(st.text(), st.text(), st.integers(30, 90))
def test_the_diff_fits_and_is_safe(expected, found, width):
    for line in character_diff(expected, found, width):
        assert width_of(line) <= width and not has_escape(text_of(line))
