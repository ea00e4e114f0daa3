"""What ran in someone's name ends when they leave the team."""

import pytest

from integrations.accounts.login import Login
from integrations.store import tables


@pytest.fixture
async def chat(chat):
    chat.lists_members = True  # the intent with which Discord tells who leaves
    return chat


@pytest.fixture
async def team(team):
    for who in "ana", "ben":
        await team.command(who, f"remind {team.chat.channel_tag()} every day at 11am hi from {who}")
        await team.click(who, team.dms(who)[-1], "Approve")
        await team.app.accounts.vault.put(team.chat.id_of(who), Login(kind="caldav", address=""))
    return team


async def assert_only_anas_are_left(team):
    assert [row.owner for row in await team.rows(tables.logins)] == [team.chat.id_of("ana")]
    assert [row.state for row in await team.rows(tables.reminders)] == ["waiting", "cancelled"]
    assert not [each for each in team.posts() if "from ben" in each.text]


async def test_the_platform_says_that_they_left(team):
    await team.leave("ben")
    await assert_only_anas_are_left(team)


async def test_a_reminder_is_not_posted_though_nobody_said_so(team):
    await team.leave("ben", heard=False)
    await team.wait(days=1)
    await assert_only_anas_are_left(team)
    assert ["from ana" in each.text for each in team.posts()] == [True]


async def test_the_hourly_check_finds_them(team):
    await team.leave("ben", heard=False)
    await team.wait(minutes=2)
    await team.app.departures.check_everyone()
    await assert_only_anas_are_left(team)
