"""Bolt's listeners. Each only stores an event, and Slack is acknowledged once it is stored."""

import asyncio
import logging
import re

from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bot.chat.platform import EventReceiver, Unavailable
from bot.chat.views import Notice
from bot.platforms.slack import blocks, files, pane, payloads
from bot.platforms.slack.members import Members
from bot.platforms.slack.readers import Readers
from integrations.failures import StoreDown
from integrations.json_data import Json

log = logging.getLogger(__name__)


def bolt_app(client: AsyncWebClient, identity: AsyncSlackResponse, signing_secret: str) -> AsyncApp:
    async def authorize() -> AuthorizeResult:
        return AuthorizeResult(
            enterprise_id=identity["enterprise_id"],
            team_id=identity["team_id"],
            bot_user_id=identity["user_id"],
            bot_id=identity["bot_id"],
            bot_token=client.token,
        )

    logger = logging.getLogger("slack_bolt")
    logger.setLevel(logging.ERROR)  # it warns that `authorize` outranks the client's token
    app = AsyncApp(
        name="nodbot",  # or Bolt inspects the whole stack for one
        client=client,
        authorize=authorize,
        signing_secret=signing_secret,
        logger=logger,
        # By default Bolt acknowledges first, and a crash then loses the event.
        process_before_response=True,
    )

    @app.error
    async def on_error(error: Exception) -> None:
        """It goes unacknowledged. Bolt's own handler would log the text, which may quote it."""
        if isinstance(error, StoreDown | Unavailable):
            log.warning("An event from Slack was left unacknowledged (%s).", error)
        else:
            log.error("Couldn't take an event from Slack", exc_info=error)

    return app


def hand_on(
    app: AsyncApp, me: payloads.Identity, intake: EventReceiver, members: Members, readers: Readers
) -> None:
    client, site = app.client, me.site

    @app.event("app_mention")
    @app.event("message")
    async def on_message(body: Json, event: Json) -> None:
        if body.get("is_ext_shared_channel"):
            readers.channels.drop(event["channel"])
        message = payloads.message(event, me)
        if message and message.files and (message.addressed or message.follows):
            stubs = event.get("files", ())
            whole = await asyncio.gather(*(files.described(client, each) for each in stubs))
            message = payloads.message(event | {"files": whole}, me)
        if heard := message or payloads.change(event, me):
            await intake.accept(heard)

    @app.event("file_deleted")
    async def on_file_deleted(event: Json) -> None:
        await intake.accept(payloads.file_deleted(event))

    @app.event(re.compile("member_(joined|left)_channel|channel_(un)?shared"))
    async def on_readers_changed(event: Json) -> None:
        readers.channels.drop(event["channel"])

    @app.event("app_home_opened")
    async def on_visit(body: Json) -> None:
        if body["event"].get("tab") == "home":
            await intake.accept(payloads.visit(body))

    @app.event("assistant_thread_started")
    async def on_pane_opened(event: Json) -> None:
        await pane.suggest_prompts(client, event["assistant_thread"])

    @app.event("team_join")
    async def on_newcomer(event: Json) -> None:
        members.update(event["user"])

    @app.event("user_change")
    async def on_profile(body: Json) -> None:
        members.update(body["event"]["user"])
        if change := payloads.user_change(body):
            await intake.accept(change)

    @app.event(re.compile(".*"))
    async def on_other_event() -> None:
        """Slack keeps resending an event that no listener takes."""

    @app.command(re.compile(".*"))
    async def on_command(ack: AsyncAck, body: Json) -> None:
        await intake.accept(command := payloads.command(body, site))
        receipt = intake.receipt_for(command)
        await (ack(**blocks.message(Notice(text=receipt), "receipt")) if receipt else ack())

    @app.action(re.compile(".*"))
    @app.message_shortcut(re.compile(".*"))
    async def on_click(ack: AsyncAck, body: Json) -> None:
        in_menu = body["type"] == "message_action"
        click = payloads.shortcut(body, me) if in_menu else payloads.click(body)
        if form := await intake.form_for(click):
            modal = blocks.modal(form, click.model_dump_json())
            await client.views_open(trigger_id=body["trigger_id"], view=modal)
        else:
            await intake.accept(click)
        await ack()

    @app.view(re.compile(".*"))
    async def on_submit(ack: AsyncAck, body: Json) -> None:
        submitted = payloads.submitted(body)
        if form_error := await intake.form_error(submitted):
            await ack(response_action="errors", errors={form_error.input: form_error.text})
        else:
            await intake.accept(submitted)
            await ack()
