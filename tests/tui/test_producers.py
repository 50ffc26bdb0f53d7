import pytest

from support.driver import dashboard
from support.producers import harbor_trial, one_of_each


@pytest.mark.parametrize("name", ["harbor", "inspect", "swebench"])
async def test_every_pane_opens_and_a_failure_shows_its_transcript(tmp_path, name):
    async with dashboard(one_of_each(tmp_path)[name]) as user:
        for key in "123457896":
            await user.burst([key, "enter"])
        await user.until("✗ failed", "make widgets")


async def test_a_harbor_trial_appears_as_it_ends(tmp_path):
    async with dashboard(job := one_of_each(tmp_path)["harbor"], pane="8") as user:
        assert "serve" in user.text
        harbor_trial(job, "serve", 0)
        await user.until("3 trials", "New failure: serve")
