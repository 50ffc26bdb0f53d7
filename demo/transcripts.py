"""A generated trial's calls, written as each harness streams them."""

from collections.abc import Callable, Iterator
from typing import Any

from .script import CWD, Call, Script

Event = dict[str, Any]
Timed = tuple[float, Event]
"""An event, after how far through the trial it came, from 0 to 1."""


def wrapped(row: dict[str, Any], script: Script) -> Iterator[Event]:
    """The records of a NotionBench transcript.jsonl, with each `raw` still an object."""
    duration = row["wallTimeMs"]
    invocation = {"command": row["harness"], "args": ["-p", script.prompt], "cwd": CWD}
    yield {
        "t": 0,
        "s": "meta",
        "event": "start",
        "startedAt": row["startedAt"],
        "invocation": invocation,
    }
    for share, event in _DIALECTS[row["harness"]](row, script):
        yield {"t": round(share * duration), "s": "out", "raw": event}
    if script.answer is None:
        yield {"t": duration, "s": "meta", "event": "timeout"}
    yield {
        "t": duration,
        "s": "meta",
        "event": "end",
        "status": row["status"],
        "durationMs": duration,
    }


def _paced(script: Script) -> Iterator[tuple[float, str, Call]]:
    for number, call in enumerate(script.calls, 1):
        yield number / (len(script.calls) + 1), f"call_{number}", call


def _claude_code(row: dict[str, Any], script: Script) -> Iterator[Timed]:
    def message(role: str, block: Event) -> Event:
        return {"type": role, "message": {"content": [block]}}

    yield (
        0,
        {
            "type": "system",
            "subtype": "init",
            "session_id": "demo",
            "model": row["model"],
            "cwd": CWD,
        },
    )
    for share, key, call in _paced(script):
        name, arguments = {
            "read": ("Read", {"file_path": f"{CWD}/{call.target}"}),
            "write": ("Write", {"file_path": f"{CWD}/{call.target}", "content": call.new}),
            "edit": (
                "Edit",
                {
                    "file_path": f"{CWD}/{call.target}",
                    "old_string": call.old,
                    "new_string": call.new,
                },
            ),
            "search": ("Grep", {"pattern": call.target}),
            "run": ("Bash", {"command": call.target}),
        }[call.action]
        failed = call.action == "run" and bool(call.exit_code)
        output = f"Exit code {call.exit_code}\n{call.output}" if failed else call.output
        if call.thought:
            yield share, message("assistant", {"type": "thinking", "thinking": call.thought})
        yield (
            share,
            message("assistant", {"type": "tool_use", "id": key, "name": name, "input": arguments}),
        )
        result = {
            "type": "tool_result",
            "tool_use_id": key,
            "content": output or "No matches found" * (name == "Grep"),
        }
        yield share, message("user", {**result, "is_error": failed})
    if script.answer is not None:
        yield 1, message("assistant", {"type": "text", "text": script.answer})
        totals = {
            "modelUsage": {row["model"]: row["tokens"]},
            "total_cost_usd": row["apiEquivalentCostUsd"],
        }
        yield 1, {"type": "result", "subtype": "success", "session_id": "demo", **totals}


def _codex(row: dict[str, Any], script: Script) -> Iterator[Timed]:
    def item(key: str, kind: str, **fields: Any) -> Event:
        return {"type": "item.completed", "item": {"id": key, "type": kind, **fields}}

    yield from ((0, {"type": "thread.started", "thread_id": "demo"}), (0, {"type": "turn.started"}))
    for share, key, call in _paced(script):
        if call.thought:
            yield share, item(f"{key}_why", "reasoning", text=call.thought)
        if call.action in ("write", "edit"):
            change = {
                "path": f"{CWD}/{call.target}",
                "kind": "add" if call.action == "write" else "update",
            }
            yield share, item(key, "file_change", changes=[change], status="completed")
            continue
        command = {"read": "cat {}", "search": "rg -n {} src", "run": "{}"}[call.action].format(
            call.target
        )
        ending = {
            "exit_code": call.exit_code,
            "status": "failed" if call.exit_code else "completed",
        }
        yield (
            share,
            item(
                key,
                "command_execution",
                command=f"bash -lc '{command}'",
                aggregated_output=call.output,
                **ending,
            ),
        )
    if script.answer is not None:
        tokens = row["tokens"]
        usage = {
            "input_tokens": tokens["inputTokens"],
            "cached_input_tokens": tokens["cacheReadInputTokens"],
            "output_tokens": tokens["outputTokens"],
        }
        yield 1, item("answer", "agent_message", text=script.answer)
        yield 1, {"type": "turn.completed", "usage": usage}


def _opencode(row: dict[str, Any], script: Script) -> Iterator[Timed]:
    def part(kind: str, **fields: Any) -> Event:
        return {"type": kind, "sessionID": "demo", "part": fields}

    for share, key, call in _paced(script):
        tool, arguments = {
            "read": ("read", {"filePath": call.target}),
            "write": ("write", {"filePath": call.target, "content": call.new}),
            "edit": (
                "edit",
                {"filePath": call.target, "oldString": call.old, "newString": call.new},
            ),
            "search": ("grep", {"pattern": call.target}),
            "run": ("bash", {"command": call.target}),
        }[call.action]
        output = call.output or "No files found" * (tool == "grep")
        metadata = {"exit": call.exit_code} if tool == "bash" else {}
        state = {"status": "completed", "input": arguments, "output": output, "metadata": metadata}
        if call.action == "read" and call.exit_code:
            state = {"status": "error", "input": arguments, "error": call.output}
        if call.thought:
            yield share, part("text", text=call.thought)
        yield share, part("tool_use", id=key, tool=tool, state=state)
    if script.answer is not None:
        tokens = row["tokens"]
        cache = {"read": tokens["cacheReadInputTokens"], "write": 0}
        usage = {"input": tokens["inputTokens"], "output": tokens["outputTokens"], "cache": cache}
        yield 1, part("text", text=script.answer)
        yield 1, part("step_finish", reason="stop", cost=row["apiEquivalentCostUsd"], tokens=usage)


_DIALECTS: dict[str, Callable[[dict[str, Any], Script], Iterator[Timed]]] = {
    "claude-code": _claude_code,
    "codex": _codex,
    "opencode": _opencode,
}
