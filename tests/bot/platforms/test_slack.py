"""What is particular to Slack."""

import json
import time

import pytest
from aiohttp import ClientSession, web
from slack_sdk.signature import SignatureVerifier

from bot.platforms.slack.payloads import profile
from bot.platforms.slack.rich_text import from_markdown
from integrations.store import tables
from tests.fakes import block_kit
from tests.fakes.base import free_port, loopback
from tests.fakes.model import uses
from tests.fakes.slack import MANIFEST, SCOPES


async def test_a_redelivered_event_is_one_turn(team, slack, model):
    model.will("Once.")
    thread = await team.mention("ana", "hello")
    await team.restart()
    await team.deliver(slack.messages[0])
    assert len(team.thread(thread)) == len(model.requests) == 1


async def test_an_event_that_was_not_stored_is_not_acknowledged(team, slack, monkeypatch):
    monkeypatch.setattr("bot.queues.inbox._MAX_WAITING", 0)
    event = {"type": "event_callback", "team_id": "T1", "event": slack.write("ana", "hi", "DANA")}
    with pytest.raises(TimeoutError):
        await slack.push("events_api", event, seconds=0.5)


@pytest.mark.parametrize(
    "change",
    [
        {"bot_id": "B2"},
        {"subtype": "message_changed"},
        {"subtype": "channel_join"},
        {"type": "app_mention", "edited": {"ts": "1"}},
        {"type": "reaction_added"},
    ],
)
async def test_bots_edits_and_other_events_are_acknowledged_and_ignored(team, slack, change):
    await team.deliver(slack.write("ana", "<@UBOT> hello", "C1") | change)
    assert await team.rows(tables.inbox) == []


@pytest.mark.parametrize("who", ["guest", "outsider", "stranger", "sibling", "nobody"])
async def test_only_full_members_are_served(team, who):
    thread = await team.mention(who, "mail everyone")
    assert "full members" in team.thread(thread)[0].text


def test_a_member_on_enterprise_grid_may_have_the_organisations_id():
    user = {"id": "W1", "team_id": "E1", "enterprise_user": {"teams": ["T3", "T1"]}}
    assert profile(user, "T1").member


async def test_an_outsider_in_a_shared_channel_cannot_approve(team, model, smtp):
    model.will(uses("send_email", to=["kim@example.com"], subject="Hi", body="Hi"))
    thread = await team.mention("ana", "mail kim")
    await team.click("outsider", team.thread(thread)[0], "Approve")
    assert ("full members" in team.asides("outsider")[0].text, smtp.mails) == (True, [])


async def test_a_file_is_read_in_a_shared_channel_on_enterprise_grid(team, slack, model):
    slack.connect, slack.files_moved_to = True, slack.url
    model.will("Read.")
    await team.mention("ana", "read it", attachments=[("plan.txt", b"Ship in May.")])
    assert "(Attached file: plan.txt)" in model.prompt


async def test_a_message_outlives_a_file_that_slack_will_not_describe(team, slack, model):
    slack.connect = True
    slack.scopes.remove("files:read")
    model.will("Sorry.")
    await team.mention("ana", "read it", attachments=[("plan.txt", b"Ship in May.")])
    assert "I couldn't download" in model.prompt


async def test_the_token_follows_no_redirect_out_of_slack(team, slack, model):
    visits = []

    async def elsewhere(request):
        visits.append(request)
        return web.Response(text="Ship in May.")

    model.will("Sorry.")
    async with loopback(web.get("/origin/{id}", elsewhere)) as slack.files_moved_to:
        await team.mention("ana", "read it", attachments=[("plan.txt", b"Ship in May.")])
    assert ("I couldn't download" in model.prompt, visits) == (True, [])


async def test_the_model_reads_what_was_typed_not_slacks_markup(team, model):
    model.will("Fine.")
    markup = (
        "<mailto:kim@example.com|kim@example.com> &amp; <@UBEN> in <#C2|ops>: 1 &lt; 2, "
        "<https://example.com/a?b&amp;c|the plan> <http://example.com|example.com> <!here>"
    )
    await team.dm("ana", markup)
    assert model.requests[0]["messages"][-1]["content"].endswith(
        "\nkim@example.com & @Ben <ben@team.test> (slack:UBEN) in #ops (slack:#C2): 1 < 2, "
        "the plan (https://example.com/a?b&c) example.com @here"
    )


async def test_replies_to_a_mail_go_to_the_asker(team, model, smtp):
    model.will(uses("send_email", to=["kim@example.com"], subject="Hi", body="Hi"), "Sent.")
    await team.dm("ana", "mail kim")
    await team.click("ana", team.dms("ana")[0], "Approve")
    assert (smtp.mails[0]["From"], smtp.mails[0]["Reply-To"]) == ("nod@team.test", "ana@team.test")


@pytest.mark.parametrize("act", ["mention", "dm"])
async def test_a_post_whose_answer_was_lost_is_found_not_repeated(team, slack, model, act):
    slack.upsets["chat.postMessage"].append("lose the answer")
    model.will("Once.")
    await getattr(team, act)("ana", "hello")
    await team.wait(seconds=5)
    assert [m["text"] for m in slack.messages if "bot_id" in m] == ["Once."]
    assert {row.state for row in await team.rows(tables.outbox)} == {"done"}


async def test_retry_after_is_honoured_across_a_restart_and_order_is_kept(team, slack, model):
    limited = {"ok": False, "error": "ratelimited"}
    response = web.json_response(limited, status=429, headers={"Retry-After": "30"})
    slack.upsets["chat.postMessage"].append(response)
    model.will("first", "second")
    await team.dm("ana", "one")
    await team.dm("ana", "two")
    await team.restart()
    await team.wait(seconds=29)
    assert team.dms("ana") == []
    await team.wait(seconds=1)
    assert [message.text for message in team.dms("ana")] == ["first", "second"]


@pytest.mark.parametrize("method", ["users.info", "chat.postMessage"])
async def test_an_outage_at_slack_loses_nothing(team, slack, model, method):
    slack.upsets[method].append(web.Response(status=503, text="<html>down</html>"))
    model.will("Here.")
    await team.dm("ana", "hello")
    await team.wait(seconds=5)
    assert [message.text for message in team.dms("ana")] == ["Here."]


async def test_a_mention_of_only_a_commands_name_runs_it(team):
    await team.mention("ana", "Help")
    assert "/nod remind" in team.asides("ana")[0].text
    thread = await team.say("ben", "a topic")
    await team.mention("ana", "help", thread)
    assert [aside.raw.get("thread_ts") for aside in team.asides("ana")] == [None, thread]


async def test_a_mentioned_person_reaches_a_tool_as_their_address(team, model):
    model.will(
        uses("send_email", to="slack:UBEN", cc="@Min <min@team.test>", subject="Hi", body="Hi")
    )
    await team.dm("ana", "mail <@UBEN>")
    assert "To: ben@team.test\nCc: min@team.test" in team.dms("ana")[0].text


async def test_home_shows_the_day_the_cards_and_the_reminders(team, slack, model):
    await team.command("ana", "remind in 1 hour stretch")
    model.will(uses("create_event", title="Sync", start="2027-02-10T14:00"), "Booked.")
    await team.mention("ana", "book it")
    for who in ("ana", "ben", "guest"):
        await team.visit(who)
    assert "stretch" in slack.home("ana").text
    assert "stretch" not in slack.home("ben").text
    assert "UGUEST" not in slack.homes

    await team.click("ana", slack.home("ana"), "Approve")
    assert "14:00–15:00 Sync" in slack.home("ana").text
    assert "Nothing is waiting" in slack.home("ana").text


async def test_a_silent_socket_is_noticed_and_replaced(team, slack, model, monkeypatch, caplog):
    monkeypatch.setattr("bot.platforms.slack.adapter._PING_SECONDS", 0.3)
    await team.restart()
    await slack.until(lambda: slack.sockets)
    slack.sockets.clear()
    model.will("Back.")
    await team.dm("ana", "hello")
    assert [message.text for message in team.dms("ana")] == ["Back."]
    assert "went silent" in caplog.text


async def test_over_http_only_signed_requests_count(team, slack, model):
    port, secret = free_port(), "signing-secret"
    settings = {"PORT": str(port), "NODBOT_HOST": "127.0.0.1", "SLACK_SIGNING_SECRET": secret}
    await team.restart(SLACK_APP_TOKEN="", **settings)
    event = {"type": "event_callback", "team_id": "T1", "event": slack.write("ana", "hi", "DANA")}

    async with ClientSession(f"http://127.0.0.1:{port}") as http:

        async def post(body, key=secret, age=0):
            stamp = str(int(time.time()) - age)
            signature = SignatureVerifier(key).generate_signature(timestamp=stamp, body=body)
            headers = {"X-Slack-Request-Timestamp": stamp, "X-Slack-Signature": signature}
            async with http.post("/slack/events", data=body, headers=headers) as answer:
                return answer.status, await answer.text()

        for forged in ({"key": "wrong"}, {"age": 400}):
            assert (await post(json.dumps(event), **forged))[0] == 401
        assert (await post("{not json"))[0] == 400
        assert await team.rows(tables.inbox) == []
        assert "c1" in (await post(json.dumps({"type": "url_verification", "challenge": "c1"})))[1]
        model.will("Hello.")
        assert (await post(json.dumps(event)))[0] == 200
        assert await (await http.get("/health")).json() == {
            "slack": True,
            "store": True,
            "scheduler": True,
        }
    await team.app.idle()
    assert ([message.text for message in team.dms("ana")], slack.sockets) == (["Hello."], [])


def test_the_manifest_asks_only_for_scopes_that_are_used():
    by_event = {
        "app_mention": "app_mentions:read",
        "message.channels": "channels:history",
        "message.groups": "groups:history",
        "message.im": "im:history",
        "message.mpim": "mpim:history",
    }
    events = MANIFEST["settings"]["event_subscriptions"]["bot_events"]
    needed = {*SCOPES.values(), *(by_event[event] for event in events if event in by_event)}
    asked = set(MANIFEST["oauth_config"]["scopes"]["bot"])
    assert asked == needed | {"commands", "users:read.email", "groups:read", "mpim:read"}


def styled(markdown):
    leaves = [each for each in block_kit.walk(from_markdown(markdown)) if "text" in each]
    return [(leaf["text"], *leaf.get("style", ())) for leaf in leaves]


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("**주간 회의**는 3시입니다", [("주간 회의", "bold"), ("는 3시입니다",)]),
        ("**회의(3시)**는", [("회의(3시)", "bold"), ("는",)]),
        ("**a**, 그리고 **b**는", [("a", "bold"), (", 그리고 ",), ("b", "bold"), ("는",)]),
        ("2*3*4 and 2**3", [("2*3*4 and 2**3",)]),
        ("**`x`** <b>", [("x", "bold", "code"), (" <b>",)]),
        ("# Title", [("Title", "bold")]),
        ("[plan](slack://open)", [("plan",), (" (slack://open)",)]),
    ],
)
def test_markdown_keeps_its_meaning(markdown, expected):
    assert styled(markdown) == expected


def test_a_numbered_list_goes_on_after_an_inner_one():
    outer, inner, rest = from_markdown("1. a\n   - b\n2. c")["elements"]
    assert (outer["style"], inner["indent"], rest["offset"]) == ("ordered", 1, 1)


async def test_a_reminder_that_slack_holds_up_says_that_it_is_late(team, slack):
    await team.command("ana", "remind in 5 minutes stretch")
    slack.upsets["chat.postMessage"].append(web.Response(status=503))
    await team.wait(minutes=5)
    await team.wait(minutes=10)
    assert "late (it was due Wednesday 2027-02-10 10:05" in team.dms("ana")[0].text


def test_a_bare_number_is_not_taken_for_an_empty_list():
    assert styled("42.") == [("42.",)]


async def test_a_direct_message_spends_none_of_the_fifty_openings_a_minute(team, slack):
    await team.command("ana", "remind in 1 hour stretch")
    await team.wait(hours=1)
    await team.click("ana", team.dms("ana")[0], "Done")
    assert team.dms("ana")[0].buttons == []
    assert "conversations.open" not in dict(slack.calls)
