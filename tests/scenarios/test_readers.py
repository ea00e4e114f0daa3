"""Who can read a place, as each platform tells it."""

import discord as library
import pytest
from aiohttp import web

from bot.chat.places import Place
from bot.chat.platform import Unavailable
from tests.fakes.slack import _user

on_slack = pytest.mark.parametrize("chat", ["slack"], indirect=True)
on_discord = pytest.mark.parametrize("chat", ["discord"], indirect=True)


def place(team, channel=None):
    channel = channel or getattr(team.chat, "channel", "C1")
    return Place(platform=team.chat.name, channel=str(getattr(channel, "id", channel)), thread="1")


async def has_outsiders(team, channel=None):
    return await team.app.policy.has_outsiders(place(team, channel))


async def serve_only(configure, group):
    await configure(toml=f'[roles.staff]\ngroups = ["{group}"]\n[policy]\nusers = ["staff"]')


async def test_outsiders_count_from_the_moment_they_are_let_in(team):
    assert not await has_outsiders(team)
    assert await has_outsiders(team, team.chat.shared_channel)
    await team.let_in_outsider()
    assert await has_outsiders(team)
    assert not await team.app.policy.has_outsiders(
        place(team).ephemeral_for(team.chat.id_of("ana"))
    )
    assert await has_outsiders(team, "404")


@on_slack
async def test_slack_channels_of_every_kind(team, chat):
    many = {f"p{n}": _user(f"p{n}", "UTC") for n in range(30)}
    chat.users |= many | {"left": _user("left", "UTC", deleted=True, is_restricted=True)}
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
        chat.about[f"C{number}"], chat.members[f"C{number}"] = about, members
        assert await has_outsiders(team, f"C{number}") == expected, (about, members)


@on_slack
async def test_slack_is_asked_seldom_and_a_passing_fault_is_no_answer(team, chat):
    chat.upsets["conversations.info"].append(web.Response(status=503))
    with pytest.raises(Unavailable):
        await has_outsiders(team)
    assert not await has_outsiders(team)
    chat.calls.clear()
    chat.members["C1"].append("UGUEST")  # and another process hears of it
    assert not await has_outsiders(team)
    assert chat.calls == []
    team.clock.advance(seconds=21)
    assert await has_outsiders(team)


@on_slack
async def test_a_member_who_becomes_a_guest_is_an_outsider(team, chat):
    assert not await has_outsiders(team)
    chat.users["ben"]["is_restricted"] = True
    await team.move("ben", "UTC")
    assert await has_outsiders(team)


@on_slack
async def test_on_slack_those_whom_the_policy_leaves_out_are_outsiders(team, chat, configure):
    await serve_only(configure, chat.group("ben"))
    chat.about["C2"] = {}
    chat.about["C4"], chat.members["C4"] = {"is_private": True}, ["UBEN", "UBOT"]
    chat.about["C5"], chat.members["C5"] = {"is_private": True}, ["UBEN", "UANA"]
    assert [await has_outsiders(team, each) for each in ("C2", "C4", "C5")] == [True, False, True]


@on_discord
@pytest.mark.parametrize("listing", [True, False])
async def test_on_discord_permissions_tell_who_reads(team, chat, configure, listing):
    chat.lists_members = listing
    group = chat.group("ben")
    owner = chat.guild.owner.id
    roles = f'[roles.staff]\ngroups = ["{group}"]\npeople = ["{owner}"]'
    await configure(toml=f'{roles}\n[policy]\nusers = ["staff"]')
    shown, hidden = (library.PermissionOverwrite(view_channel=each) for each in (True, False))
    closed = {chat.guild.default_role: hidden, chat._role: shown, chat.env.bot.user: shown}
    staff, wider = [
        await chat.on_server(lambda _, o=o: chat.guild.create_text_channel("x", overwrites=o))
        for o in (closed, closed | {chat.people["ana"]: shown})
    ]
    found = [await has_outsiders(team, each) for each in (chat.channel, staff, wider)]
    assert found == [True, False, True]


@on_discord
async def test_a_discoverable_server_shows_only_its_open_channels(team, chat):
    chat.features = ["DISCOVERABLE"]
    shown, hidden = (library.PermissionOverwrite(view_channel=each) for each in (True, False))
    closed = {chat.guild.default_role: hidden, chat.env.bot.user: shown}
    staff = await chat.on_server(
        lambda _: chat.guild.create_text_channel("staff", overwrites=closed)
    )
    assert await has_outsiders(team)
    assert not await has_outsiders(team, staff)
    assert await has_outsiders(team, chat.foreign_channel)
