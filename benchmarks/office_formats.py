"""Times the reading of each office format at a usual size and at ten times that.

Usage: python -m benchmarks.office_formats
"""

import gc
import random
import time
from collections.abc import Callable
from contextlib import suppress

from integrations.documents.formats import kind_of
from integrations.documents.parsing import passages_of
from integrations.documents.sheets import sheets_of
from integrations.failures import BadInput
from tests.integrations.documents.office_files import PROSE, ROWS

LARGEST = 25_000_000
WORDS = ["계약", "위약금", "일정", "예산", "budget", "notice", "review", "quarter", "invoice"]


def seconds(read: Callable[..., object], name: str, content: bytes, largest: int) -> float:
    """The least CPU time of 15 readings."""
    times = []
    for _ in range(15):
        gc.collect()
        began = time.process_time()
        with suppress(*[BadInput] * (largest < LARGEST)):
            read(name, content, kind_of(name, content, largest), largest)
            assert largest == LARGEST, f"{name} wasn't refused"
        times.append(time.process_time() - began)
    return min(times)


def main() -> None:
    rng = random.Random(1)  # noqa: S311
    prose = [" ".join(rng.choices(WORDS, k=30)) for _ in range(2000)]
    rows = [("team", "item", "count", "amount")]
    rows += [
        (*rng.choices(WORDS, k=2), rng.randint(1, 9), rng.randint(1, 10**6)) for _ in range(10_000)
    ]
    print("| File | Usual, ms | Ten times, ms | Ratio | Refused past the limit, ms |")
    print("|---|--:|--:|--:|--:|")
    for makers, items, read in (PROSE, prose, passages_of), (ROWS, rows, sheets_of):
        for name, make in makers.items():
            small, large = make(items[: len(items) // 10]), make(items)
            usual, tenfold = (seconds(read, name, each, LARGEST) for each in (small, large))
            refused = seconds(read, name, large, 10_000)
            figures = usual * 1000, tenfold * 1000, tenfold / usual, refused * 1000
            print("| `{}` | {:.0f} | {:.0f} | {:.1f} | {:.1f} |".format(name, *figures))


if __name__ == "__main__":
    main()
