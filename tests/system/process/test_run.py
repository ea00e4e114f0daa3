"""`nodbot run`, killed and started again."""

import asyncio
import json
import sys

import pytest

from tests.fakes.model import uses
from tests.paths import PROJECT

pytestmark = pytest.mark.slow

MAIL = {"to": ["kim@example.com"], "subject": "Report", "body": "The report is ready."}


@pytest.fixture
def environment(environment, slack):
    return environment | slack.settings


async def kill(process, slack):
    process.kill()
    await process.wait()
    await slack.until(lambda: not slack.sockets)


async def card_in_a_thread(slack, model):
    model.will(uses("send_email", **MAIL))
    thread = await slack.mention("ana", "email kim@example.com that the report is ready")
    (card,) = await slack.until(lambda: slack.thread(thread))
    return thread, card


async def test_a_card_outlives_a_kill_and_twenty_clicks_send_one_mail(shell, slack, model, smtp):
    first = await shell.start("run")
    thread, card = await card_in_a_thread(slack, model)
    await kill(first, slack)
    second = await shell.start("run")

    await slack.click("ben", card, "Approve")
    (refusal,) = await slack.until(lambda: slack.asides("ben"))
    assert "Only Ana" in refusal.text
    assert smtp.mails == []

    model.will("Kim has it.")
    await asyncio.gather(*(slack.click("ana", card, "Approve") for _ in range(20)))
    await slack.until(lambda: len(slack.asides("ana")) == 19 and len(slack.thread(thread)) == 2)
    second.terminate()
    assert await second.wait() == 0
    assert [mail["Subject"] for mail in smtp.mails] == ["Report"]
    card, answer = slack.thread(thread)
    assert "Sent." in card.text
    assert (card.buttons, answer.text) == ([], "Kim has it.")


async def test_a_kill_in_the_middle_of_sending_never_sends_again(shell, slack, model, smtp):
    smtp.after_storing = "stall"
    first = await shell.start("run")
    thread, card = await card_in_a_thread(slack, model)
    await slack.click("ana", card, "Approve")
    await smtp.until(lambda: smtp.mails)
    await kill(first, slack)

    model.will("I can't tell whether it went.")
    await shell.start("run")
    await slack.until(lambda: len(slack.thread(thread)) == 2 and slack.thread(thread)[0].buttons)
    assert "Outcome unknown" in slack.thread(thread)[0].text
    assert slack.thread(thread)[0].buttons == ["Retry"]
    assert len(smtp.mails) == 1


async def test_the_scheduler_wakes_for_a_reminder(shell, from_scratch, slack):
    await shell.start("run")
    await slack.command("ana", "remind in 2 seconds stretch")
    (reminder,) = await slack.until(lambda: slack.dms("ana"))
    assert reminder.text.splitlines() == ["⏰ Reminder: stretch", "Where it was set"]


async def test_a_second_server_is_refused_but_scripts_work_beside_the_first(shell, slack):
    shell.environment.pop("DATABASE_URL", None)  # only SQLite refuses one
    await shell.start("run")
    await slack.until(lambda: slack.sockets)
    second = await shell.run("run")
    assert (second.status, second.err.count("\n")) == (1, 1)
    assert "Another Nodbot" in second.err
    assert json.loads((await shell.run("tool", "list_reminders")).out) == {"reminders": []}


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("SLACK_BOT_TOKEN", ""),
        ("SLACK_BOT_TOKEN", "xoxb-wrong"),
        ("SLACK_APP_TOKEN", ""),
        ("SLACK_APP_TOKEN", "xapp-wrong"),
        ("OPENAI_API_KEY", "sk-wrong"),
    ],
)
async def test_a_missing_or_wrong_token_stops_start_up_in_one_line(shell, setting, value):
    ran = await shell.run("run", **{setting: value})
    (line,) = ran.err.splitlines()
    assert (ran.status, line.split()[0]) == (2, setting)
    assert "-wrong" not in line


async def test_the_speed_benchmark_still_runs(shell):
    quick = "-m", "benchmarks", "--quick", "--only", "cpu", "--runtime", "nodbot"
    ran = await shell.run(*quick, program=sys.executable, seconds=180, PYTHONPATH=str(PROJECT))
    assert (ran.status, "CPU a turn" in ran.out) == (0, True), ran.err
