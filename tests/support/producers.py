"""Small Harbor, Inspect and SWE-bench runs, written as their producers write them."""

import json
import sys

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def atif(agent="claude-code", **result):
    call = {"tool_call_id": "c", "function_name": "Bash", "arguments": {"command": "make widgets"}}
    observed = {"results": [{"source_call_id": "c", "content": "out", **result}]}
    steps = [
        {"source": "user", "message": "Build it"},
        {"source": "agent", "message": "", "tool_calls": [call], "observation": observed},
        {"source": "agent", "message": "Done"},
    ]
    return {"schema_version": "ATIF-v1.6", "agent": {"name": agent}, "steps": steps}


def harbor_trial(
    job, task, reward, *, name="a", agent="claude-code", tests=None, raised=None, stdout="", **more
):
    folder = job / f"{task}__{name}"
    settings = {"name": agent, "model_name": "p/m", "env": {"KEY": "hush"}}
    config = {"trial_name": folder.name, "task": {"path": f"tasks/{task}"}, "agent": settings}
    put(folder / "config.json", config)
    if reward == "running":
        return folder
    result = {
        "task_name": task,
        "trial_name": folder.name,
        "config": config,
        "agent_info": {"name": agent, "model_info": {"name": "m"}},
        "agent_result": {
            "n_input_tokens": 100,
            "n_cache_tokens": 60,
            "n_output_tokens": 5,
            "cost_usd": None,
        },
        "verifier_result": None if reward is None else {"rewards": {"reward": reward}},
        "exception_info": raised and {"exception_type": raised, "exception_message": "oh"},
        "started_at": "2026-01-01T10:00:00Z",
        "finished_at": "2026-01-01T10:01:30.5",
    }
    put(folder / "result.json", result | more)
    put(folder / "agent/trajectory.json", atif(extra={"tool_result_is_error": not reward}))
    put(folder / "verifier/test-stdout.txt", stdout)
    if tests:
        trace = "def test():\nE       assert 'a b' == 'A b'"
        listed = [{"name": f"test_{n}", "status": s, "trace": trace} for n, s in enumerate(tests)]
        put(folder / "verifier/ctrf.json", {"results": {"tests": listed}})
    return folder


def harbor_job(job):
    put(job / "result.json", {"n_total_trials": 4, "finished_at": None})
    harbor_trial(job, "build", 1, tests=["passed", "passed"])
    harbor_trial(job, "build", 0, name="b", tests=["passed", "failed"])
    harbor_trial(job, "serve", "running")
    return job


def sample(key, value, epoch=1, **more):
    call = {"id": "c", "function": "bash", "arguments": {"cmd": "attachment://abc"}}
    error = {"type": "timeout", "message": "too slow"} if value != "C" else None
    return {
        "id": key,
        "epoch": epoch,
        "target": "x",
        "scores": {"match": {"value": value, "answer": "y"}},
        "model_usage": {},
        "messages": [
            {
                "role": "assistant",
                "content": [{"type": "reasoning", "reasoning": "Hm"}],
                "tool_calls": [call],
            },
            {"role": "tool", "tool_call_id": "c", "content": "", "error": error},
        ],
        "attachments": {"abc": "make widgets"},
        **more,
    }


def inspect_log(file, samples, *, is_finished=True, method=zipfile.ZIP_ZSTANDARD, **spec):
    dataset = {"sample_ids": list(dict.fromkeys(each["id"] for each in samples))}
    start = {
        "eval": {"task": "quiz", "task_id": file.stem, "model": "p/m", "dataset": dataset, **spec}
    }
    file.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(file, "w", method) as archive:
        archive.writestr("_journal/start.json", json.dumps(start))
        for number, each in enumerate(samples, 1):
            archive.writestr(f"samples/{each['id']}_epoch_{each['epoch']}.json", json.dumps(each))
            archive.writestr(f"_journal/summaries/{number}.json", json.dumps([each]))
        if is_finished:
            archive.writestr("summaries.json", json.dumps(samples))
            archive.writestr("header.json", json.dumps({"status": "success", **start}))
    return file


def report(*failing, **more):
    status = {
        "FAIL_TO_PASS": {"success": [] if failing else ["new"], "failure": list(failing)},
        "PASS_TO_PASS": {"success": ["old"], "failure": []},
    }
    return {"patch_exists": True, "resolved": not failing, "tests_status": status, **more}


def trajectory(status="Submitted", code=0):
    action = {"actions": [{"command": "make widgets"}], "response": {"usage": {"prompt_tokens": 9}}}
    return {
        "trajectory_format": "mini-swe-agent-1.1",
        "info": {
            "exit_status": status,
            "submission": "diff --git a/x b/x",
            "model_stats": {"instance_cost": 0.0},
            "config": {"model": {"model_name": "p/m"}},
        },
        "messages": [
            {"role": "assistant", "content": None, "extra": action},
            {"role": "tool", "content": "{}", "extra": {"raw_output": "out", "returncode": code}},
        ],
    }


def swebench_submission(folder):
    for name, failing in (("o__r-1", ()), ("o__r-2", ("new",))):
        put(folder / f"logs/{name}/report.json", report(*failing))
        put(folder / f"trajs/{name}/{name}.traj.json", trajectory(code=len(failing)))
    return folder


def one_of_each(folder):
    """Each has one solved and one failed trial, and a call that failed."""
    log = inspect_log(folder / "quiz.eval", [sample(1, "C"), sample(1, "I", 2)])
    return {
        "harbor": harbor_job(folder / "job"),
        "inspect": log,
        "swebench": swebench_submission(folder / "swe"),
    }
