"""The files that people attach in Slack."""

import asyncio
import logging
from urllib.parse import urljoin, urlsplit

from aiohttp import ClientResponse, ClientTimeout
from slack_sdk.web.async_client import AsyncWebClient

from bot.chat.events import Attachment
from bot.chat.platform import Unavailable, Undeliverable
from bot.platforms.slack.api import translated_errors
from integrations.json_data import Json

log = logging.getLogger(__name__)

_DESCRIBE_SECONDS = 2  # of the three before the acknowledgement is due
_DOWNLOAD = ClientTimeout(total=60)
_MAX_HOPS = 3
RETRY_SECONDS = (1.0, 2.0)


async def described(client: AsyncWebClient, file: Json) -> Json:
    """A file's details. In a Slack Connect channel, an event gives only its id."""
    if file.get("file_access") != "check_file_info":
        return file
    try:
        with translated_errors():
            async with asyncio.timeout(_DESCRIBE_SECONDS):
                return dict((await client.files_info(file=file["id"]))["file"])
    except (Unavailable, Undeliverable) as error:
        log.warning("Slack didn't describe an attached file (%s).", error)
        return file  # the message still counts, and its sender is told about the file


async def download(client: AsyncWebClient, file: Attachment) -> bytes:
    """Download a file, with retries: until it is ready, Slack serves its sign-in page."""
    if not _is_slacks(file.url, client.base_url):
        raise Undeliverable("it isn't kept in Slack, or Slack didn't say where")
    for pause in (0, *RETRY_SECONDS):
        await asyncio.sleep(pause)
        if (content := await _fetch(client, file)) is not None:
            return content
    raise Undeliverable("it is gone, or the Slack app lacks files:read")


async def _fetch(client: AsyncWebClient, file: Attachment) -> bytes | None:
    """Try once. Redirects keep the token, which Enterprise Grid needs and aiohttp drops."""
    url = file.url
    assert client.session
    bearer = {"Authorization": f"Bearer {client.token}"}
    for _ in range(_MAX_HOPS):
        with translated_errors():
            async with client.session.get(
                url, headers=bearer, allow_redirects=False, timeout=_DOWNLOAD
            ) as answer:
                if answer.status == 429 or answer.status >= 500:
                    raise Unavailable(f"HTTP {answer.status}")
                content = await _up_to(file.size, answer)
        if answer.status == 200 and len(content) == file.size:  # or it is the sign-in page
            return content
        onward = answer.headers.get("Location")
        if not (onward and _is_slacks(url := urljoin(url, onward), client.base_url)):
            break
    return None


async def _up_to(size: int, answer: ClientResponse) -> bytes:
    """Read `size` bytes, and one chunk more if there is more."""
    content = bytearray()
    while len(content) <= size and (chunk := await answer.content.readany()):
        content += chunk
    return bytes(content)


def _is_slacks(url: str, api_url: str) -> bool:
    """Whether Slack hosts it. A file may link to another site, which mustn't see the token."""
    asked, api = urlsplit(url), urlsplit(api_url)
    hosts = [
        f"{name}.{site}" for name in ("files", "files-origin") for site in (api.netloc, "slack.com")
    ]
    return asked[:2] == api[:2] or (asked.scheme == "https" and asked.netloc in hosts)
