"""Lives a team's day, and saves the store for `test_upgrade.py`. Run it once, at each release:

    RELEASE=1.2.0 scripts/uv run pytest -n0 tests/system/upgrade/record.py

That writes `releases/1.2.0-slack.jsonl` and `-discord.jsonl`. Commit them, and never edit them. For
an earlier commit, copy this folder into a checkout of it and run the same there. When Nodbot
stores a new kind of row, add it here, and a test for the releases that have it.
"""

import os
from datetime import timedelta

from bot.chat.places import Place
from bot.chat.views import Notice
from tests.fakes.model import call, calls, uses
from tests.system.upgrade.snapshots import RELEASES, save

CONTRACT = ("계약서.txt", "제7조 위약금은 계약금의 두 배로 한다. Signed by Walrus.".encode())
SALES = ("sales.csv", b"city,amount\nSeoul,30\nBusan,12\n")


def mail(body):
    return call("send_email", to=["kim@example.com"], subject="Report", body=body)


async def test_record(team, model, google, monkeypatch, tmp_path):
    async def ask(who, words, answer, button=None):
        model.will(answer, "Done.")
        await team.dm(who, words)
        if button:
            await team.click(who, team.dms(who)[-1], button)

    await team.wait(seconds=1)
    with monkeypatch.context() as patch:
        patch.setattr("bot.agent.summaries.MAX_TURNS", 4)
        model.will("One.", "Two.", "Three.", "Four.", "Her word is quince.")
        talk = await team.mention("ana", "my word is quince")
        for words in ("second", "third", "the venue is Busan"):
            await team.mention("ana", words, talk)
    model.will("Got them.")
    await team.mention("ana", "keep these", attachments=[CONTRACT, SALES])

    await ask("ana", "remember that I like teal", uses("remember", text="I like teal"))
    await ask("ana", "mail the figures", calls(mail("The marmot figures.")), "Approve")
    model.will(calls(mail("A rude heron.")), "Dropped.")
    await team.dm("ana", "mail a complaint")
    if form := await team.click("ana", team.dms("ana")[-1], "Deny"):
        await team.submit("ana", form)
    meeting = {"title": "Planning", "start": "2027-02-11T14:00", "attendees": ["kim@example.com"]}
    await ask("ana", "book planning", uses("create_event", **meeting), "Approve")
    task = uses("schedule_task", when="every day at 3pm", text="count the otters")
    await ask("ana", "count them daily", task, "Approve")
    await team.command("ana", "remind in 2 hours feed the zebra")
    await team.command("ana", "remind every day at 1pm water the fern")
    await team.command("ana", "nudges agenda 8:30")
    await team.command("min", "remind in 1 minute 스트레칭")
    await team.command("min", "remind 내일 3시 보고서")
    await team.command("ben", "timezone Europe/Dublin")
    await team.link("ben", google.login("ben@team.test"))
    await team.command("ben", "connect google")
    await team.wait(minutes=1)
    model.will(calls(mail("The ibex is ready.")))
    card = await team.mention("ana", "tell Kim that the ibex is ready")

    for lanes in (team.app._turns, team.app._posts):
        monkeypatch.setattr(lanes, "_claim", nothing)
    await team.chat.dm("ben", "is the lynx awake?")
    ben = team.chat.id_of("ben")
    await team.app.outbox.send("unsent", ben, Place.direct(ben), Notice(text="An unsent puffin."))
    await team.stop()
    file = RELEASES / f"{os.environ['RELEASE']}-{team.chat.name}.jsonl"
    later = team.clock() + timedelta(seconds=1)
    save(file, tmp_path / "home" / "nodbot.db", team.chat, later, talk=talk, card=card)


async def nothing(due):
    """As if the process had ended before it took these rows."""
    return []
