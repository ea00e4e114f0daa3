"""The arguments that code takes from a request, with no model."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.agent.guided.phrasing import Phrasing
from bot.agent.guided.reading import Reading
from bot.agent.guided.shortlist import Ranker
from bot.agent.guided.words import language_of
from tools.builtin import BUILTIN

PHRASINGS = {name: Phrasing(each) for name, each in BUILTIN.items() if each.examples}
KIM = "@Kim Minsu <kim@example.com> (slack:U7)"


@pytest.mark.parametrize(
    ("tool", "said", "arguments"),
    [
        (
            "send_email",
            "mail a@x.org, cc b@x.org, that c@x.org left at 3pm",
            {"to": ["a@x.org"], "cc": ["b@x.org"], "body": "c@x.org left at 3pm"},
        ),
        (
            "send_email",
            f"tell {KIM} that I will be there",
            {"to": ["slack:U7"], "body": "I will be there"},
        ),
        ("set_reminder", "remind me at 5pm to mail a@x.org please", {"text": "mail a@x.org"}),
        ("set_reminder", f"remind {KIM} at 5pm to leave", {"to": "slack:U7", "text": "leave"}),
        ("set_reminder", "5시에 보고서 내라고 알려줘", {"text": "보고서 내기"}),
        (
            "get_exchange_rate",
            "how many yen is 1,200 euros",
            {"from_currency": "EUR", "to_currency": "JPY", "amount": "1200"},
        ),
        (
            "get_exchange_rate",
            "3만 엔 환율",
            {"from_currency": "JPY", "to_currency": "KRW", "amount": "30000"},
        ),
        ("calculate", "it was $90 and there are six of us", {"expression": "90 / 6"}),
        ("calculate", "a 20% tip on 85", {"expression": "85 * 20%"}),
        ("answer_invitation", "회식 초대 거절해줘", {"answer": "declined"}),
    ],
)
def test_arguments(tool, said, arguments):
    assert Reading(PHRASINGS[tool], said).arguments == arguments


@pytest.mark.parametrize("language", ["en", "ko"])
def test_each_example_shortlists_its_own_tool(language):
    ranker = Ranker(PHRASINGS, language)
    for name in PHRASINGS:
        texts = [e.text for e in BUILTIN[name].worked_examples if language_of(e.text) == language]
        assert texts, name
        assert [t for t in texts if name not in list(ranker.rank(t))[:2]] == []


WORDS = [
    "to",
    "that",
    "with",
    "cc",
    ":",
    ",",
    "님",
    "에게",
    "라고",
    "다고",
    "and",
    "at",
    "3pm",
    "2",
    "hours",
    "a@x.org",
    "'",
    '"',
    "장소는",
    "Ana",
    "메일에",
    "$",
    "5%",
]


@given(st.lists(st.sampled_from(WORDS), max_size=9), st.sampled_from([" ", ""]))
def test_any_request_can_be_read(words, space):
    for phrasing in PHRASINGS.values():
        reading = Reading(phrasing, space.join(words))
        assert "\0" not in "".join(map(str, reading.arguments.values()))
        assert not reading.is_complete or words or not phrasing.texts or not phrasing.required
