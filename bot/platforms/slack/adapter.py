"""Slack as a `Platform`."""

import asyncio
import logging
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Mapping
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from functools import partial
from typing import Any

from aiohttp import web
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse
from slack_sdk.webhook.async_client import AsyncWebhookClient

from bot.chat.events import Attachment, Message
from bot.chat.places import Place
from bot.chat.platform import (
    EventReceiver,
    Limits,
    Platform,
    Profile,
    ThreadMessage,
    Unavailable,
    Undeliverable,
    Users,
    is_called,
    left_out,
)
from bot.chat.views import Card, File, Home, Notice, Reply, View
from bot.platforms.cache import Cache
from bot.platforms.slack import blocks, files, manifest, payloads
from bot.platforms.slack.api import (
    BAD_TOKEN,
    SECONDS,
    TooLong,
    details_of,
    listed,
    translated_errors,
)
from bot.platforms.slack.catching_up import CatchingUp
from bot.platforms.slack.channels import SlackChannels
from bot.platforms.slack.listeners import bolt_app, hand_on
from bot.platforms.slack.members import Account, Members
from bot.platforms.slack.readers import Readers
from integrations.clock import Clock
from integrations.failures import Failure
from integrations.json_data import Json
from integrations.wording import Text

log = logging.getLogger(__name__)

_PING_SECONDS = 10.0
_TOKEN_CHECK_SECONDS = 30
MAX_PAGES = 1000
_MAX_THREAD_MESSAGES = 100
_NO_UNFURLING: Json = {"unfurl_links": False, "unfurl_media": False}
_EPHEMERAL = "fleeting"
_FILE = "file"
_BAD_BLOCKS = ("invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long")
_TOO_MANY = Text(
    "This workspace has too many people to search by name or address. Mention the person instead.",
    "워크스페이스에 사람이 너무 많아 이름이나 주소로 찾을 수 없습니다. 대신 멘션해 주세요.",
)


class Slack(Platform):
    """The adapter for Slack."""

    name = "slack"
    limits = Limits(
        text=blocks.MAX_TEXT - 200,  # links and rules grow a little when they are drawn
        card=8000,
        inputs=50,
        input_text=blocks.MAX_TEXT,
        edit_seconds=2,
        signal_seconds=100,
        edits_a_minute=30,  # of 50 for the workspace; cards need the rest
    )

    def __init__(
        self,
        client: AsyncWebClient,
        identity: AsyncSlackResponse,
        app_token: str,
        secret: str,
        clock: Clock,
    ) -> None:
        """With an app token it opens a socket. Without, it offers a route for signed requests."""
        self._client = client
        self._identity = identity
        self._app_token = app_token
        self._secret = secret
        self._app: AsyncApp | None = None
        self._socket: AsyncSocketModeHandler | None = None
        self._me = payloads.Identity(
            identity["team_id"], identity["user_id"], identity.get("url", "https://slack.com/")
        )
        self._members = Members(client, self._me.team, clock)
        self._readers = Readers(client, self._members, clock)
        self.channels = SlackChannels(client, self._me, self._members, self._readers)
        self._reacted: set[str] = set()
        self._clock = clock
        self._token_works = Cache(self._try_token, _TOKEN_CHECK_SECONDS, clock)
        self.routes = [] if app_token else [web.post(manifest.PATH, self._take_request)]

    @asynccontextmanager
    async def listening(self, intake: EventReceiver) -> AsyncIterator[None]:
        self._app = bolt_app(self._client, self._identity, self._secret)
        hand_on(self._app, self._me, intake, self._members, self._readers)
        catching_up = CatchingUp(self._client, self._me, intake, self._clock)
        reading = asyncio.create_task(catching_up.run(self._receiving))
        try:
            if self._app_token:
                await self._connect(self._app, catching_up.due)
            else:
                catching_up.due.set()
            yield
        finally:
            reading.cancel()
            await asyncio.wait([reading])
            if self._socket:
                await self._socket.client.close()

    async def _connect(self, app: AsyncApp, greeted: asyncio.Event) -> None:
        async def warn(_: object) -> None:
            log.warning("The connection to Slack was lost or went silent; reconnecting.")

        async def on_frame(_: object, frame: Json, __: object) -> None:
            if frame.get("type") == "hello":
                greeted.set()

        self._socket = AsyncSocketModeHandler(app, self._app_token, ping_interval=_PING_SECONDS)
        self._socket.client.on_error_listeners.append(warn)
        self._socket.client.message_listeners.append(on_frame)
        await self._socket.client.connect()

    async def _take_request(self, request: web.Request) -> web.Response:
        assert self._app
        try:
            answer = await self._app.async_dispatch(await to_bolt_request(request))
        except ValueError:  # Bolt parses a body before it checks the signature
            return web.Response(status=400)
        return await to_aiohttp_response(answer)

    async def connected(self) -> bool:
        return await self._receiving() and await self._token_works.get(None)

    async def _receiving(self) -> bool:
        return self._socket is None or await self._socket.client.is_connected()

    async def _try_token(self, _: None) -> bool:
        """Whether the bot's token works. The socket has its own, and stays open regardless."""
        try:
            with translated_errors():
                async with asyncio.timeout(2):
                    await self._client.auth_test()
        except (Unavailable, Undeliverable) as error:
            if str(error) in BAD_TOKEN:
                log.error("Slack refuses SLACK_BOT_TOKEN (%s). Run `nodbot doctor`.", error)
                return False
        return True

    async def profile(self, person_id: str) -> Profile:
        try:
            with translated_errors():
                asked = self._client.users_info(user=blocks.user_id(person_id), include_locale=True)
                user = (await asked)["user"]
        except Undeliverable as error:
            if str(error) == "missing_scope":
                raise Failure("I can't read profiles: the Slack app lacks users:read.") from error
            return Profile(name=blocks.user_id(person_id), member=False)
        return payloads.profile(user, self._me.team)

    async def members_called(self, words: str) -> list[str]:
        return [who for who, each in (await self._people()).items() if is_called(each.names, words)]

    async def member_with_address(self, address: str) -> str | None:
        people = (await self._people()).items()
        return next((who for who, each in people if each.address == address.lower()), None)

    async def members_of(self, groups: Collection[str]) -> list[str]:
        lists = [await self._members.groups.get(each) for each in groups if each.startswith("S")]
        return [f"slack:{member}" for members in lists for member in members]

    async def channel_name(self, channel: str, person_id: str) -> str | None:
        with suppress(Undeliverable), translated_errors():
            about = (await self._client.conversations_info(channel=channel))["channel"]
            able = about.get("is_member") and not about.get("is_archived")
            if able and blocks.user_id(person_id) in await self._readers.members_of(channel):
                return str(about["name"])
        return None

    async def name_of_channel(self, channel: str) -> str | None:
        with suppress(Undeliverable), translated_errors():
            return str((await self._client.conversations_info(channel=channel))["channel"]["name"])
        return None

    async def has_outsiders(self, channel: str, users: Users | None) -> bool:
        served = None
        if users is not None:
            served = set(map(blocks.user_id, [*users.people, *await self.members_of(users.groups)]))
        return await self._readers.has_outsiders(channel, served)

    async def _people(self) -> Mapping[str, Account]:
        try:
            everyone = await self._members.everyone()
        except TooLong as error:
            raise Failure(_TOO_MANY) from error
        return {f"slack:{who}": each for who, each in everyone.items() if each.person}

    async def post(self, place: Place, view: View, tag: str) -> str:
        if isinstance(view, Reply | Notice | Card):
            return await _plainly_if_refused(partial(self._post, place), view, tag)
        with translated_errors():
            if isinstance(view, File):
                return await self._upload(place.persistent, view, tag)
            reader = blocks.user_id(place.reader or "")
            await self._client.views_publish(user_id=reader, view=blocks.home(view))
            return _EPHEMERAL

    async def _post(self, place: Place, message: Json) -> str:
        if place.token:
            thread = {"thread_ts": place.thread} if place.thread else {}
            again = {"replace_original": place.overwrites}
            return await self._respond(place.token, message | again | thread)
        # A person's id will do as a channel here, and Slack opens only fifty chats a minute.
        reader = blocks.user_id(place.reader or "")
        where: Json = {"channel": place.channel or reader, "thread_ts": place.thread}
        if place.ephemeral and reader:
            if payloads.asked_outside_a_thread(place):
                del where["thread_ts"]  # Slack shows none in a thread that has no replies
            await self._client.chat_postEphemeral(user=reader, **where, **message)
            return _EPHEMERAL
        posted = await self._client.chat_postMessage(**where, **message, **_NO_UNFURLING)
        return f"{posted['channel']}/{posted['ts']}"

    async def update(self, place: Place, reference: str, view: View, tag: str) -> None:
        async def edit(message: Json) -> str:
            channel, _, ts = reference.partition("/")
            await self._client.chat_update(channel=channel, ts=ts, **message)
            return reference

        if isinstance(view, File | Home):
            await self.post(place, view, tag)
        else:
            await _plainly_if_refused(edit, view, tag)

    async def delete(self, place: Place, reference: str) -> None:
        channel, _, item = reference.partition("/")
        with suppress(Undeliverable), translated_errors():
            if channel == _FILE:
                await self._client.files_delete(file=item)
            else:
                await self._client.chat_delete(channel=channel, ts=item)

    async def download(self, file: Attachment) -> bytes:
        return await files.download(self._client, file)

    async def signal(self, message: Message) -> None:
        """Show a status, which needs a thread and the assistant pane, or else a reaction."""
        if message.reference and message.place.channel and message.key not in self._reacted:
            if await self._set_status(message, "processing"):
                return
            self._reacted.add(message.key)
            with translated_errors():
                await self._client.reactions_add(name="eyes", **_reaction_on(message))

    async def end_signal(self, message: Message) -> None:
        if message.key in self._reacted:
            self._reacted.remove(message.key)
            with translated_errors():
                await self._client.reactions_remove(name="eyes", **_reaction_on(message))
        elif message.reference:
            await self._set_status(message, "active")

    async def _set_status(self, message: Message, status: str) -> bool:
        channel, thread = message.place.channel, message.place.thread
        with suppress(Undeliverable), translated_errors():
            if channel and thread:
                set_status = self._client.agents_sessions_setStatus
                await set_status(channel_id=channel, thread_ts=thread, status=status)
                return True
        return False

    async def find(
        self, place: Place, view: View, tag: str, since: datetime, others: Collection[str]
    ) -> str | None:
        if place.home:
            return None
        with translated_errors():
            channel = await self._channel(place)
            # The margin allows for a clock that differs from Slack's.
            oldest = f"{since.timestamp() - 3600:.6f}"
            async for said in self._messages(channel, place.thread, oldest=oldest):
                if tag in [block.get("block_id") for block in said.get("blocks", ())]:
                    return f"{channel}/{said['ts']}"
                for file in said.get("files", ()):
                    if file.get("title", "").endswith(tag[-8:]):
                        return f"{_FILE}/{file['id']}"
        return None

    async def earlier(self, message: Message) -> list[ThreadMessage]:
        channel, thread = message.place.channel, message.place.thread
        assert channel
        root: list[ThreadMessage] = []
        latest: deque[ThreadMessage] = deque(maxlen=_MAX_THREAD_MESSAGES + 1)
        try:
            with translated_errors():
                async for said in self._messages(channel, thread, latest=message.reference):
                    before = float(said["ts"]) < float(message.reference)
                    if before and not payloads.is_deleted(said):
                        earlier = payloads.earlier(said, self._me, channel)
                        (root if said["ts"] == thread else latest).append(earlier)
        except TooLong:  # the latest were never reached
            return [*root[:1], left_out(latest[-1])] if latest else root[:1]
        except Undeliverable:
            return []
        if len(latest) > _MAX_THREAD_MESSAGES:
            latest[0] = left_out(latest[0])
        return [*root[:1], *latest]

    def _messages(self, channel: str, thread: str | None, **span: Any) -> AsyncIterator[Json]:
        query = {"channel": channel, "limit": 200, **span} | ({"ts": thread} if thread else {})
        api = self._client
        method = api.conversations_replies if thread else api.conversations_history
        return listed(method, "messages", MAX_PAGES, **query)

    async def _channel(self, place: Place) -> str:
        if place.channel:
            return place.channel
        opened = await self._client.conversations_open(users=blocks.user_id(place.reader or ""))
        return str(opened["channel"]["id"])

    async def _respond(self, url: str, message: Json) -> str:
        hook = AsyncWebhookClient(url, SECONDS, session=self._client.session, retry_handlers=[])
        answer = await hook.send_dict(message | {"response_type": "ephemeral"} | _NO_UNFURLING)
        if answer.status_code == 429 or answer.status_code >= 500:
            raise Unavailable(f"HTTP {answer.status_code}")
        if answer.status_code != 200:
            raise Undeliverable(answer.body[:100])
        return _EPHEMERAL

    async def _upload(self, place: Place, file: File, tag: str) -> str:
        uploaded = await self._client.files_upload_v2(
            channel=await self._channel(place),
            thread_ts=place.thread,
            filename=file.name,
            title=f"{file.name} · {tag[-8:]}",
            content=file.content,
        )
        return f"{_FILE}/{uploaded['files'][0]['id']}"


def _reaction_on(message: Message) -> Json:
    return {"channel": message.place.channel, "timestamp": message.reference}


async def _plainly_if_refused(
    send: Callable[[Json], Awaitable[str]], view: Reply | Notice | Card, tag: str
) -> str:
    try:
        with translated_errors():
            return await send(blocks.message(view, tag))
    except Undeliverable as error:
        if str(error) not in _BAD_BLOCKS:
            raise
        log.warning("Slack refused a message's blocks (%s): %s", error, details_of(error))
    with translated_errors():
        return await send(blocks.plain_message(view, tag))
