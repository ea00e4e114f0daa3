"""Runs parsers in child processes, where they can be stopped and can't hold up the event loop."""

import logging
from collections.abc import Callable
from typing import TypeVar

from integrations.child.pool import Died, Pool
from integrations.failures import BadInput
from integrations.wording import Text

Result = TypeVar("Result")
log = logging.getLogger(__name__)

MAX_SECONDS = 60
MAX_MEMORY = 2 << 30
_MAX_SMALL_BYTES = 300_000

_TOO_HARD = Text(
    "“{name}” takes more than {seconds:g} seconds or {gigabytes} GB of memory to read. "
    "Split it into smaller files.",
    "“{name}” 파일을 읽는 데 {seconds:g}초 또는 메모리 {gigabytes}GB가 넘게 필요합니다. "
    "더 작은 파일로 나누어 주세요.",
)
DAMAGED = Text(
    "“{name}” is damaged or incomplete. Open it, save a new copy and share that.",
    "“{name}” 파일이 손상되었거나 불완전합니다. 파일을 열어 새로 저장한 뒤 다시 공유해 주세요.",
)

# Small files have children of their own, and never wait for large ones.
_for_small, _for_large = Pool(2, MAX_MEMORY), Pool(2, MAX_MEMORY)


async def in_child(
    parse: Callable[..., Result], name: str, content: bytes, *more: object
) -> Result:
    """Call `parse(name, content, *more)`. Whatever goes wrong with the file is a `BadInput`."""
    pool = _for_small if len(content) <= _MAX_SMALL_BYTES else _for_large
    try:
        return await pool.run(MAX_SECONDS, parse, name, content, *more)
    except (TimeoutError, Died):
        too_hard = _TOO_HARD.format(name=name, seconds=MAX_SECONDS, gigabytes=MAX_MEMORY >> 30)
        raise BadInput(too_hard) from None
    except ChildProcessError as error:  # a damaged file can make a parser raise anything
        log.info("A parser gave up on a file with %s", error)
        raise BadInput(DAMAGED.format(name=name)) from None
