"""Large tables from Parquet, beside DuckDB working out the same figures."""

import json
import math
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import BENCHVIEW, apart, duckdb, measure, rate_and_error

WRITER = str(Path(__file__).with_name("large_tables.py"))
JUDGED = f"""
with trials as materialized (
    select *, judge_0::int + judge_1::int + judge_2::int >= 2 as solved,
        opted_out or harness_error or solved is null as excluded
    from '{{path}}'
), users as (
    select model, sum(solved::int) as y, sum(undone::int) as u, count(*) as x
    from trials where not excluded group by model, user_id
), rates as (
    select model, {rate_and_error("y")}, {rate_and_error("u")} from users group by model
), totals as (
    select model, count(*), count(distinct request_id), sum(excluded::int),
        sum(cost_usd), avg(cost_usd), median(latency_ms), avg(latency_ms)
    from trials group by model
)
select * from rates join totals using (model)
"""
WAREHOUSE = f"""
with trials as not materialized (
    from read_parquet('{{path}}/*/*.parquet') where {{where}}
), tasks as (
    select config, avg(score) as y, 1 as x, min(score) as always from trials group by config, task
), rates as (
    select config, {rate_and_error("y")}, avg(always), count(*) from tasks group by config
), totals as (
    select config, count(*), sum(tokens), sum(cost), median(seconds), avg(seconds)
    from trials group by config
)
select * from rates join totals using (config)
"""


def race(name: str, path: Path, sql: str, *options: str, times: int) -> None:
    peer = measure(duckdb(sql), times)
    ours = measure([*BENCHVIEW, "report", path, "--format", "json", *options], times)
    theirs = {config: figures[:2] for config, *figures in json.loads(peer.output)}
    for row in json.loads(ours.output):
        assert all(map(math.isclose, (row["solve_rate"], row["solve_se"]), theirs[row["config"]]))
    print(f"{name:32} DuckDB {peer.beside(peer)}   benchview {ours.beside(peer)}")


def main() -> None:
    with TemporaryDirectory() as folder:
        judged, votes, parts = (Path(folder, name) for name in ("j.parquet", "v.parquet", "parts"))
        apart(WRITER, "judged", 10**6, judged)
        race("1,000,000 judged rows", judged, JUDGED.format(path=judged), times=5)
        apart(WRITER, "votes", 10**6, votes)
        rated = measure([*BENCHVIEW, "report", votes, "--view", "ratings"])
        print(f"{'1,000,000 votes':32} {rated.seconds:.2f} s, {rated.megabytes:.0f} MB")
        apart(WRITER, "warehouse", 2 * 10**7, parts)
        race("20,000,000 rows", parts, WAREHOUSE.format(path=parts, where="true"), times=1)
        one = WAREHOUSE.format(path=parts, where="config = 'config-3'")
        race("one config of them", parts, one, "--where", "config=config-3", times=1)


if __name__ == "__main__":
    main()
