"""Everyday jobs stay within their model calls and clicks."""

import pytest

from benchmarks.jobs.counting import MAX_SCHEMA_CHARACTERS, play, schema_characters
from benchmarks.jobs.scripts import JOBS


@pytest.mark.parametrize("job", JOBS, ids=lambda job: job.name)
async def test_a_job_is_done_within_its_targets(job):
    assert (await play(job)).meets_targets(job)


async def test_the_schemas_of_a_default_install_are_small():
    assert await schema_characters(linked=False) < MAX_SCHEMA_CHARACTERS
