"""Compares search over 1,000 and 10,000 documents, and times refusals and pauses in the loop.

Usage: python -m benchmarks.document_search
"""

import asyncio
import random
import statistics
import tempfile
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from itertools import accumulate
from pathlib import Path

from integrations.documents.library import TEAM, Library, StoredFile
from integrations.documents.sheets import read_sheets
from integrations.failures import BadInput
from integrations.store.opening import open_store
from tests.integrations.documents.files import archive, packed_pdf, pdf

SIZES = (1_000, 10_000)
MAX_GROWTH = 3
LARGEST = 25_000_000
NOW = datetime(2027, 1, 1, tzinfo=UTC)
SHARES = {  # of the documents that hold each word
    "report": 1.0,
    "보고서를": 1.0,
    "budget": 0.5,
    "계약서의": 0.3,
    "travel": 0.1,
    "회의는": 0.1,
    "penalty": 0.02,
    "위약금은": 0.01,
    "zeppelin": 0.001,
}
QUESTIONS = {
    "in every document": "report",
    "in every document, Korean": "보고서",
    "in half": "budget",
    "in a tenth, two syllables": "회의",
    "in 2%": "penalty",
    "in 0.1%": "zeppelin",
    "in none": "aardvark",
    "common and rare, Korean": "계약서에서 위약금 찾아줘",
    "a question of four common words": "What is the penalty in the travel budget report?",
    "two common words that never meet": "odd even",
}

chance = random.Random(6)  # noqa: S311
VOCABULARY = [
    "".join(chance.choices(letters, k=chance.randint(*length)))
    for _ in range(10_000)
    for letters, length in (
        ("bcdfghklmnprstaeiou", (4, 9)),
        ("가나다라마바사아자차카타파하고노도로모소", (2, 4)),
    )
]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(VOCABULARY) + 1)))


def document(number: int) -> bytes:
    """About 300 words, which make two passages."""
    words = chance.choices(VOCABULARY, cum_weights=ZIPF, k=300)
    words += [word for word, share in SHARES.items() if chance.random() < share]
    words.append("odd" if number % 2 else "even")
    chance.shuffle(words)
    return " ".join(words).encode()


async def seconds(work: Callable[[], Awaitable[object]]) -> float:
    started = time.perf_counter()
    with suppress(BadInput):
        await work()
    return time.perf_counter() - started


async def fill(library: Library, size: int) -> None:
    for start in range(0, size, 4):
        numbers = range(start, start + 4)
        await asyncio.gather(*(library.add(f"{n}.txt", document(n), NOW) for n in numbers))


async def compare_searches(libraries: list[Library]) -> bool:
    for library, size in zip(libraries, SIZES, strict=True):
        print(f"Added {size:,} documents in {await seconds(partial(fill, library, size)):.1f} s")
    print(f"\n{'Median of 41 searches, ms':36}{SIZES[0]:8,}{SIZES[1]:8,}   ratio")
    ratios = []
    for label, question in QUESTIONS.items():
        # Taking turns spreads the machine's other work over both.
        searches = [partial(library.search, question, 6) for library in libraries]
        rounds = [[await seconds(search) for search in searches] for _ in range(41)]
        small, large = (statistics.median(each) * 1000 for each in zip(*rounds, strict=True))
        ratios.append(large / small)
        verdict = "" if ratios[-1] <= MAX_GROWTH else "  MISSED"
        print(f"{label:36}{small:8.1f}{large:8.1f}{ratios[-1]:8.2f}{verdict}")
    return max(ratios) <= MAX_GROWTH


async def time_refusals(library: Library) -> None:
    print(f"\n{'Refused':36}{'s':>8}")
    files = {
        "26 MB.txt": bytes(26_000_000),
        "200 MB unpacked.docx": archive({"word/document.xml": bytes(200_000_000)}),
        "200 MB unpacked.pdf": packed_pdf(bytes(200_000_000)),
        "200 pages of 1 MB unpacked.pdf": packed_pdf(bytes(1_000_000), pages=200),
    }
    for name, content in files.items():
        taken = await seconds(partial(library.add, name, content, NOW))
        print(f"{name:36}{taken:8.2f}{'' if taken < 1 else '  MISSED'}")


async def time_pauses(library: Library) -> None:
    print(f"\n{'Large files':36}{'s':>8}  longest pause, ms: of the loop, of a small file's adding")
    text = b"\n".join(document(n) for n in range(12_000))[:24_000_000].rpartition(b" ")[0]
    table = "id,name,amount\n" + "".join(f"{n},name {n},{n}.25\n" for n in range(300_000))
    pages = pdf(*["The parties shall act in good faith at all times.\n" * 50] * 500)
    works = {
        "24 MB of text": partial(library.add, "large.txt", text, NOW),
        "a PDF of 500 pages": partial(library.add, "large.pdf", pages, NOW),
        "300,000 rows as a sheet": partial(
            read_sheets, StoredFile("", "a.csv", table.encode()), LARGEST
        ),
    }

    async def longest(work: Callable[[], Awaitable[object]], until: asyncio.Task[float]) -> float:
        times = [0.0]
        while not until.done():
            times.append(await seconds(work))
        return max(times) * 1000

    for label, work in works.items():
        task = asyncio.create_task(seconds(work))
        loop, small = await asyncio.gather(
            longest(lambda: asyncio.sleep(0.001), task),
            longest(lambda: library.add("small.txt", document(0), NOW), task),
        )
        print(f"{label:36}{task.result():8.1f}{loop:8.0f}{small:8.0f}")


async def main(folder: Path) -> bool:
    async with open_store(folder / "small.db") as small, open_store(folder / "large.db") as large:
        libraries = [Library(store, [TEAM], LARGEST) for store in (small, large)]
        met = await compare_searches(libraries)
        await time_refusals(libraries[0])
        await time_pauses(libraries[0])
    return met


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        raise SystemExit(0 if asyncio.run(main(Path(scratch))) else 1)
