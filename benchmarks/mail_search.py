"""Searches a large built-in mailbox, beside a small one and beside reading every mail.

Usage: python benchmarks/mail_search.py [MAILS]
"""

import argparse
import asyncio
import random
import statistics
import tempfile
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from pathlib import Path

from sqlalchemy import select

from integrations.mail.builtin import BuiltinMailbox
from integrations.mail.importing import import_mail
from integrations.mail.mailbox import Query
from integrations.mail.reading import parse_mail
from integrations.mail.tables import sources
from integrations.store.database import Store
from integrations.store.opening import open_store

SMALL = 500
START = datetime(2020, 1, 1, tzinfo=UTC)
COMMON = "meeting budget please review schedule thanks 회의 일정을 검토 부탁드립니다".split()  # noqa: SIM905
SEARCHES = {
    "the latest in the inbox": Query(folder="inbox"),
    "one day": Query(since=START + timedelta(days=9), before=START + timedelta(days=10)),
    "a rare word": Query(words=["zeppelin"]),
    "a rare Korean word": Query(words=["비행선"]),
    "a word in most mail": Query(words=["budget"]),
    "a frequent sender": Query(sender=["person7@"]),
    "a rare sender": Query(sender=["aviator"]),
}


def mbox(count: int) -> bytes:
    """Generated mail, an hour apart. Only the oldest has the rare words and the rare sender."""
    rng, mails = random.Random(1), []  # noqa: S311
    for number in range(count):
        date = START + timedelta(hours=number)
        words = rng.choices(COMMON, k=20) + [f"w{rng.randrange(20_000)}" for _ in range(60)]
        sender = f"person{number % 20}" if number else "aviator"
        mails.append(
            f"From - {date.ctime()}\nFrom: {sender}@example.com\nTo: ana@example.com\n"
            f"Date: {format_datetime(date)}\nSubject: Note {number}\n"
            f"Content-Type: text/plain; charset=utf-8\n\n"
            f"{' '.join(words) if number else 'A zeppelin. 비행선을 봤습니다.'}\n\n"
        )
    return "".join(mails).encode()


async def median_seconds(query: Query, *stores: Store) -> list[float]:
    """The stores take turns, so that a busy machine slows them alike."""
    times: dict[Store, list[float]] = {store: [] for store in stores}
    for store in stores * 21:
        started = time.perf_counter()
        assert (await BuiltinMailbox(store, "ana", None).search(query)).messages
        times[store].append(time.perf_counter() - started)
    return [statistics.median(each) for each in times.values()]


async def seconds_to_read_all(store: Store) -> float:
    started = time.perf_counter()
    rows = await store.rows(select(sources.c.source))
    assert sum("zeppelin" in parse_mail(row.source).body for row in rows) == 1
    return time.perf_counter() - started


async def compare(small: Store, large: Store, count: int) -> None:
    for store, size in ((small, SMALL), (large, count)):
        assert await import_mail(store, "ana", mbox(size), START) == size
    scan = await seconds_to_read_all(large)
    print(f"{count:,} mails. Reading them all takes {scan:.1f} s.")
    print(f"{'search':<26}{'ms':>8}{f'× {SMALL} mails':>14}{'× faster than reading all':>28}")
    for name, query in SEARCHES.items():
        few, many = await median_seconds(query, small, large)
        print(f"{name:<26}{many * 1000:>8.1f}{many / few:>14.1f}{scan / many:>28,.0f}")


async def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        async with open_store(Path(folder, "a")) as small, open_store(Path(folder, "b")) as large:
            await compare(small, large, count)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mails", nargs="?", type=int, default=50_000)
    asyncio.run(main(parser.parse_args().mails))
