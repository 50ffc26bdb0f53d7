"""What a generated trial's agent did, to fit the calls, errors and verdict of its row."""

import json
from dataclasses import dataclass
from random import Random
from typing import Any

CWD = "/tmp/trial/workspace"
_MODULES = ("client", "config", "store", "queue", "routes", "schema", "retry", "dates", "money")
_TERMS = ("retry", "cursor", "tenantId", "timezone", "batchSize", "idempotencyKey", "TODO")


@dataclass(frozen=True)
class Call:
    action: str
    """`read`, `search`, `write`, `edit` or `run`."""
    target: str
    output: str = ""
    exit_code: int = 0
    thought: str = ""
    old: str = ""
    new: str = ""


@dataclass(frozen=True)
class Script:
    prompt: str
    calls: list[Call]
    answer: str | None
    """None if the trial was stopped first."""
    answer_file: str


def write_script(row: dict[str, Any]) -> Script:
    random = Random(f"{row['taskId']} {row['configId']} {row['docsCondition']} {row['trial']}")
    topic = row["taskId"].split("-", 3)[3].replace("-", " ")
    root = next((name for name, score in row["subscores"].items() if not score), None)
    checks = {name: "skipped" if name == root else "done" for name in row["subscores"]}
    answer_file = (
        json.dumps({"task": topic, "handled": checks, "rows": 41 if root else 48}, indent=2) + "\n"
    )
    handler = "for await (const page of pages()) await apply(page);"
    work = [
        Call("read", "TASK.md", f"# {topic.capitalize()}\n\nThe edge cases are in docs/notes.md."),
        Call(
            "run",
            "npm test",
            "7 passed, 2 skipped",
            thought="Where do things stand before I change anything?",
        ),
        *(
            []
            if root
            else [
                Call(
                    "read",
                    "docs/notes.md",
                    "Results come in pages of 41. Follow `next` to the end.",
                    thought="The task points to the notes, so I'll read them first.",
                )
            ]
        ),
        Call(
            "edit",
            "src/main.ts",
            "Edited.",
            old="// TODO",
            new="await apply(await firstPage());" if root else handler,
        ),
        Call("write", "answer.json", "Written.", new=answer_file),
        *(
            []
            if root
            else [
                Call(
                    "run",
                    "npm run check",
                    "48 rows, all consistent",
                    thought="Checking against the full data.",
                )
            ]
        ),
    ][-row["toolCalls"] :]
    spare = row["toolCalls"] - len(work)
    detours = _detours(random, row)[:spare]
    # Every trial of a task explores in the same order, as far as it gets.
    exploring = [*_exploration(Random(row["taskId"]), spare - len(detours))]
    for detour in detours:
        exploring.insert(random.randint(len(exploring) // 2, len(exploring)), detour)
    calls = [*work[:2], *exploring, *work[2:]]
    answer = f"Finished {topic}: {'41 rows are done' if root else 'all 48 rows check out'}."
    prompt = f"Read TASK.md and finish the {topic} work. Record the result in answer.json."
    return Script(prompt, calls, None if row["status"] == "timeout" else answer, answer_file)


def _exploration(random: Random, count: int) -> list[Call]:
    calls: list[Call] = []
    for _ in range(count):
        module, term = random.choice(_MODULES), random.choice(_TERMS)
        if random.random() < 0.6:
            calls.append(
                Call("read", f"src/{module}.ts", f"export function {module}({term}) {{ … }}")
            )
        else:
            calls.append(Call("search", term, f"src/{module}.ts:{random.randint(3, 90)}: {term}"))
    return calls


def _detours(random: Random, row: dict[str, Any]) -> list[Call]:
    """As many errors as the row reports, of the kind that its harness counts."""

    def failed_command() -> Call:
        module = random.choice(_MODULES)
        return random.choice(
            [
                Call(
                    "run",
                    "npx tsc",
                    f"src/{module}.ts({random.randint(3, 90)},5): error TS2304: 'ctx' is unknown",
                    2,
                ),
                Call("run", "npm run lint", 'npm error Missing script: "lint"', 1),
            ]
        )

    def reported() -> Call:
        if row["harness"] == "opencode":
            return Call("read", "src/index.ts", "File not found: src/index.ts", 1)
        if row["harness"] == "codex" and random.random() < 0.7:
            return Call("search", f"legacy_{random.choice(_TERMS)}", "", 1)
        return failed_command()

    unreported = row["harness"] == "opencode" and random.random() < 0.6
    return [
        *(reported() for _ in range(row["toolErrors"])),
        *([failed_command()] if unreported else []),
    ]
