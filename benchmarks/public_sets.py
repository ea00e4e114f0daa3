"""What the scripts for public sets share: where the data is, and `nodbot eval`'s own options."""

import argparse
import asyncio
import json
import sys
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

from integrations.failures import BadInput, Failure
from integrations.json_data import Json
from integrations.llm.entry import CALLING_MODES

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def records(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def parser_for(description: str | None, folder: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=DATA / folder, metavar="FOLDER")
    parser.add_argument("--model", action="append", metavar="NAME")
    parser.add_argument("--calling", action="append", choices=CALLING_MODES)
    parser.add_argument("--sample", type=int, metavar="N")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--verbose", action="store_true")
    return parser


def run(
    parser: argparse.ArgumentParser, main: Callable[[argparse.Namespace], Coroutine[Any, Any, int]]
) -> None:
    options = parser.parse_args()
    if not options.data.is_dir():
        parser.error(f"the data isn't at {options.data}; name its folder with --data")
    try:
        sys.exit(asyncio.run(main(options)))
    except Failure as failure:
        parser.exit(2 if isinstance(failure, BadInput) else 1, f"{failure}\n")
