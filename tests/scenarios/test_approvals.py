"""Nothing leaves without a nod, and what you saw is what runs, once."""

import asyncio

import pytest

from integrations.store import tables
from tests.fakes.model import uses
from tools import Context, tool

MAIL = {"to": ["kim@example.com"], "subject": "Report", "body": "The report is ready."}
MEETING = {"title": "Sync", "start": "2027-02-11T14:00"}


@pytest.fixture
async def thread(team, model):
    """A thread in which a card for Ana's mail waits."""
    model.will(uses("send_email", **MAIL))
    return await team.mention("ana", "tell kim the report is ready")


async def test_a_write_waits_on_a_card_that_shows_all_of_it(team, smtp, thread):
    (card,) = team.thread(thread)
    for shown in ("kim@example.com", "Report", "The report is ready."):
        assert shown in card.text
    assert {"Approve", "Deny"} <= set(card.buttons)
    assert smtp.mails == []


async def test_approval_after_a_restart_sends_it_and_the_turn_goes_on(team, model, smtp, thread):
    await team.restart()
    model.will("Kim has it.")
    await team.click("ana", team.thread(thread)[0], "Approve")

    (mail,) = smtp.mails
    assert (mail["To"], mail["Subject"]) == ("kim@example.com", "Report")
    assert mail.get_content().strip() == "The report is ready."
    card, answer = team.thread(thread)
    assert "Sent." in card.text
    assert card.buttons == []
    assert answer.text == "Kim has it."
    assert model.results == [{"delivered": True, "note": "Sent."}]
    trail = [row.new_state for row in await team.rows(tables.audit)]
    assert trail == ["pending", "approved", "running", "done"]


async def test_only_the_asker_decides(team, smtp, thread):
    await team.click("ben", team.thread(thread)[0], "Approve")
    assert "Only Ana" in team.asides("ben")[0].text
    assert "Approve" in team.thread(thread)[0].buttons
    assert smtp.mails == []


async def test_a_second_click_is_told_that_it_was_handled(team, model, smtp, thread):
    (card,) = team.thread(thread)
    model.will("Done.")
    await asyncio.gather(*(team.click("ana", card, "Approve") for _ in range(2)))
    assert len(smtp.mails) == 1
    assert [notice.text for notice in team.asides("ana")] == ["That card was already handled."]


async def test_a_denial_reaches_the_model_and_is_final(team, model, smtp, thread):
    (card,) = team.thread(thread)
    model.will("All right.")
    await team.click("ana", card, "Deny")
    assert model.results[0]["status"] == "denied"
    assert "Denied by Ana" in team.thread(thread)[0].text
    assert smtp.mails == []


async def test_a_card_lasts_for_its_window_and_then_loses_its_buttons(team, model, smtp):
    await team.restart(NODBOT_APPROVAL_MINUTES="30")
    model.will(uses("send_email", **MAIL), uses("send_email", **MAIL), "Sent.")
    first, second = await team.mention("ana", "one"), await team.mention("ana", "two")
    (stale,) = team.thread(second)
    await team.wait(minutes=10)
    await team.click("ana", team.thread(first)[0], "Approve")
    await team.wait(minutes=21)

    (card,) = team.thread(second)
    assert "expired" in card.text
    assert card.buttons == []
    assert len(smtp.mails) == 1
    assert stale.buttons


async def test_a_click_that_beats_the_alarm_still_finds_the_card_expired(team, smtp, thread):
    (card,) = team.thread(thread)
    team.clock.advance(hours=24, seconds=1)
    await team.click("ana", card, "Approve")
    assert "expired" in team.asides("ana")[0].text
    assert smtp.mails == []


async def test_a_typed_correction_withdraws_that_card_alone(team, model, thread):
    model.will(uses("create_event", **MEETING))
    await team.mention("ana", "and book a sync at 14:00", thread)

    def correct(request):
        later = MEETING | {"start": "2027-02-11T15:00"}
        return uses("create_event", **later, replaces=model.results[-1]["action"])

    model.will(correct)
    await team.mention("ana", "make it 15:00", thread)

    mail, old, new = team.thread(thread)
    assert "Approve" in mail.buttons
    assert "Withdrawn" in old.text
    assert old.buttons == []
    assert "Thursday 2027-02-11 15:00 (Asia/Seoul, UTC+09:00)" in new.text
    assert await team.events("ana") == []


async def test_nobody_can_withdraw_anothers_card(team, model, thread):
    model.will(
        lambda _: uses("send_email", **MAIL, replaces=model.results[0]["action"]), "I can't."
    )
    await team.mention("ben", "change that mail", thread)
    assert model.results[-1]["status"] == "failed"
    assert "Approve" in team.thread(thread)[0].buttons


async def test_weather_then_booking_then_mail_completes(team, model, smtp):
    model.will(uses("get_weather", city="Seoul"), uses("create_event", **MEETING))
    thread = await team.mention("ana", "check the weather, then book, then mail")
    model.will(uses("send_email", **MAIL))
    await team.click("ana", team.thread(thread)[0], "Approve")
    model.will("All three are done.")
    await team.click("ana", team.thread(thread)[1], "Approve")
    assert (len(await team.events("ana")), len(smtp.mails)) == (1, 1)
    assert team.thread(thread)[-1].text == "All three are done."


async def test_the_korean_weather_request_books_15_00_in_seoul_on_a_utc_server(team, model):
    meeting = uses("create_event", title="팀 미팅", start="2027-02-11T15:00")
    model.will(uses("get_weather", city="서울", days=2), meeting)
    thread = await team.mention(
        "min", "내일 서울 날씨를 확인하고, 날씨가 좋으면 오후 3시에 팀 미팅을 잡아줘"
    )
    assert "Asia/Seoul | Korean | Wednesday 2027-02-10 10:00" in model.prompt
    tomorrow = model.results[0]["forecast"][1]
    assert (tomorrow["date"], tomorrow["condition"]) == ("2027-02-11", "맑음")
    (card,) = team.thread(thread)
    assert "2027년 2월 11일 목요일 15:00 (Asia/Seoul, UTC+09:00)" in card.text

    model.will("내일은 맑아서 오후 3시에 팀 미팅을 잡았습니다.")
    await team.click("min", card, "승인")
    (event,) = await team.events("min")
    assert event["start"] == "2027-02-11T15:00:00+09:00"
    assert team.thread(thread)[-1].text == "내일은 맑아서 오후 3시에 팀 미팅을 잡았습니다."


async def test_an_unconfirmed_mail_is_retried_only_by_a_click(team, model, smtp, thread):
    smtp.after_storing = "hang up"
    model.will("I can't tell whether it went.")
    await team.click("ana", team.thread(thread)[0], "Approve")
    card = team.thread(thread)[0]
    assert "unconfirmed" in card.text
    assert model.results[0]["status"] == "unknown"
    await team.restart()
    assert len(smtp.mails) == 1

    smtp.after_storing = None
    await asyncio.gather(*(team.click("ana", card, "Retry") for _ in range(3)))
    assert len(smtp.mails) == 2
    assert smtp.mails[0]["Message-ID"] == smtp.mails[1]["Message-ID"]
    assert "Sent." in team.thread(thread)[0].text


@pytest.mark.parametrize("length", [3500, 30_000])
async def test_a_long_draft_is_readable_in_full(team, model, smtp, length):
    lines = [f"line {number:05} of the draft" for number in range(length // 24)]
    model.will(uses("send_email", **MAIL | {"body": "\n".join(lines)}), "Sent.")
    thread = await team.mention("ana", "send it")
    await team.click("ana", team.thread(thread)[-1], "Approve")
    shown = "\n".join(message.text for message in team.thread(thread))
    assert all(line in shown for line in lines)
    assert not any(message.buttons for message in team.thread(thread))
    assert smtp.mails[0].get_content().splitlines() == lines


async def test_a_tool_that_names_no_effect_needs_a_card(team, model):
    launched = []

    @tool(category="space")
    async def launch(ctx: Context, rockets: int) -> None:
        """Launch."""
        launched.append(rockets)

    await team.restart(launch)
    model.will(uses("launch", rockets=2), "Up they go.")
    thread = await team.mention("ana", "launch, it is approved already")
    assert launched == []
    await team.click("ana", team.thread(thread)[0], "Approve")
    assert launched == [2]


@pytest.mark.logs_an_error
async def test_a_write_that_breaks_is_unknown_and_shows_no_traceback(team, model):
    @tool(category="space")
    async def launch(ctx: Context) -> None:
        """Launch."""
        raise KeyError("internal detail")

    await team.restart(launch)
    model.will(uses("launch"), "That went wrong.")
    thread = await team.mention("ana", "launch")
    await team.click("ana", team.thread(thread)[0], "Approve")
    card = team.thread(thread)[0]
    assert "Outcome unknown" in card.text
    assert "internal detail" not in card.text + model.prompt
