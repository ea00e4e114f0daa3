"""Payloads that Slack and Discord really sent, and the manifest against Slack's schema."""

import discord
import jsonschema
import pytest

from bot.platforms.discord import payloads as from_discord
from bot.platforms.slack import payloads as from_slack
from tests.fakes.slack import MANIFEST
from tests.fakes.specs import FOLDER, spec

pytestmark = pytest.mark.skipif(not FOLDER.exists(), reason="needs the platforms' public data")


def recorded(platform):
    files = spec("recorded-payloads.json").items()
    return [
        (f, p) for name, f in files if platform in name for p in f.values() if isinstance(p, dict)
    ]


def test_the_manifest_fits_slacks_schema():
    jsonschema.validate(MANIFEST, spec("slack-manifest.schema.json"))


def test_slacks_payloads():
    for file, body in recorded("slack"):
        me, event = (
            from_slack.Identity("T1", file.get("botUserId", "U0"), "https://x/"),
            body.get("event", {}),
        )
        if event.get("type") in ("message", "app_mention"):
            said = from_slack.message(event, me)
            assert (said is None) == (event.get("user") == me.user)
            assert said is None or (said.sender, f"<@{me.user}" in said.text) == (
                "" if "bot_id" in event else f"slack:{event['user']}",
                False,
            )
            assert said is None or said.mentioned or event["type"] == "message"
        elif body.get("type") == "block_actions":
            click = from_slack.click(body)
            assert click.verb == body["actions"][0]["action_id"]
            assert click.place.thread == body["container"].get("thread_ts", click.place.thread)
        elif body.get("type") == "view_submission":  # another app's, so with Nodbot's opener
            opener = from_slack.Click(
                key="", sender="", place={"platform": "slack"}, verb="v", target="t"
            )
            view = body["view"] | {"private_metadata": opener.model_dump_json()}
            assert any(from_slack.submitted(body | {"view": view}).values.values())
        elif "command" in body:
            assert from_slack.command(body, me.site).text == body["text"]


async def test_discords_payloads():
    state = discord.Client(intents=discord.Intents.default())._connection
    me = 1457469483726668048
    state.user = discord.ClientUser(
        state=state, data={"id": me, "username": "b", "discriminator": "0", "avatar": None}
    )
    for _, body in recorded("discord"):
        if body.get("type") == "GATEWAY_MESSAGE_CREATE":
            data = body["data"]
            data["author"] = {"discriminator": "0", "avatar": None} | data["author"]  # were cut
            channel = discord.PartialMessageable(state, int(data["channel_id"]))
            said = from_discord.message(
                discord.Message(state=state, channel=channel, data=data), me, ()
            )
            assert (said is None) == bool(data["author"].get("bot"))
            assert said is None or data["content"].endswith(said.text.rpartition(" ")[2])
        elif body.get("type") == 3 and body["channel"]["id"].isdigit():  # one has a made-up id
            whole = {"version": 1, "attachment_size_limit": 1, "token": "t"} | body
            cut = {"owner_id": 1, "message_count": 1, "member_count": 1}
            cut["thread_metadata"] = {
                "archived": False,
                "auto_archive_duration": 60,
                "archive_timestamp": None,
            }
            whole["channel"] = cut | body["channel"]
            body.get("member", {}).setdefault("flags", 0)
            for user in (body.get("member", body)["user"], body["message"].get("author", {})):
                user.setdefault("avatar", None)
                user.setdefault("discriminator", "0")
            whole["id"] = 1
            click = from_discord.click(discord.Interaction(data=whole, state=state), ())
            assert (click.verb, click.place.reader) == (body["data"]["custom_id"], click.sender)
