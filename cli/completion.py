"""`benchview completion`: a shell's script, made from the command line's own grammar."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from ..analysis.view import AXES
from ..analysis.views import VIEWS
from ..schemas.trials import COLUMNS
from .commands import COMMANDS, dashboard_parser
from .output import print_text

_VALUES = {"--view": list(VIEWS), "--by": list(COLUMNS), "--x": list(AXES)}
Options = dict[str, list[str]]
"""Each with the values that it takes, if they can be listed."""


def run(arguments: Namespace) -> int:
    commands = {name: _options(parser()) for name, (_, parser) in COMMANDS.items()}
    script = _fish if arguments.shell == "fish" else _bash
    # zsh runs bash's completion functions.
    prelude = ["autoload -U +X compinit bashcompinit && compinit && bashcompinit"]
    lines = [*prelude * (arguments.shell == "zsh"), *script(commands, _options(dashboard_parser()))]
    print_text(line + "\n" for line in lines)
    return 0


def _options(parser: ArgumentParser) -> Options:
    return {
        flag: _VALUES.get(flag) or [str(choice) for choice in action.choices or ()]
        for action in parser._actions
        for flag in action.option_strings
        if flag.startswith("--")
    }


def _bash(commands: dict[str, Options], own: Options) -> Iterator[str]:
    values = {
        flag: words for each in (own, *commands.values()) for flag, words in each.items() if words
    }
    yield "_benchview() {"
    yield '  local word="${COMP_WORDS[COMP_CWORD]}" words=""'
    yield '  case "${COMP_WORDS[COMP_CWORD-1]}" in'
    yield from (f'    {flag}) words="{" ".join(words)}";;' for flag, words in values.items())
    yield '    *) case "${COMP_WORDS[1]}:$word" in'
    yield from (f'      {name}:-*) words="{" ".join(each)}";;' for name, each in commands.items())
    yield f'      *:-*) words="{" ".join(own)}";;'
    yield f'      *) [ "$COMP_CWORD" = 1 ] && words="{" ".join(commands)}";;'
    yield "    esac;;"
    yield "  esac"
    yield '  COMPREPLY=($(compgen -W "$words" -- "$word"))'
    yield "}"
    yield "complete -o default -F _benchview benchview"


def _fish(commands: dict[str, Options], own: Options) -> Iterator[str]:
    yield f"complete -c benchview -n __fish_use_subcommand -a '{' '.join(commands)}'"
    for name, options in {"": own, **commands}.items():
        when = f"'__fish_seen_subcommand_from {name}'" if name else "__fish_use_subcommand"
        for flag, words in options.items():
            values = f" -x -a '{' '.join(words)}'" if words else ""
            yield f"complete -c benchview -n {when} -l {flag[2:]}{values}"
