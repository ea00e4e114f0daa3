"""Does something to many mails, where a service takes a request for each."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

from integrations.failures import Failure, Unconfirmed
from integrations.mail.mailbox import NoSuchMail

Result = TypeVar("Result")

_AT_ONCE = 4
_MAX_FAILURES = 4


async def for_each(
    ids: Iterable[str], work: Callable[[str], Awaitable[Result]]
) -> dict[str, Result | None]:
    """The results by id, with None for a mail that is gone.

    One that fails is left out, and so is the rest once a few have. If none worked, or an outcome
    is unknown, that is raised.
    """
    waiting, results, failures = iter(ids), dict[str, Result | None](), list[Failure]()

    async def worker() -> None:
        for each in waiting:
            try:
                results[each] = await work(each)
            except NoSuchMail:
                results[each] = None
            except Failure as failure:
                failures.append(failure)
            if len(failures) >= _MAX_FAILURES:
                return

    await asyncio.gather(*(worker() for _ in range(_AT_ONCE)))
    for failure in failures:
        if isinstance(failure, Unconfirmed) or not results:
            raise failure
    return results
