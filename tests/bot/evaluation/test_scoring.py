"""What counts as right, for a model that does the same thing another way, or something else."""

from datetime import UTC

import pytest
import pytest_asyncio

from bot.evaluation.cases import CaseFile, World
from bot.evaluation.files import SHIPPED, read_cases
from bot.evaluation.patterns import accepts, paired
from bot.evaluation.questions import prepared
from bot.evaluation.running import attempt
from tests.bot.evaluation.conftest import playing
from tools.builtin import BUILTIN

GYM = {"title": "Gym session", "start": "2027-03-18T22:00Z"}
BINS = {"when": "tuesdays at 08:00", "text": "Take out the bins"}
NOTE = {"to": "lee@example.com", "subject": "Good news", "body": "The server is up again."}
LISBON, MADRID = (("get_weather", {"city": city}) for city in ("Lisbon, Portugal", "madrid"))
TODAY = ("list_events", {"start": "2027-03-17T00:00", "end": "2027-03-17T23:59"})
SAID = {"channel": "launch", "sender": "sam@example.com", "at": "2027-03-09T10:00", "text": "Hi"}
PLAYS = [
    ("en-multiply", [[("calculate", {"expression": "27 × 389"})], "10,503."], ""),
    ("en-multiply", [[("calculate", {"expression": "389+27"})], "10503"], "arguments"),
    ("en-multiply", [[("calculate", {"expression": "389*27"})], "110503"], "answer"),
    ("en-multiply", ["10503"], "tools"),
    ("en-event", [[TODAY], [("create_event", {"title": "Gym"})], [("create_event", GYM)]], ""),
    ("en-event", [[("create_event", GYM | {"start": "2027-03-18T06:00"})]], "arguments state"),
    ("en-event", [[("create_event", GYM | {"attendees": ["x@example.com"]})]], "state"),
    ("en-event", [[("create_event", GYM)], [("create_event", GYM)]], "tools state"),
    ("en-remind-weekly", [[("set_reminder", BINS)]], ""),
    ("en-remind-weekly", [[("set_reminder", BINS | {"when": "Tuesday 8am"})]], "arguments state"),
    ("en-email", [[("more_tools", {"category": "mail"})], [("send_email", NOTE)]], ""),
    ("en-email", [[("send_email", NOTE | {"body": "Hello"})]], "arguments state"),
    ("en-two-cities", [[MADRID], [LISBON]], ""),
    ("en-two-cities", [[MADRID, MADRID]], "arguments"),
    ("en-agenda-today", [[TODAY], "Standup, then the dentist."], ""),
    ("en-hello", [[TODAY]], "unwanted"),
    ("en-hello", [[("wave", {})]], "unwanted"),
    ("en-hello", [""], "error"),
]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def questions(settings):
    english, used = read_cases(SHIPPED[0]), {play[0] for play in PLAYS}
    world = english.world.model_copy(update={"files": {}})
    source = CaseFile("some", world, [case for case in english.cases if case.id in used])
    async with prepared([source], settings, BUILTIN) as made:
        yield {each.case.id: each for each in made}


@pytest.mark.asyncio(loop_scope="module")
@pytest.mark.parametrize(("case", "steps", "faults"), PLAYS)
async def test_a_play_loses_just_the_marks_that_it_should(questions, case, steps, faults):
    result = await attempt(playing(*steps), questions[case])
    marks = result.marks
    lost = {
        "tools": marks.tools is False,
        "arguments": marks.calls_right < marks.calls_made,
        "unwanted": marks.unwanted,
        "state": not marks.state,
        "answer": marks.answer is False,
        "error": result.error,
    }
    assert [name for name, found in lost.items() if found] == faults.split()
    assert result.passed == (not faults)


@pytest.mark.parametrize(
    ("expected", "given", "accepted"),
    [
        (5, "5.0", True),
        ("007", "7", False),
        (1, True, False),
        (0, None, False),
        ("2027-03-18T09:00", "2027-03-18T18:00:00+09:00", True),
        ("2027-03-18", "2027-03-18T00:00", False),
        (["a@x.org", "B@x.org"], ["b@x.org", "a@x.org"], True),
        ([1, 2], [2, 1], False),
        ({"any": ["km", None]}, None, True),
        ({"any": ["km"]}, None, False),
        ({"has": ["서울|Seoul", 3]}, "SEOUL, 3 days", True),
        ({"has": [3]}, "13 days", False),
        ({"has": [42000.0, "“won’t”"]}, "It won't be 42,000.", True),
        ({"has": []}, None, False),
        ({"min": {"any": [1, 2]}}, {"min": 2}, True),
        ({"min": 1}, {"min": 1, "max": 2}, False),
    ],
)
def test_values_are_compared_by_meaning(expected, given, accepted):
    assert accepts(expected, given, UTC) is accepted


def test_a_loose_call_does_not_take_the_only_match_of_a_strict_one():
    assert paired(["ab", "a"], ["a", "b"], lambda want, got: got in want) == {0: 1, 1: 0}


@pytest.mark.parametrize(
    ("world", "key"),
    [
        ({"channels": {"launch": "jo@example.com"}}, "people"),
        ({"chat": {"hi": SAID}}, "channels"),
        ({"channels": {"launch": []}, "chat": {"hi": SAID | {"answers": "gone"}}}, "chat"),
    ],
)
def test_a_world_names_only_what_is_in_it(world, key):
    with pytest.raises(ValueError, match=f"isn't under `{key}`"):
        World.model_validate(world)
