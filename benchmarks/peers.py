"""Runs in a producer's own environment: writes a run with its models, or reads one with its reader.

Usage: peers.py write_harbor|read_harbor|write_inspect|read_inspect PATH
"""

import json
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from uuid import uuid4

TASKS, REPEATS = 2000, 5
START = datetime(2026, 1, 1, tzinfo=UTC)


def write_harbor(job: Path) -> None:
    from harbor.models.job.result import JobResult, JobStats
    from harbor.models.trial.result import TrialResult

    random, results = Random(1), []
    for number in range(TASKS * REPEATS):
        task, is_solved = f"task-{number % TASKS}", random.random() < 0.6
        name, started = f"{task}__{number:07}", START + timedelta(minutes=number)
        phase = {"started_at": started, "finished_at": started + timedelta(seconds=50)}
        result = TrialResult(
            task_name=task,
            trial_name=name,
            trial_uri=f"file:///jobs/{name}",
            task_id={"path": task},
            task_checksum="0" * 64,
            config={"task": {"path": task}, "trial_name": name, "agent": {"name": "codex"}},
            agent_info={"name": "codex", "version": "1", "model_info": {"name": "model"}},
            agent_result={"n_input_tokens": 9000, "n_output_tokens": 800, "cost_usd": 0.1},
            verifier_result={"rewards": {"reward": float(is_solved)}},
            **phase,
            **dict.fromkeys(("environment_setup", "agent_setup", "agent_execution"), phase),
        )
        (job / name / "verifier").mkdir(parents=True)
        (job / name / "config.json").write_text(result.config.model_dump_json(indent=4))
        (job / name / "result.json").write_text(result.model_dump_json(indent=4))
        statuses = ["passed"] * 3 + ["passed" if is_solved else "failed"]
        tests = [{"name": f"test_{n}", "status": status} for n, status in enumerate(statuses)]
        (job / name / "verifier/ctrf.json").write_text(json.dumps({"results": {"tests": tests}}))
        (job / name / "verifier/test-stdout.txt").write_text("collected 4 items\n")
        results.append(result)
    stats = JobStats.from_trial_results(results)
    summary = JobResult(id=uuid4(), started_at=START, n_total_trials=len(results), stats=stats)
    (job / "result.json").write_text(summary.model_dump_json(indent=4))


def read_harbor(job: Path) -> None:
    from harbor.viewer.scanner import JobScanner

    start, scanner = time.perf_counter(), JobScanner(job.parent)
    results = [scanner.get_trial_result(job.name, name) for name in scanner.list_trials(job.name)]
    mean = sum(result.verifier_result.rewards["reward"] for result in results) / len(results)
    print(json.dumps({"mean": mean, "seconds": time.perf_counter() - start}))


def write_inspect(file: Path) -> None:
    from inspect_ai.log import EvalLog, EvalSample, write_eval_log

    random = Random(1)
    usage = {"mockllm/model": {"input_tokens": 900, "output_tokens": 80, "total_tokens": 980}}
    samples = [
        EvalSample(
            id=number % TASKS,
            epoch=number // TASKS + 1,
            input="What is the answer?",
            target="42",
            messages=[{"role": "user", "content": "What is the answer?"}],
            scores={"match": {"value": random.choice("CCI"), "answer": str(random.randrange(99))}},
            model_usage=usage,
            total_time=1.5,
            uuid=uuid4().hex,
        )
        for number in range(TASKS * REPEATS)
    ]
    spec = {"created": START.isoformat(), "task": "quiz", "model": "mockllm/model"}
    spec |= {"dataset": {}, "config": {"epochs": REPEATS}}
    write_eval_log(EvalLog(status="success", eval=spec, samples=samples), str(file))


def read_inspect(file: Path) -> None:
    from inspect_ai.analysis import samples_df

    start = time.perf_counter()
    mean = float((samples_df(str(file), quiet=True)["score_match"] == "C").mean())
    print(json.dumps({"mean": mean, "seconds": time.perf_counter() - start}))


if __name__ == "__main__":
    globals()[sys.argv[1]](Path(sys.argv[2]))
