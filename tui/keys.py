"""Every key. The footer, the help, the palette and docs/keys.md are all made from these."""

from dataclasses import replace

from textual.binding import Binding, BindingType


def _key(keys: str, action: str, hint: str, about: str, shown: str | None = None) -> Binding:
    """A key with a `hint` appears in the footer."""
    return Binding(keys, action, hint, show=bool(hint), key_display=shown or keys, tooltip=about)


PANES: list[BindingType] = [
    *(_key(key, f"pane('{key}')", "", "Show a pane", "digits") for key in "123456789"),
    *(_key(key, f"pane('{key}')", "", "Show the Judges or the Ratings", "J R") for key in "JR"),
]
MOVING: list[BindingType] = [
    _key("down,j", "move(1)", "", "Down", "↓ j"),
    _key("up,k", "move(-1)", "", "Up", "↑ k"),
    _key("pagedown,space,ctrl+d", "page(1)", "", "A page down", "pgdn space"),
    _key("pageup,b,ctrl+u", "page(-1)", "", "A page up", "pgup b"),
    _key("home", "edge(-1)", "", "To the top"),
    _key("end,G", "edge(1)", "", "To the bottom", "end G"),
]
TABLE: list[BindingType] = [
    _key("enter", "open", "open", "Open the trials behind a row or cell, or a trial"),
    _key("right,l", "step(1)", "", "Into a grid's cells, and to the right", "→ l"),
    _key("left,h", "step(-1)", "", "To the left", "← h"),
    _key("s", "sort", "sort", "Sort by a column; so does a click on its heading"),
    _key("S", "reverse", "", "Reverse the order"),
]
COPYING: list[BindingType] = [_key("y", "copy", "copy", "Copy the row, the step or the text")]
SHARING: list[BindingType] = [
    *COPYING,
    _key("Y", "copy_all", "", "Copy the table as Markdown"),
    _key("e", "export", "export", "Export the table as CSV, JSON or Markdown"),
]
GROUPING: list[BindingType] = [_key("g", "group", "group", "Group by any column")]
FRONTIER: list[BindingType] = [
    _key("x", "axis", "axis", "On the frontier, weigh against cost, time or tokens"),
    _key("r", "tolerance", "tolerance", "Let routing give up more or less quality"),
]
COMPARE: list[BindingType] = [_key("B", "baseline", "baseline", "Compare against another baseline")]
TRIAL: list[BindingType] = [
    _key("right_square_bracket", "neighbour(1)", "next trial", "The next trial of the list", "]"),
    _key("left_square_bracket", "neighbour(-1)", "", "The trial before it", "["),
]
OUTLINE: list[BindingType] = [
    _key("enter", "fold('toggle')", "unfold", "Unfold or fold a step or a file"),
    _key("right,l", "fold('unfold')", "", "Unfold it", "→ l"),
    _key("left,h", "fold('fold')", "", "Fold it", "← h"),
    _key("z", "fold_all", "", "Unfold the steps around it too, or fold them all"),
]
READER: list[BindingType] = [
    _key("x", "error(1)", "error", "The next error"),
    _key("X", "error(-1)", "", "The error before"),
    _key("a", "answer", "answer", "The final answer"),
    _key("slash", "find", "find", "Find text in the steps", "/"),
    _key("n", "match(1)", "next match", "The next step that holds it"),
    _key("N", "match(-1)", "", "The one before"),
]
COMPARISON: list[BindingType] = [
    _key("right_square_bracket,d", "divergence(1)", "divergence", "The next divergence", "]"),
    _key("left_square_bracket", "divergence(-1)", "", "The one before", "["),
]
COMPARING: list[BindingType] = [
    _key("d", "compare", "compare", "Compare a trial with its likest opposite, or the marked one"),
    _key("m", "mark", "mark", "Mark a trial to compare another with"),
]
TRIAGE: list[BindingType] = [
    _key("c", "report", "copy report", "Copy a finding as a Markdown bug report")
]
JUDGING: list[BindingType] = [
    _key("v", "verdict", "verdict", "Record a verdict on a finding, or review a trial"),
    _key(
        "w", "what_if", "", "What if verdicts counted: grader bugs pass, their tasks drop, or off"
    ),
]
PAGE: list[BindingType] = [
    _key("tab", "turn(1)", "panel", "The next panel, which may be tucked behind this one"),
    _key("shift+tab", "turn(-1)", "", "The panel before"),
]
DASHBOARD: list[BindingType] = [
    _key("escape,backspace", "back", "back", "Go back; at the top, clear the filter", "esc"),
    _key("slash", "filter", "filter", "Filter every pane", "/"),
    _key("f", "search", "find all", "Find text in all diagnostics and transcripts"),
    _key("o", "runs", "", "Open another run"),
    _key("exclamation_mark", "problems", "", "List the lines that could not be read", "!"),
    _key("t", "app.switch_theme", "", "Switch the theme between dark and light"),
    _key("colon,ctrl+p", "app.command_palette", "", "Find a command by name", ": ctrl+p"),
    _key("question_mark,f1", "help", "help", "Show the keys and what the figures mean", "?"),
]
QUIT: list[BindingType] = [_key("q", "app.quit", "quit", "Quit")]
FILTER_BAR: list[BindingType] = [
    # Ahead of the field's own Enter, which answers by message, after the keys that follow it.
    replace(_key("enter", "apply", "apply", "Apply it; an empty one clears it"), priority=True),
    _key("tab,down", "complete(1)", "complete", "Complete a column or value", "tab"),
    _key("shift+tab,up", "complete(-1)", "", "The completion before", "shift+tab"),
    _key("escape", "cancel", "cancel", "Leave the filter as it was", "esc"),
]

SECTIONS = {
    "Anywhere": [*DASHBOARD, *QUIT],
    "Moving": [*PANES, *PAGE, *MOVING],
    "Tables": [*TABLE, *GROUPING, *FRONTIER, *COMPARE, *SHARING],
    "In a trial": [*COMPARING, *TRIAL, *OUTLINE, *READER],
    "Side by side": COMPARISON,
    "Triage": [*JUDGING, *TRIAGE],
    "In the filter": FILTER_BAR,
}


def described(section: str) -> dict[str, str]:
    """What each key of a section does."""
    bindings = (binding for binding in SECTIONS[section] if isinstance(binding, Binding))
    return {binding.key_display or binding.key: binding.tooltip for binding in bindings}
