"""Slack's Web API, with its errors sorted into transient and permanent ones."""

import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError, SlackRequestError
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bot.chat.platform import Unavailable, Undeliverable

SECONDS = 20
# A revoked token counts as transient: the row waits for the operator to mend it.
BAD_TOKEN = frozenset(
    {"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"}
    | {"not_allowed_token_type"}
)
_TRANSIENT = BAD_TOKEN | {
    "ratelimited",
    "rate_limited",
    "internal_error",
    "fatal_error",
    "service_unavailable",
    "request_timeout",
    "team_added_to_org",
    "org_login_required",
    "external_channel_migrating",
}


class TooLong(Undeliverable):
    """A list went on past the most pages that are read."""

    def __init__(self) -> None:
        super().__init__("the list is too long")


@contextmanager
def translated_errors() -> Iterator[None]:
    """Raise Slack's errors as `Unavailable` if transient, and else as `Undeliverable`."""
    try:
        yield
    except SlackApiError as error:
        response = error.response
        status = getattr(response, "status_code", 500)
        data = getattr(response, "data", None)
        code = data.get("error") if isinstance(data, dict) else None
        if code and code not in _TRANSIENT and status < 429:
            raise Undeliverable(code) from error
        wait = header(response, "retry-after")
        raise Unavailable(
            code or f"HTTP {status}", int(wait) if wait.isdigit() else None
        ) from error
    except (aiohttp.ClientError, TimeoutError, SlackRequestError) as error:
        raise Unavailable(type(error).__name__) from error


def details_of(refusal: Undeliverable) -> str:
    """Slack's pointers to the elements that it refused."""
    data = getattr(getattr(refusal.__cause__, "response", None), "data", None) or {}
    messages = (data.get("response_metadata") or {}).get("messages") or ()
    return " ".join(re.findall(r"json-pointer:[\w/]+", " ".join(messages))) or "it names no element"


def header(response: AsyncSlackResponse, name: str) -> str:
    return next((str(value) for key, value in response.headers.items() if key.lower() == name), "")


async def listed(
    method: Callable[..., Awaitable[AsyncSlackResponse]], key: str, max_pages: int, **query: Any
) -> AsyncIterator[Any]:
    """The items under `key`, page after page. It raises rather than stop short."""
    for _ in range(max_pages):
        page = await method(**query)
        for item in page[key]:
            yield item
        query["cursor"] = next_cursor(page)
        if not query["cursor"]:
            return
    raise TooLong


def next_cursor(page: AsyncSlackResponse) -> str | None:
    return (page["response_metadata"] or {}).get("next_cursor") or None
