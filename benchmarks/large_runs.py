"""Writes a large NotionBench run by repeating a small one's rows, with fresh ids and numbers.

Usage: large_runs.py ROWS TASKS FOLDER [SMALL_RUN]. The small run defaults to the generated sample.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path
from random import Random
from uuid import UUID

import orjson

SAMPLE = max(Path(__file__).parents[1].glob("sample_results/demo-*"))
_UUID = re.compile(rb"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def write(count: int, tasks: int, folder: Path, small: Path) -> None:
    pools = defaultdict(list)
    for line in (small / "results.jsonl").read_bytes().splitlines():
        row = orjson.loads(line)
        pools[row["taskId"], row["configId"]].append(row)
    names, configs = (sorted({key[part] for key in pools}) for part in (0, 1))
    random = Random(1)
    folder.mkdir(parents=True)
    with (folder / "results.jsonl").open("wb") as file:
        for number in range(count):
            trial, rest = divmod(number, tasks * len(configs))
            task, config = divmod(rest, len(configs))
            like = random.choice(pools[names[task % len(names)], configs[config]])
            name = f"{like['taskId']}-{task}"
            row = like | {
                "taskId": name,
                "docsCondition": "with",
                "trial": trial + 1,
                "trialDir": f"{name}/{like['configId']}/docs-with/trial-{trial + 1}",
                "wallTimeMs": random.randrange(10_000, 300_000),
                "apiEquivalentCostUsd": round(random.random(), 6),
            }
            fresh = str(UUID(int=random.getrandbits(128))).encode()
            file.write(_UUID.sub(fresh, orjson.dumps(row)) + b"\n")


if __name__ == "__main__":
    rows, tasks, folder, *small = sys.argv[1:]
    write(int(rows), int(tasks), Path(folder), Path(*small) if small else SAMPLE)
