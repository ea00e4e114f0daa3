"""Discord's REST API, with its faults sorted into those that pass and those that don't."""

from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp
import discord

from bot.chat.platform import Unavailable, Undeliverable

THREAD_EXISTS = 160004
UNKNOWN_MEMBER = 10007
THREAD_ARCHIVED = 50083
OPENING_DMS_TOO_FAST = 40003
_BAD_INTERACTION_TOKEN = 50027
_DMS_REST_SECONDS = 60  # Discord names no time


@contextmanager
def translated_errors() -> Iterator[None]:
    try:
        yield
    except discord.RateLimited as error:
        raise Unavailable("rate limited", error.retry_after) from error
    except discord.HTTPException as error:
        reason = f"HTTP {error.status}, code {error.code}"
        if error.code == OPENING_DMS_TOO_FAST:  # it comes as 400 or 403, like closed ones
            raise Unavailable(reason, _DMS_REST_SECONDS) from error
        # A revoked bot token counts as passing: the row waits for the operator to mend it.
        revoked = error.status == 401 and error.code != _BAD_INTERACTION_TOKEN
        passing = revoked or error.status == 429 or error.status >= 500
        raise (Unavailable if passing else Undeliverable)(reason) from error
    except (aiohttp.ClientError, OSError) as error:
        raise Unavailable(type(error).__name__) from error


def code_of(fault: Unavailable | Undeliverable) -> int | None:
    return getattr(fault.__cause__, "code", None)
