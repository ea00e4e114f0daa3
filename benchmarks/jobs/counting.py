"""Plays a job, and counts what it cost."""

import json
from dataclasses import dataclass

from benchmarks.jobs.office import Office, open_office
from benchmarks.jobs.scripts import CHOICE, Job
from integrations.json_data import Json

MAX_SCHEMA_CHARACTERS = 20_000


@dataclass(frozen=True)
class Cost:
    """What a job took of the model and of the person."""

    model_calls: int
    largest_prompt: int
    """In characters, as is the next."""
    all_prompts: int
    clicks: int
    choices: int
    """Of the clicks, those that chose among options."""
    needed_more_tools: bool

    def meets_targets(self, job: Job) -> bool:
        few_calls = job.max_model_calls is None or self.model_calls <= job.max_model_calls
        few_clicks = self.clicks - self.choices <= 1 and self.choices <= 1
        return few_calls and few_clicks and not self.needed_more_tools


async def play(job: Job) -> Cost:
    """Raise `AssertionError` unless the job is done, with nothing left to click."""
    async with open_office() as office:
        team, model = office.team, office.model
        model.will(*job.script, "Here you are.")
        await team.dm("ana", job.request, attachments=job.attachments)
        for label in job.clicks:
            await _click(office, label)
        for _ in range(24 * job.days_to_finish):
            await team.wait(hours=1)
        seen = team.dms("ana")
        assert not model.faults, (job.name, model.faults)
        assert not model.script, (job.name, seen)
        assert not any("Approve" in each.buttons for each in seen), (job.name, seen)
        assert job.succeeded(office), (job.name, model.results, seen)
    sizes = [_size(each["messages"]) + _size(each["tools"]) for each in model.requests]
    needed_more = bool(_called(model.requests[-1]) - _offered(model.requests[0]))
    choices = job.clicks.count(CHOICE)
    return Cost(len(sizes), max(sizes), sum(sizes), len(job.clicks), choices, needed_more)


async def schema_characters(*, linked: bool) -> int:
    """The size of the tools' schemas in a request: by default, or with accounts and a sheet."""
    async with open_office(linked=linked) as office:
        office.model.will("Hello.")
        sheets = [("sales.csv", b"region,sales\nNorth,900\n")] if linked else []
        await office.team.dm("ana", "What can you do?", attachments=sheets)
    return _size(office.model.requests[0]["tools"])


async def _click(office: Office, label: object) -> None:
    latest = next(each for each in reversed(office.team.dms("ana")) if each.buttons)
    await office.team.click("ana", latest, latest.buttons[0] if label is CHOICE else label)


def _size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def _offered(request: Json) -> set[str]:
    return {each["function"]["name"] for each in request["tools"]}


def _called(request: Json) -> set[str]:
    calls = (each for message in request["messages"] for each in message.get("tool_calls") or ())
    return {each["function"]["name"] for each in calls}
