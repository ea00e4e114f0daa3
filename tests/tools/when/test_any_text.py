"""Whatever is typed gives a reading or a question. A pattern that backtracks would hang these."""

import random
import re
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from integrations.failures import BadInput
from tests.tools.when.test_phrases import NOW, TABLES, rows
from tools.when.phrases import read_moment, read_request

LONGEST = 40_000
PHRASES = [phrase for table in TABLES for phrase, _ in rows(table)]
WORDS = [*sorted({word for phrase in PHRASES for word in phrase.split()}), "{text}", "\0", "½", "İ"]
NUMBERS = ["0", "1", "12", "24", "29", "31", "60", "2200", "999999999"]
CLOCKS = [
    NOW,
    datetime(2027, 10, 3, 1, 50, tzinfo=ZoneInfo("Australia/Lord_Howe")),
    datetime(2200, 12, 31, 23, 30, tzinfo=ZoneInfo("Asia/Kathmandu")),
]


def check(text, now=NOW):
    with suppress(BadInput):
        schedule = read_request(text, now).schedule
        assert schedule.after(now), text
        assert schedule.describe()
    with suppress(BadInput):
        read_moment(text, now)


@pytest.mark.parametrize("length", [0, 1, 5, 40, 801, LONGEST])
def test_any_characters(length):
    chance = random.Random(length)
    for highest in (0x7F, 0x3FFF, 0xFFFF, 0x10FFFF):
        text = "".join(chr(chance.randint(0, highest)) for _ in range(length))
        check(text)
        check(f"{chance.choice(PHRASES)} {text}"[:LONGEST])


def test_every_rule_can_be_put_into_words():
    for table in TABLES:
        for phrase, _ in rows(table) if "repeating" in table.stem else ():
            words = read_request(phrase, NOW).schedule.describe()
            assert words.en
            assert words.ko


def test_phrases_shuffled_joined_and_renumbered():
    chance = random.Random(1)
    for _ in range(150):
        now = chance.choice(CLOCKS)
        check(" ".join(chance.choices(WORDS, k=chance.randint(1, 7))), now)
        check(" ".join(chance.sample(PHRASES, 2)), now)
        check(re.sub(r"\d+", lambda _: chance.choice(NUMBERS), chance.choice(PHRASES)), now)


@pytest.mark.parametrize(
    "item", ["1", "1,", "at 5, ", "1st and ", "mon ", "1h ", "* ", "월", "1일 ", "십", "첫째 ", '"']
)
def test_an_endless_list(item):
    check((item * LONGEST)[: LONGEST - 1] + "z")
