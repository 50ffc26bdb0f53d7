"""Harbor's Agent Trajectory Interchange Format."""

import re
from datetime import datetime

from ...schemas.transcript import Kind, Result, Step, Usage
from ...schemas.values import (
    Event,
    as_count,
    as_dict,
    as_int,
    as_list,
    as_number,
    as_text,
    as_time,
    content_text,
)
from .calls import call, finish
from .dialect import Dialect

_SIGNALLING = ("claude-code", "opencode", "openclaw")
"""ATIF has no field for a failed call. These agents each mark one in their own way."""
_EXIT_CODE = re.compile(
    r"(?m)^(?:\[exit_code\] |Exit code |\[Command finished with exit code )(-?\d{1,9})"
)
_ROLES = {"agent": "assistant"}
_DEEPEST = 8


class Atif(Dialect):
    NAME = "ATIF"

    def __init__(self) -> None:
        super().__init__()
        self._waiting: dict[str, Step] = {}
        self._start: datetime | None = None

    @staticmethod
    def recognises(event: Event) -> bool:
        return as_text(event.get("schema_version")).startswith("ATIF")

    def read(self, event: Event, seconds: float | None) -> bool:
        if not self.recognises(event):
            return False
        agent, transcript = as_dict(event.get("agent")), self.transcript
        transcript.model = transcript.model or as_text(agent.get("model_name")) or None
        transcript.signals_errors |= agent.get("name") in _SIGNALLING
        self._read_steps(event, 0)
        # A continuation's totals include those before it.
        totals = {
            k.removeprefix("total_"): v for k, v in as_dict(event.get("final_metrics")).items()
        }
        transcript.usage = _usage(totals) or transcript.usage
        transcript.cost = as_number(totals.get("cost_usd")) or transcript.cost
        self.continued_in = as_text(event.get("continued_trajectory_ref"))
        return True

    def close(self) -> None:
        for step in self.steps if not self.transcript.signals_errors else ():
            if step.result in (Result.OK, Result.NO_MATCH):
                step.result = Result.UNKNOWN

    def _read_steps(self, trajectory: Event, depth: int) -> None:
        embedded = {
            as_text(each.get("trajectory_id")): each
            for each in map(as_dict, as_list(trajectory.get("subagent_trajectories")))
        }
        for step in map(as_dict, as_list(trajectory.get("steps"))):
            if step.get("is_copied_context") is True:
                continue
            first = len(self.steps)
            results = list(map(as_dict, as_list(as_dict(step.get("observation")).get("results"))))
            self._read_step(step, results)
            for added in self.steps[first:]:
                added.depth = depth + (as_dict(step.get("extra")).get("is_sidechain") is True)
            references = (
                as_dict(each)
                for result in results
                for each in as_list(result.get("subagent_trajectory_ref"))
            )
            for reference in references:
                if (
                    inner := embedded.pop(as_text(reference.get("trajectory_id")), None)
                ) and depth < _DEEPEST:
                    self._read_steps(inner, depth + 1)

    def _read_step(self, step: Event, results: list[Event]) -> None:
        extra, text, time = (
            as_dict(step.get("extra")),
            content_text(step.get("message")),
            as_time(step.get("timestamp")),
        )
        self._start = self._start or time
        seconds = max((time - self._start).total_seconds(), 0) if time and self._start else None
        if used := _usage(as_dict(step.get("metrics"))):
            self.transcript.usage = (self.transcript.usage or Usage()) + used
        if extra.get("openclaw_role") == "toolResult" and (
            asked := self._waiting.pop(as_text(extra.get("tool_call_id")), None)
        ):
            self._finish(
                asked, text or "\n".join(content_text(r.get("content")) for r in results), extra
            )
            return
        self.say("thinking", as_text(step.get("reasoning_content")), seconds, Kind.REASONING)
        source = as_text(step.get("source")) or "?"
        self.say(_ROLES.get(source, source), text, seconds)
        made: list[Step] = []
        for request in map(as_dict, as_list(step.get("tool_calls"))):
            made.append(
                call(as_text(request.get("function_name")), request.get("arguments"), seconds)
            )
            self._waiting[as_text(request.get("tool_call_id"))] = made[-1]
        self.steps += made
        for result in results:
            content, key = (
                content_text(result.get("content")),
                as_text(result.get("source_call_id")),
            )
            unanswered = [each for each in made if each.result is Result.UNFINISHED]
            if key and (asked := self._waiting.pop(key, None)):
                self._finish(asked, content, extra | as_dict(result.get("extra")))
            elif unanswered:
                # A result without an id is the whole step's: the terminal after its last call.
                for asked in unanswered:
                    self._finish(
                        asked,
                        content * (asked is unanswered[-1]),
                        extra | as_dict(result.get("extra")),
                    )
            else:
                self.say("observation", content, seconds)

    def _finish(self, step: Step, output: str, extra: Event) -> None:
        printed = _EXIT_CODE.search(output[:200]) or _EXIT_CODE.search(output[-400:])
        code = (
            as_int(extra.get("exec_exit_code"))
            if "exec_exit_code" in extra
            else printed and int(printed[1])
        )
        marks = (extra.get(key) for key in ("tool_result_is_error", "is_error", "error"))
        is_flagged = any(marks) or "[error] tool reported failure" in output
        self.transcript.signals_errors |= is_flagged or code is not None
        finish(step, output, flagged=is_flagged, exit_code=code)


def _usage(metrics: Event) -> Usage | None:
    if as_number(metrics.get("prompt_tokens")) is None:
        return None
    prompt, cached, output = (
        as_count(metrics.get(f"{part}_tokens")) for part in ("prompt", "cached", "completion")
    )
    return Usage(prompt - cached if cached <= prompt else prompt, cached, 0, output)
