import benchview
from benchview.demo.runs import write_demo
from support import SAMPLE, keyed, records


def contents(folder):
    return {f.relative_to(folder): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def test_the_samples_are_the_generators_output_small_and_labelled(tmp_path):
    write_demo(tmp_path, seed=1, transcripts=31)
    samples = contents(SAMPLE)
    assert samples == contents(tmp_path)
    assert len(samples) < 100
    assert sum(map(len, samples.values())) < 1_500_000
    assert "Generated" in (SAMPLE / "README.md").read_text()


def test_another_seed_gives_another_believable_run(tmp_path):
    write_demo(tmp_path, seed=2)
    run = benchview.load(tmp_path)
    assert run.problems == ()
    assert records(run) != records(benchview.load(SAMPLE))
    assert [len(keyed(run, by=column)) for column in ("harness", "surface", "variant")] == [3, 4, 2]
    assert "timeout" in keyed(run, by="status")
    assert any(check["failed"] > check["failed_first"] for check in records(run, "checks"))
    assert all(0.001 < each["cost_per_trial"] < 2 for each in records(run))
