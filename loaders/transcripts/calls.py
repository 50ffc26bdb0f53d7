"""A tool call as a step, and the one rule for how it ended."""

import json
import re
from typing import Any

from ...schemas import shell
from ...schemas.transcript import Action, Kind, Result, Step
from .values import as_dict, as_list

_TOOLS = {
    Action.SHELL: "bash shell sh terminal commandexecution execcommand executebash runcommand",
    Action.READ: "read readfile view openfile",
    Action.EDIT: "edit multiedit write writefile notebookedit patch applypatch filechange",
    Action.SEARCH: "grep search codesearch searchfiles",
    Action.LIST: "glob ls list listdir listfiles",
    Action.WEB: "webfetch websearch fetch",
    Action.AGENT: "task agent spawnagent",
    Action.PLAN: "todowrite todoread updateplan",
}
_ACTIONS = {tool: action for action, tools in _TOOLS.items() for tool in tools.split()}
_TELLING = "command cmd pattern query url file_path filePath notebook_path path description prompt"
_NOTHING_FOUND = re.compile(r"\s*(?:No (?:matches|files) found\.?)?\s*")
_COMPLAINING = re.compile(r"(?im)no such file|not found|permission denied|error|^usage:")


def call(tool: str, arguments: Any, seconds: float | None) -> Step:
    """A call that has no result yet."""
    fields = as_dict(arguments) or ({"input": arguments} if arguments else {})
    action = _ACTIONS.get(tool.lower().replace("_", "").replace("-", ""), Action.OTHER)
    kind = Kind.SUB_AGENT if action is Action.AGENT else Kind.CALL
    text = _telling_argument(fields)
    if action is Action.SHELL:
        text = shell.unwrap(text)
    return Step(kind, tool or "?", text, seconds, 0, action, fields, result=Result.UNFINISHED)


def _telling_argument(fields: dict[str, Any]) -> str:
    for name in _TELLING.split():
        if value := fields.get(name):
            return " ".join(map(str, as_list(value))) if isinstance(value, list) else str(value)
    values = list(fields.values())
    if len(values) == 1 and isinstance(values[0], str):
        return values[0]
    return json.dumps(fields, ensure_ascii=False)[:1000] if fields else ""


def finish(
    step: Step,
    output: str,
    *,
    flagged: bool = False,
    exit_code: int | None = None,
    invalid: bool = False,
    cancelled: bool = False,
) -> None:
    """An error is a call that is flagged, exits non-zero or is invalid, unless it was only
    cancelled along with a sibling, or is a search that found nothing."""
    step.output, step.flagged, step.exit_code = output, flagged, exit_code
    if cancelled:
        step.result = Result.CANCELLED
    elif not invalid and _found_nothing(step):
        step.result = Result.NO_MATCH
    else:
        step.result = Result.ERROR if flagged or invalid or exit_code else Result.OK


def _found_nothing(step: Step) -> bool:
    if step.action in (Action.SEARCH, Action.LIST):
        return not step.flagged and bool(step.output and _NOTHING_FOUND.fullmatch(step.output))
    if step.action is not Action.SHELL or step.exit_code != 1:
        return False
    commands = shell.simple_commands(step.text)
    if not commands or not shell.is_search(commands[-1]):
        return False
    if _NOTHING_FOUND.fullmatch(step.output):
        return True
    # There is output, so an earlier command printed it. After "&&", that one may be what failed.
    may_have_stopped = (
        any(shell.program(words) != "cd" for words in commands[:-1]) and "&&" in step.text
    )
    return len(commands) > 1 and not may_have_stopped and not _COMPLAINING.search(step.output)
