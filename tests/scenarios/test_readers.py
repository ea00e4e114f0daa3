"""Who can read a place, as each platform tells it."""

import discord as library
import pytest
from aiohttp import web

from bot.chat.places import Place
from bot.chat.platform import Unavailable
from tests.rigs.slack import _user

on_slack = pytest.mark.parametrize("chat", ["slack"], indirect=True)
on_discord = pytest.mark.parametrize("chat", ["discord"], indirect=True)


def place(team, channel=None):
    channel = channel or getattr(team.chat, "channel", "C1")
    return Place(platform=team.chat.name, channel=str(getattr(channel, "id", channel)), thread="1")


async def has_outsiders(team, channel=None):
    return await team.app.gate.policy.has_outsiders(place(team, channel))


async def serve_only(configure, group):
    await configure(toml=f'[roles.staff]\ngroups = ["{group}"]\n[policy]\nusers = ["staff"]')


async def test_outsiders_count_from_the_moment_they_are_let_in(team):
    assert not await has_outsiders(team)
    assert await has_outsiders(team, team.chat.shared_channel)
    await team.let_in_outsider()
    assert await has_outsiders(team)
    assert not await team.app.gate.policy.has_outsiders(place(team).aside(team.chat.id_of("ana")))
    assert await has_outsiders(team, "404")


@on_slack
async def test_slack_channels_of_every_kind(team, slack):
    many = {f"p{n}": _user(f"p{n}", "UTC") for n in range(30)}
    slack.users |= many | {"left": _user("left", "UTC", deleted=True, is_restricted=True)}
    crowd = [each["id"] for each in many.values()]
    cases = [
        (False, {}, ["UANA", "UBOT", "ULEFT"]),
        (True, {"is_pending_ext_shared": True}, ["UANA"]),
        (True, {"is_shared": True, "is_org_shared": True}, ["UANA"]),
        (False, {"is_shared": True, "is_org_shared": True, "is_private": True}, ["UANA"]),
        (True, {"is_private": True}, ["UANA", "USIBLING"]),
        (False, {"is_mpim": True}, ["UANA", "UBEN"]),
        (True, {"is_mpim": True}, ["UANA", "UGUEST"]),
        (True, {}, ["UANA", "UUNKNOWN"]),
        (False, {}, crowd),
        (True, {}, [*crowd, "UGUEST"]),
    ]
    for number, (expected, about, members) in enumerate(cases, 10):
        slack.about[f"C{number}"], slack.members[f"C{number}"] = about, members
        assert await has_outsiders(team, f"C{number}") == expected, (about, members)


@on_slack
async def test_slack_is_asked_seldom_and_a_passing_fault_is_no_answer(team, slack):
    slack.upsets["conversations.info"].append(web.Response(status=503))
    with pytest.raises(Unavailable):
        await has_outsiders(team)
    assert not await has_outsiders(team)
    slack.calls.clear()
    slack.members["C1"].append("UGUEST")  # and another process hears of it
    assert not await has_outsiders(team)
    assert slack.calls == []
    team.clock.advance(seconds=21)
    assert await has_outsiders(team)


@on_slack
async def test_a_member_who_becomes_a_guest_is_an_outsider(team, slack):
    assert not await has_outsiders(team)
    slack.users["ben"]["is_restricted"] = True
    await team.move("ben", "UTC")
    assert await has_outsiders(team)


@on_slack
async def test_on_slack_those_whom_the_policy_leaves_out_are_outsiders(team, slack, configure):
    await serve_only(configure, slack.group("ben"))
    slack.about["C4"], slack.members["C4"] = {"is_private": True}, ["UBEN", "UBOT"]
    slack.about["C5"], slack.members["C5"] = {"is_private": True}, ["UBEN", "UANA"]
    assert [await has_outsiders(team, each) for each in ("C2", "C4", "C5")] == [True, False, True]


@on_discord
@pytest.mark.parametrize("listing", [True, False])
async def test_on_discord_permissions_tell_who_reads(team, discord, configure, listing):
    discord.lists_members = listing
    group = discord.group("ben")
    owner = discord.guild.owner.id
    roles = f'[roles.staff]\ngroups = ["{group}"]\npeople = ["{owner}"]'
    await configure(toml=f'{roles}\n[policy]\nusers = ["staff"]')
    shown, hidden = (library.PermissionOverwrite(view_channel=each) for each in (True, False))
    closed = {discord.guild.default_role: hidden, discord._role: shown}
    staff, wider = [
        await discord.on_server(lambda _, o=o: discord.guild.create_text_channel("x", overwrites=o))
        for o in (closed, closed | {discord.people["ana"]: shown})
    ]
    found = [await has_outsiders(team, each) for each in (discord.channel, staff, wider)]
    assert found == [True, False, True]


@on_discord
async def test_a_discoverable_server_shows_only_its_open_channels(team, discord):
    discord.features = ["DISCOVERABLE"]
    closed = {discord.guild.default_role: library.PermissionOverwrite(view_channel=False)}
    staff = await discord.on_server(
        lambda _: discord.guild.create_text_channel("staff", overwrites=closed)
    )
    assert await has_outsiders(team)
    assert not await has_outsiders(team, staff)
    assert await has_outsiders(team, discord.foreign_channel)
