"""Agent streams for tests, and runs that hold them."""

import json

from . import row, write_run


def claude_call(key, tool, arguments, output="", *, is_error=False, parent=None):
    use = {"type": "tool_use", "id": key, "name": tool, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": key, "content": output, "is_error": is_error}
    return [
        {"type": "assistant", "message": {"content": [use]}, "parent_tool_use_id": parent},
        {"type": "user", "message": {"content": [result]}, "parent_tool_use_id": parent},
    ]


def claude(*calls, answer="All done", cwd="/tmp/a1/workspace"):
    """Each call is a tool, its arguments, and optionally its output."""
    events = [{"type": "system", "subtype": "init", "session_id": "s", "cwd": cwd}]
    for number, (tool, arguments, *rest) in enumerate(calls):
        output = rest[0] if rest else "fine"
        is_error = output.startswith(("Exit code", "<tool_use_error>"))
        events += claude_call(str(number), tool, arguments, output, is_error=is_error)
    return [*events, {"type": "result", "subtype": "success", "session_id": "s", "result": answer}]


def codex(*commands):
    """Each is a command, or a command, its exit code and its output."""
    events = [{"type": "thread.started", "thread_id": "t"}]
    for number, each in enumerate(commands):
        command, code, output = (each, 0, "fine") if isinstance(each, str) else each
        item = {"id": f"item_{number}", "type": "command_execution", "command": command}
        ending = {"exit_code": code, "status": "failed" if code else "completed"}
        events.append(
            {"type": "item.completed", "item": {**item, **ending, "aggregated_output": output}}
        )
    return [*events, {"type": "turn.completed"}]


def as_lines(events):
    return [each if isinstance(each, str) else json.dumps(each) for each in events]


def write_stream(path, events):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(line + "\n" for line in as_lines(events)), encoding="utf-8")
    return path


def wrap(events, started="2026-08-01T12:00:00Z"):
    start = {"t": 0, "s": "meta", "event": "start", "startedAt": started}
    return [
        {**start, "invocation": {"args": ["-p", "Do the task"]}},
        *({"t": 1000 * n, "s": "out", "raw": line} for n, line in enumerate(as_lines(events), 1)),
        {"t": 99_000, "s": "meta", "event": "end", "durationMs": 99_000},
    ]


def run_with(folder, *trials):
    """Each trial is a row's fields, its events, and optionally its files by name."""
    rows = []
    for number, (fields, events, *files) in enumerate(trials, 1):
        name = f"trial-{number}"
        rows.append(
            {**row(trial=number, trialDir=name, startedAt="2026-08-01T12:00:00Z"), **fields}
        )
        if events is not None:
            write_stream(folder / name / "transcript.jsonl", wrap(events))
        for listed in files:
            (folder / name / "workspace").mkdir(parents=True)
            (folder / name / "artifacts.json").write_text(json.dumps({"files": list(listed)}))
            for file, text in listed.items():
                (folder / name / "workspace" / file).write_text(text, encoding="utf-8")
    return write_run(folder, rows)
