"""What each release stored works after every migration. `record.py` says how to add a release."""

import pytest

from tests.bot.records.lives import tables_holding
from tests.fakes.model import uses
from tests.fakes.team import Team
from tests.system.upgrade.snapshots import RELEASES, load

NAMES = sorted({file.stem.rpartition("-")[0] for file in RELEASES.glob("*.jsonl")})


@pytest.fixture(params=["sqlite", "postgres"])
def server(request):
    return request.getfixturevalue("postgres_server") if request.param == "postgres" else None


@pytest.fixture
async def store(server, tmp_path):
    return await server.new_database() if server else f"sqlite:///{tmp_path / 'old.db'}"


@pytest.fixture(params=NAMES)
async def team(request, chat, clock, environment, store, model, google):
    """Today's Nodbot, started on a release's store, once it has done what was waiting."""
    threads = await load(RELEASES / f"{request.param}-{chat.name}.jsonl", store, chat, clock)
    google.login("ben@team.test")  # the same tokens as then
    team = Team(chat, clock, environment | chat.settings | {"DATABASE_URL": store})
    team.threads = threads
    model.will("The lynx is awake.")
    await team.start()
    await team.app.idle()
    yield team
    await team.stop()


def texts(seen):
    return "\n".join(each.text for each in seen)


async def test_everything_works_after_the_upgrade(team, model, smtp, google, caplog):
    assert "is the lynx awake?" in model.prompt
    assert sorted(m.text for m in team.dms("ben")) == ["An unsent puffin.", "The lynx is awake."]

    thread = team.threads["card"]
    model.will("Sent.")
    await team.click("ana", team.thread(thread)[0], "Approve")
    card, answer = team.thread(thread)
    assert (len(smtp.mails), "Approve" in card.buttons, answer.text) == (1, False, "Sent.")
    assert "The ibex is ready." in card.text

    model.will("Quince, in Busan.")
    await team.mention("ana", "what was my word?", team.threads["talk"])
    assert ("Her word is quince." in model.prompt, "Busan" in model.prompt) == (True, True)

    model.will(uses("search_documents", query="계약서에서 위약금"), "Found.")
    await team.mention("ben", "look it up")
    assert "두 배" in str(model.results)
    model.will(uses("read_document", name="sales.csv"), "Read.")
    await team.mention("ben", "and the sales?")
    assert "Busan" in str(model.results)

    model.will(uses("search_email", query="marmot", folder="sent"), "Found.")
    await team.dm("ana", "find my mail")
    assert "kim@example.com" in str(model.results[-1])
    assert "I like teal" in str(model.requests[-1])
    assert "mail a complaint" in model.prompt
    assert [event["title"] for event in await team.events("ana")] == ["Planning"]

    assert (await team.events("ben"), bool(google.requests)) == ([], True)
    assert (await team.person("ben")).zone.key == "Europe/Dublin"

    came = next(each for each in team.dms("min") if "완료" in each.buttons)
    await team.click("min", came, "완료")
    assert "✅ 완료" in texts(team.dms("min"))
    before = len(team.dms("ana"))
    await team.wait(hours=3)
    assert all(word in texts(team.dms("ana")[before:]) for word in ("zebra", "fern"))
    model.will("Seven otters.")
    await team.wait(hours=2)
    assert ("otters" in model.prompt, team.dms("ana")[-1].text[:13]) == (True, "Seven otters.")
    await team.wait(hours=17, minutes=30)
    assert "Planning" in team.dms("ana")[-1].text

    await team.command("ana", "export")
    assert b"A rude heron." in team.chat.files[-1][1]
    await team.command("ana", "forget-me")
    await team.click("ana", team.asides("ana")[-1], "Delete my data")
    for word in ("quince", "heron"):
        assert await tables_holding(team.app.store, word) == set()
    assert await tables_holding(team.app.store, "marmot") == {"audit"}
    assert not [each for each in caplog.records if each.levelname == "ERROR"]
