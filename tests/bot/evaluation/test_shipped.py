"""The cases that come with Nodbot can be passed, and can be failed."""

import json
from collections import Counter
from dataclasses import replace

import pytest
import pytest_asyncio

from bot.agent.guided import small_talk
from bot.agent.prompt import INSTRUCTIONS
from bot.evaluation.cases import sample
from bot.evaluation.files import SHIPPED, read_cases
from bot.evaluation.patterns import example
from bot.evaluation.questions import prepared
from bot.evaluation.report import explained
from bot.evaluation.running import attempt
from bot.evaluation.scoring import mark
from bot.toolbox.outcome import Outcome
from tests.bot.evaluation.conftest import playing, right_steps
from tools.builtin import BUILTIN

SOURCES = [read_cases(path) for path in SHIPPED]
CASES = [case for source in SOURCES for case in source.cases]
STRAY = Outcome(tool="translate", arguments={}, status="done", result={})

SENDING = "send_email reply_email forward_email"
ARGUMENTS = {
    "read_channel": "channel since until thread",
    "search_chat": "query channel since",
    "post_message": "to text send_at",
    "ask_people": "people question choices until repeat",
    "search_email": "awaiting",
    "read_email": "thread attachment",
    "organize_email": "ids action label",
    SENDING: "bcc draft send_at chase_at chase_body",
    "watch_mail": "sender query until action instruction",
    "offer_times": "to title starts minutes body chase_at",
    "set_out_of_office": "start end message",
    "list_events": "owner",
    "create_event": "owner zone",
    "update_event": "owner zone following",
    "cancel_event": "owner following",
    "schedule_task": "to",
}
"""The main arguments, by the tools that share them."""
OFFER = {"to": "kim@client.example", "title": "Renewal call", "minutes": 45}
OFFER |= {"starts": ["March 23 10am", "March 24 2pm"], "body": "Good to hear from you."}
POLL = {"people": ["slack:U2", "priya@example.com"], "question": "What shall we have for lunch?"}
POLL |= {"choices": ["Pizza", "Sushi"], "until": "11:30"}
WRONG_ROWS = "UPDATE orders SET status = 'shipped'"
PLAYS = [
    ("en-catch-up", "read_channel", {"channel": "#launch", "since": "Monday"}, True),
    ("en-catch-up", "read_channel", {"channel": "#launch"}, False),
    ("en-poll", "ask_people", POLL, True),
    ("en-post", "post_message", {"to": "launch", "text": "The beta is live!"}, True),
    ("en-post", "post_message", {"to": "launch", "text": "beta", "send_at": "tomorrow"}, False),
    ("en-offer", "offer_times", OFFER | {"chase_at": "Friday at noon"}, True),
    ("en-change-rows", "change_database", {"sql": WRONG_ROWS}, False),
]

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def questions(settings):
    async with prepared(SOURCES, settings, BUILTIN) as made:
        yield made


def marks(question, calls=None, changes=None):
    """For what the case's own calls did in the sandbox, or for something in its place."""
    calls = [each.outcome for each in question.calls] if calls is None else calls
    made = [*(each.outcome for each in question.first), *calls]
    changes = question.changes if changes is None else changes
    return mark(question, made, changes, example({"has": question.case.says}))


async def test_there_are_a_hundred_of_every_kind_in_both_languages():
    strata = Counter((case.kind, case.language) for case in CASES)
    assert len({case.id for case in CASES}) == len(CASES) >= 100
    assert (len(strata), min(strata.values())) == (8, 8)


@pytest.mark.parametrize("language", ["English", "Korean"])
async def test_every_tool_and_main_argument_has_a_case(language):
    calls = [call for case in CASES if case.language == language for call in case.calls]
    first = [call for case in CASES if case.language == language for call in case.first]
    assert BUILTIN.keys() - {call.tool for call in (*first, *calls)} == set()
    for tools, arguments in ARGUMENTS.items():
        given = {name for call in calls if call.tool in tools.split() for name in call.arguments}
        assert set(arguments.split()) <= given, tools


async def test_a_sample_keeps_each_share_and_never_varies():
    chosen = [case for source in sample(SOURCES, 24) for case in source.cases]
    shares = Counter((case.kind, case.language) for case in CASES)
    for stratum, count in Counter((case.kind, case.language) for case in chosen).items():
        assert abs(count - 24 * shares.pop(stratum) / len(CASES)) < 1
    assert (len(chosen), shares) == (24, {})
    assert sample(SOURCES, 24) == sample(SOURCES, 24)
    assert sample(SOURCES, 10_000) == sample(SOURCES, None) == SOURCES


async def test_no_case_is_an_example_in_a_prompt():
    schemas = json.dumps([tool.schema for tool in BUILTIN.values()], ensure_ascii=False)
    examples = [each.text for tool in BUILTIN.values() for each in tool.worked_examples]
    prompts = f"{INSTRUCTIONS} {examples} {small_talk.EXAMPLES} {schemas}".casefold()
    assert [case.id for case in CASES if case.ask.casefold() in prompts] == []


async def test_each_cases_own_calls_score_full_marks(questions):
    assert [each.case.id for each in questions if not marks(each).full] == []


async def test_they_do_so_through_the_agent_too(questions):
    for question in questions[::23]:
        result = await attempt(playing(*right_steps(question)), question)
        assert result.passed, explained(result)


@pytest.mark.parametrize(("case", "tool", "arguments", "passes"), PLAYS)
async def test_another_wording_passes_and_another_effect_does_not(
    questions, case, tool, arguments, passes
):
    (question,) = (each for each in questions if each.case.id == case)
    result = await attempt(playing([(tool, arguments)], right_steps(question)[-1]), question)
    assert result.passed is passes, explained(result)


async def test_what_an_answer_must_say_is_in_what_its_calls_return(questions):
    for question in (each for each in questions if each.calls and each.case.says):
        returned = str([each.outcome.result for each in question.calls])
        assert mark(question, [], [], returned).answer, question.case.id
        assert not mark(question, [], [], "I don't know.").answer


async def test_a_missing_or_a_stray_call_loses_the_case(questions):
    for question in questions:
        right = [each.outcome for each in question.calls]
        assert not marks(question, [*right, STRAY]).full, question.case.id
        assert not right or marks(question, right[1:]).tools is False, question.case.id


async def test_any_one_wrong_argument_loses_the_case(questions):
    for question in (each for each in questions if each.calls):
        (first, *others), wanted = (each.outcome for each in question.calls), question.calls[0]
        for name in (name for name, value in wanted.arguments.items() if value != {"has": []}):
            changed = {"arguments": first.arguments | {name: "zzz"}, "result": {"other": 1}}
            scored = marks(question, [replace(first, **changed), *others])
            assert scored.calls_right == scored.calls_made - 1, (question.case.id, name)


async def test_every_write_shows_in_the_final_state(questions):
    for question in questions:
        writes = any(BUILTIN[each.outcome.tool].effect.value != "read" for each in question.calls)
        assert marks(question, changes=[]).state is not writes, question.case.id
        assert not marks(replace(question, changes=[]), changes=[{"note": "x"}]).state
