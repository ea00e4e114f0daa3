import pytest

from integrations.calendar.caldav.dav import Elsewhere, trusted
from integrations.failures import BadInput, Failure
from tests.fakes.radicale import PASSWORD, Front
from tests.tools.calendar.user import ics

KIM = "kim@example.com"


@pytest.fixture
async def login(radicale, front):
    return (await radicale.login("ana@team.test")).model_copy(update={"url": front.url})


async def connect(user, login, **changes):
    await user.app.accounts.link(await user.person(), login.model_copy(update=changes))


@pytest.mark.parametrize(
    ("path", "fixed"),
    [
        ("", {"/": 404, "/.well-known/caldav": "/remote.php/dav/"}),
        ("/", {"/.well-known/caldav": 404}),
        ("", {"/": 405, "/.well-known/caldav": 404, "/principals/": 405}),
        ("/login", {"/login": 200}),
        ("/{user}/", {}),
        ("/{user}/work", {}),
    ],
)
async def test_the_calendar_is_found_from_any_of_its_addresses(
    user, radicale, front, login, path, fixed
):
    front.fixed = fixed
    await connect(user, login, url=front.url + path.format(user=login.username))
    await user.books("Sync", "2027-02-11T14:00")
    stored = await radicale.request(login, "GET", "work/")
    assert "DTSTART;TZID=Asia/Seoul:20270211T140000" in stored
    assert "BEGIN:VTIMEZONE" in stored
    assert "METHOD" not in stored


async def test_a_login_that_cannot_work_says_why(user, radicale, front, login):
    for changes, reason in (
        ({"password": "wrong"}, "refused that user name or password"),
        ({"url": f"{front.url}/{login.username}/wrok/"}, "no CalDAV service at that address"),
    ):
        with pytest.raises(BadInput, match=reason):
            await connect(user, login, **changes)
    with pytest.raises(BadInput, match="no calendar for events"):
        await connect(user, await radicale.login("", ["chores"]))
    assert not (await user.calendar()).linked


@pytest.mark.parametrize(
    ("start", "named", "used"),
    [
        ("https://caldav.icloud.com", "https://p42-caldav.icloud.com:443/1/", "same"),
        ("https://www.team.test", "https://dav.team.test/a", "same"),
        ("http://dav.team.test", "https://dav.team.test/a", "same"),
        ("https://dav.team.test:8443", "http://dav.team.test/a", "https://dav.team.test:8443/a"),
        ("https://team.test", "http://dav.team.test/a", None),
        ("https://caldav.icloud.com", "http://p42-caldav.icloud.com/", None),
        ("https://ours.hosting.test", "https://theirs.hosting.test/", None),
        ("https://team.test", "https://notteam.test/", None),
        ("https://team.test", "https://team.test.other.test/", None),
        ("https://team.test", "https://other.test\\@team.test/", None),
        ("https://team.test", "mailto:ana@team.test", None),
    ],
)
def test_the_password_goes_only_to_the_same_server_and_never_back_to_http(start, named, used):
    if used:
        assert trusted(start, named) == (named if used == "same" else used)
    else:
        with pytest.raises(Elsewhere):
            trusted(start, named)


@pytest.mark.parametrize("by", ["redirect", "link"])
async def test_another_host_that_the_server_names_is_never_asked(user, radicale, front, login, by):
    async with Front(radicale).serving() as other:
        elsewhere = other.url.replace("127.0.0.1", "localhost")
        if by == "redirect":
            front.fixed = {"/.well-known/caldav": elsewhere, "/": elsewhere}
            front.fixed |= {"/principals/": 404, "/remote.php/dav/": 404}
        else:
            front.schedules_for, front.home = user.address, elsewhere
        with pytest.raises(Failure, match="localhost, where I won't send your password"):
            await connect(user, login)
    assert other.requests == []


async def test_all_of_ones_calendars_are_read_and_edits_keep_the_rest(user, radicale, front):
    login = await radicale.login(user.address, ["chores", "home", "work"])
    event = (
        "UID:1\nSUMMARY:Gym\nDTSTART;TZID=Europe/Berlin:20270301T070000\nDURATION:PT1H\n"
        "RRULE:FREQ=WEEKLY;BYDAY=MO;COUNT=3\nEXDATE;TZID=Europe/Berlin:20270308T070000\n"
        "X-COLOUR:teal\nBEGIN:VALARM\nACTION:DISPLAY\nDESCRIPTION:Go\nTRIGGER:-PT9M\nEND:VALARM"
    )
    await radicale.request(login, "PUT", "work/gym.ics", ics(event))
    front.names_only = True
    await connect(user, login, url=front.url)
    await user.books("Dinner", "2027-03-01T19:00")
    gym, dinner, _ = await user.events()
    assert (gym["start"], dinner["title"]) == ("2027-03-01T15:00:00+09:00", "Dinner")

    await user.does("update_event", id=gym["id"], series=True, start="2027-03-02T16:00")
    assert await user.starts(query="gym") == ["2027-03-02T16:00", "2027-03-16T16:00"]
    stored = await radicale.request(login, "GET", "work/gym.ics")
    for kept in ("X-COLOUR:teal", "TRIGGER:-PT9M", "DTSTART;TZID=Europe/Berlin:20270302T080000"):
        assert kept in stored


async def test_a_server_that_schedules_is_left_to_invite_and_asked_who_is_busy(user, front, login):
    front.schedules_for = user.address
    front.busy = {KIM: "20270211T000000Z/PT3H,20270211T040000Z/20270211T083000Z"}
    await connect(user, login)
    made = await user.books("Sync", "2027-02-11T12:00", attendees=[KIM])
    assert (made["notified"], user.told()) == (True, [])

    day = {"start": "2027-02-11", "end": "2027-02-11"}
    found = await user.does("find_free_slots", people=[KIM, "lee@example.com"], **day)
    assert [each["start"][11:16] for each in found["slots"]] == ["17:30"]
    assert found["unseen"] == ["lee@example.com"]


async def test_a_server_announces_a_cancellation_but_not_a_guests_removal(
    user, radicale, front, login
):
    front.schedules_for, user.service, user.login = user.address, radicale, login
    await connect(user, login)
    made = await user.books("Sync", "2027-02-11T12:00", attendees=[KIM])
    assert (await user.does("cancel_event", id=made["id"]))["notified"] is True
    assert front.announced == ["PUT", "DELETE"]

    await user.is_invited("Pitch", KIM, weekly=True)
    first, second = await user.events(end="2027-02-20")
    await user.does("cancel_event", id=first["id"])
    stored = await radicale.request(login, "GET", "work/")
    assert ("EXDATE" in stored, "SEQUENCE" in stored) == (True, False)
    await user.does("cancel_event", id=second["id"], series=True)
    assert (front.announced, await user.events()) == (["PUT", "DELETE"], [])


async def test_the_team_calendar_is_shared_and_apart_from_ones_own(user, radicale):
    span = {"start": "2027-02-11", "end": "2027-02-11", "calendar": "team"}
    assert "NODBOT_TEAM_CALENDAR_URL" in await user.refusal("list_events", **span)
    name = (await radicale.login("")).username
    url = radicale.url.replace("//", f"//{name}:{PASSWORD}@") + f"/{name}/work/"
    await user.start(NODBOT_TEAM_CALENDAR_URL=url)

    await user.books("Release", "2027-02-11", calendar="team")
    (seen,) = await user.events(who="ben", **span)
    await user.does("update_event", who="ben", id=seen["id"], title="Launch")
    assert [each["title"] for each in await user.events(**span)] == ["Launch"]
    assert await user.events() == []

    made = await user.books("Retro", "2027-02-11T10:00", attendees=[KIM], calendar="team")
    assert user.told() == [("REQUEST", KIM)]
    assert user.address in await user.refusal("update_event", who="ben", id=made["id"], title="X")
    assert "for everyone" in await user.refusal("cancel_event", who="ben", id=made["id"])
    await user.does("cancel_event", id=made["id"])
    assert user.told() == [("CANCEL", KIM)]
