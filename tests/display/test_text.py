import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from benchview.display import numbers
from benchview.display.names import name_configs
from benchview.display.text import safe_block, safe_line, shorten, shorten_middle, wrap
from support import HOSTILE, has_escape

TEXT = st.text(st.sampled_from("ab 日本\t\n\x1b\x9b\u202e\ud83d"), max_size=60)


def test_escapes_become_visible_and_markup_stays_as_it_is():
    assert safe_line(HOSTILE).startswith("[/bold][red]x␛]52")
    assert safe_block("a\r\nb\rc\td") == "a\nb␍c\td"


@given(TEXT, st.integers(2, 30))
def test_any_text_comes_out_safe_and_within_its_width(text, width):
    line = safe_line(text)
    for piece in (shorten(line, width), shorten_middle(line, width), *wrap(text, width)):
        assert cell_len(piece) <= width
        assert piece.encode().decode().isprintable()
        assert not has_escape(piece)


@given(st.text("ab 日", max_size=80), st.integers(2, 30))
def test_wrapping_loses_nothing(text, width):
    assert "".join(wrap(text, width)) == text


@pytest.mark.parametrize(
    ("show", "value", "text"),
    [
        (numbers.rate, 0.99123, "99.1%"),
        (numbers.rate, 1, "100.0%"),
        (numbers.rate, 0.9996, ">99.9%"),
        (numbers.rate, 0.0004, "<0.1%"),
        (numbers.rate, -1e-17, "0.0%"),
        (numbers.count, 100_000, "100,000"),
        (numbers.dollars, 1338.654, "$1,338.65"),
        (numbers.dollars, 0.0191, "$0.019"),
        (numbers.dollars, 0.00505, "$0.0050"),
        (numbers.dollars, 1e-6, "<$0.0001"),
        (numbers.seconds, 85.5, "1m26s"),
        (numbers.seconds, 59.6, "1m00s"),
        (numbers.seconds, 3599.9, "1h00m"),
        (numbers.seconds, 0.25, "0.25s"),
        (numbers.tokens, 999_600, "1.00M"),
        (numbers.tokens, 61_480_000, "61.5M"),
        (numbers.number, 0.9996, "0.9996"),
    ],
)
def test_numbers(show, value, text):
    assert show(value) == text


def test_short_names_drop_what_configs_share():
    ids = ["codex-gpt-5.6-sol-medium", "codex-gpt-5.6-sol-xhigh", "codex-gpt-5.6-luna-high"]
    names = name_configs((config, None, "codex") for config in ids).values()
    assert [(n.short, n.tiny) for n in names] == [
        ("sol-medium", "sol-m"),
        ("sol-xhigh", "sol-x"),
        ("luna-high", "luna"),
    ]


@given(st.sets(st.text("ab1-/", min_size=1, max_size=9), max_size=8))
def test_no_two_configs_share_a_name(ids):
    names = name_configs((config, "one label", "a") for config in sorted(ids)).values()
    for length in ("label", "short", "tiny"):
        assert len({getattr(name, length) for name in names}) == len(ids)
