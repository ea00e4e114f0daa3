from tests.fakes.model import uses


async def prompt_for(team, model, act, who):
    model.will("Hello.")
    await getattr(team, act)(who, "hello")
    return model.prompt


async def test_a_personal_note_is_used_only_where_its_owner_alone_reads(team, model):
    model.will(uses("remember", text="My desk is 7F-12"), "Kept.")
    await team.dm("ana", "keep that")
    await team.dm("ana", "/nod reset")
    assert "7F-12" in await prompt_for(team, model, "dm", "ana")
    assert "7F-12" not in await prompt_for(team, model, "mention", "ana")
    assert "7F-12" not in await prompt_for(team, model, "dm", "ben")
    model.will(uses("forget", id=1), "No such.")
    await team.dm("ben", "forget 1")
    await team.command("ana", "memory")
    await team.click("ana", team.asides("ana")[-1], "Delete #1")
    assert "7F-12" not in await prompt_for(team, model, "dm", "ana")


async def test_a_channels_note_needs_a_nod_and_stays_in_that_channel(team, model):
    model.will(uses("remember", text="Deploys are on Tuesdays", scope="channel"), "Kept.")
    thread = await team.mention("ana", "keep that")
    await team.click("ana", team.thread(thread)[0], "Approve")
    assert "Tuesdays" in await prompt_for(team, model, "mention", "ben")
    assert "Tuesdays" not in await prompt_for(team, model, "dm", "ana")
    await team.command("ben", "memory")
    await team.click("ben", team.asides("ben")[-1], "Delete #1")
    await team.click("ben", team.dms("ben")[-1], "Approve")
    assert "Tuesdays" not in await prompt_for(team, model, "mention", "ben")
