"""Scores the time grammar on a table of labelled reminder phrases.

Usage: python benchmarks/labelled_phrases.py FILE.tsv [--verbose]

After a header, a row has a phrase, the local time, the zone, and the accepted first firings.
Among those, "ask" accepts a question.
"""

import argparse
from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Literal
from zoneinfo import ZoneInfo

from integrations.failures import BadInput
from tools.when.phrases import read_request

Verdict = Literal["right", "silently wrong", "needless question"]


def rows(table: Path) -> list[list[str]]:
    return [line.split("\t") for line in table.read_text(encoding="utf-8").splitlines()[1:] if line]


def judge(phrase: str, local: str, zone: str, accepted: str) -> tuple[Verdict, str]:
    """The verdict, and the firing or the question that it rests on."""
    now = datetime.fromisoformat(local).replace(tzinfo=ZoneInfo(zone))
    try:
        first = next(read_request(phrase, now).schedule.firings(now))
    except BadInput as question:
        return "right" if "ask" in accepted.split() else "needless question", str(question)
    found = f"{first.astimezone(now.tzinfo):%Y-%m-%dT%H:%M}"
    return "right" if found in accepted.split() else "silently wrong", found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("table", type=Path)
    parser.add_argument("--verbose", action="store_true", help="list the rows that aren't right")
    options = parser.parse_args()
    judged = [(*judge(*row[:4]), row) for row in rows(options.table)]
    print(f"{len(judged)} phrases:", dict(Counter(verdict for verdict, _, _ in judged)))
    for verdict, found, row in sorted(judged) if options.verbose else ():
        if verdict != "right":
            print(f"  {verdict}: {' | '.join(row)} -> {' '.join(found.split())[:70]}")


if __name__ == "__main__":
    main()
