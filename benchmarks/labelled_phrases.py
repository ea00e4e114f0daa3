"""Scores the time grammar on a table of labelled reminder phrases.

Usage: python benchmarks/labelled_phrases.py FILE.tsv [--verbose]

After a header, a row has a phrase, the local time, the zone, and the accepted first firings.
Among those, "ask" accepts a question. A needless question is counted apart, as "offered as a
choice", where one of its buttons is an accepted firing.
"""

import argparse
from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Literal
from zoneinfo import ZoneInfo

from integrations.failures import BadInput
from tools.when.grammar import has_korean
from tools.when.phrases import Ambiguous, read_request
from tools.when.schedule import Reading

Verdict = Literal["right", "silently wrong", "needless question", "offered as a choice"]


def rows(table: Path) -> list[list[str]]:
    return [line.split("\t") for line in table.read_text(encoding="utf-8").splitlines()[1:] if line]


def judge(phrase: str, local: str, zone: str, accepted: str) -> tuple[Verdict, str]:
    """The verdict, and the firing or the question that it rests on."""
    now = datetime.fromisoformat(local).replace(tzinfo=ZoneInfo(zone))

    def first(reading: Reading) -> str:
        return f"{next(reading.schedule.firings(now)).astimezone(now.tzinfo):%Y-%m-%dT%H:%M}"

    try:
        found = first(read_request(phrase, now))
    except BadInput as question:
        offered = map(first, question.readings) if isinstance(question, Ambiguous) else ()
        if "ask" in accepted.split():
            return "right", str(question)
        is_offered = any(each in accepted.split() for each in offered)
        return "offered as a choice" if is_offered else "needless question", str(question)
    return "right" if found in accepted.split() else "silently wrong", found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("table", type=Path)
    parser.add_argument("--verbose", action="store_true", help="list the rows that aren't right")
    options = parser.parse_args()
    judged = [(*judge(*row[:4]), row) for row in rows(options.table)]
    for language, is_korean in (("en", False), ("ko", True)):
        counts = Counter(verdict for verdict, _, row in judged if has_korean(row[0]) == is_korean)
        print(f"{language}: {counts.total()} phrases,", dict(counts))
    for verdict, found, row in sorted(judged) if options.verbose else ():
        if verdict != "right":
            print(f"  {verdict}: {' | '.join(row)} -> {' '.join(found.split())[:70]}")


if __name__ == "__main__":
    main()
