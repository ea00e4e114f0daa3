"""Phrases as people type them, each with what must come of it. They are model-labelled.

A row of `phrases/*.txt` is `phrase => outcome`. An outcome is a reading, several joined by OR,
or `?` and some words of the question. A reading is its firings, then `|` and the text that is
left. The year is left out where it is 2027, and the zone where it is New York.
"""

from datetime import datetime
from itertools import islice
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from integrations.failures import BadInput
from tools.when.phrases import Ambiguous, read_request

NOW = datetime(2027, 2, 10, 10, 30, tzinfo=ZoneInfo("America/New_York"))  # a Wednesday
TABLES = sorted((Path(__file__).parent / "phrases").glob("*.txt"))


def rows(table):
    return [line.split(" => ") for line in table.read_text(encoding="utf-8").splitlines()]


def written(firing):
    short = f"{firing:%Y-%m-%d %H:%M:%S}".removeprefix("2027-").removesuffix(":00")
    short += " again" if firing.fold else ""
    return short if firing.tzinfo == NOW.tzinfo else f"{short} {firing.tzinfo}"


def summary(reading):
    firings = reading.schedule.firings(NOW)
    if reading.schedule.end:
        first, *rest = firings
        times = f"{len(rest) + 1} from {written(first)} to {written([first, *rest][-1])}"
    else:
        times = ", ".join(map(written, islice(firings, 3)))
    return f"{times} | {reading.text}" if reading.text else times


def outcome(phrase):
    try:
        return summary(read_request(phrase, NOW))
    except Ambiguous as question:
        return " OR ".join(map(summary, question.readings))
    except BadInput as question:
        return f"? {question}"


def agrees(found, expected):
    if expected.startswith("? "):
        return found.startswith("? ") and expected.removeprefix("? ") in found
    return found == expected


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table.stem)
def test_each_phrase_has_its_outcome(table):
    found = [(phrase, outcome(phrase), expected) for phrase, expected in rows(table)]
    assert [row for row in found if not agrees(*row[1:])] == []


@pytest.mark.parametrize("name", ["english_once", "english_repeating"])
def test_capitals_change_no_time(name):
    for phrase, expected in rows(TABLES[0].with_stem(name)):
        if " EAT " not in phrase:  # only its capitals make it a zone
            assert outcome(phrase.upper()).lower() == expected.lower(), phrase


def test_a_time_is_found_at_either_end_of_a_long_text():
    text = "read these notes " * 2000
    assert outcome(f"tomorrow at 3pm {text}") == f"02-11 15:00 | {text.strip()}"
    assert outcome(f"{text}tomorrow at 3pm") == f"02-11 15:00 | {text.strip()}"
