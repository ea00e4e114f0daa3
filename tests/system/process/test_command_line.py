import asyncio
import json

import pytest

from bot.config.settings import read_settings
from integrations.clock import system_clock
from tests.fakes.base import free_port
from tests.fakes.browser import browse, link_in
from tests.fakes.caller import calling
from tests.fakes.gmail import FakeGmail
from tests.fakes.google_calendar import FakeGoogleCalendar
from tests.fakes.model import KEY, Refusal, uses
from tests.fakes.radicale import running_radicale
from tests.integrations.mail.services import letter

pytestmark = pytest.mark.slow

MAIL = {"to": ["kim@example.com"], "subject": "Report", "body": "The report is ready."}
SEOUL = ("--now", "2027-02-10T10:00", "--tz", "Asia/Seoul")
EVENT = """BEGIN:VCALENDAR
BEGIN:VEVENT
UID:1
SUMMARY:회의
DTSTART:20270211T060000Z
END:VEVENT
END:VCALENDAR
"""


async def test_ask_reports_its_steps_and_usage(shell, from_scratch, model):
    model.will(uses("calculate", expression="137*45"), "6165입니다.")
    ran = await shell.run("ask", "137에 45를 곱하면?", "--json", *SEOUL)
    report = json.loads(ran.out)
    assert report["steps"][0].pop("ms") >= 0
    step = {"tool": "calculate", "arguments": {"expression": "137*45"}, "status": "done"}
    assert report == {
        "reply": "6165입니다.",
        "steps": [step | {"result": {"result": "6165"}}],
        "pending": [],
        "usage": {"model_calls": 2, "input_tokens": 200, "output_tokens": 20, "cost": None},
    }
    assert "Asia/Seoul | Korean | Wednesday 2027-02-10 10:00" in model.prompt
    assert (ran.status, ran.err) == (0, "")


async def test_a_write_stays_pending_until_the_chat_approves_it(shell, model, smtp):
    model.will(uses("send_email", **MAIL))
    report = json.loads((await shell.run("ask", "mail kim", "--json")).out)
    assert [step["arguments"] for step in report["pending"]] == [MAIL]
    assert smtp.mails == []

    model.will("Kim has it.")
    chat = await shell.run(typed="y\n")
    assert chat.out.count("The report is ready.") == 1
    assert "Kim has it." in chat.out
    assert len(smtp.mails) == 1


async def test_yes_approves_and_the_turn_goes_on(shell, model, smtp):
    model.will(uses("send_email", **MAIL), "Kim has it.")
    ran = await shell.run("ask", "mail kim", "--yes")
    assert (ran.status, ran.out, len(smtp.mails)) == (0, "Kim has it.\n", 1)


async def test_a_failed_turn_exits_1_and_its_log_hides_the_key(shell, model):
    model.will(Refusal(500, f"bad day for {KEY}"))
    ran = await shell.run("ask", "hello")
    assert (ran.status, ran.out) == (1, "")
    assert "isn't reachable" in ran.err
    assert KEY not in ran.err
    assert "Traceback" not in ran.err


async def test_tool_prints_its_whole_result(shell):
    event = json.dumps({"title": "회의", "start": "2027-02-11T15:00"})
    assert json.loads((await shell.run("tool", "create_event", event)).out)["status"] == "pending"
    await shell.run("tool", "create_event", event, "--yes", *SEOUL)
    span = json.dumps({"start": "2027-02-11", "end": "2027-02-12"})
    (listed,) = json.loads((await shell.run("tool", "list_events", span)).out)["events"]
    assert (listed["title"], listed["start"]) == ("회의", "2027-02-11T06:00:00+00:00")


async def test_bad_input_exits_2_with_one_line(shell):
    for arguments in (["calculate", "{oops"], ["calculate", '{"expression": "9**9**9"}']):
        ran = await shell.run("tool", *arguments)
        assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)


async def test_the_chat_shows_tools_cards_answers_and_reminders(shell, model, smtp):
    late = json.dumps({"when": "in 5 minutes", "text": "stretch"})
    await shell.run("tool", "set_reminder", late, "--now", "2020-01-01T09:00")
    model.will(uses("send_email", **MAIL), "**Not** sent.\x1b[2J")
    ran = await shell.run("chat", typed="/help\nmail kim\nn\n")
    for shown in ("late", "/nod remind", "→ send_email", "[y] Approve", "Denied", "Not sent."):
        assert shown in ran.out
    assert "\x1b" not in ran.out
    assert (ran.status, ran.err, smtp.mails) == (0, "", [])


async def test_settings_come_from_a_dot_env_saved_on_windows(shell):
    del shell.environment["NODBOT_TZ"]
    (shell.folder / ".env").write_bytes('\ufeffNODBOT_TZ = "asia/seoul"\r\n'.encode())
    reminder = json.dumps({"when": "2100-01-01", "text": "party"})
    ran = await shell.run("tool", "set_reminder", reminder)
    assert json.loads(ran.out)["when"] == "2100-01-01T09:00:00+09:00"


async def test_import_sorts_a_folder_into_calendar_mailbox_and_documents(shell):
    files = {
        "work.ICS": EVENT.encode(),
        "mail/budget.eml": letter("Budget"),
        "handbook/leave.md": b"# Leave\nEveryone has twenty days of vacation.",
        "handbook/broken.ics": b"not a calendar",
        ".git/config": b"vacation",
    }
    for name, content in files.items():
        (path := shell.folder / "export" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    ran = await shell.run("import", "export")
    report = json.loads(ran.out)
    assert [each["file"] for each in report.pop("skipped")] == ["export/handbook/broken.ics"]
    assert (ran.status, report) == (2, {"events": 1, "messages": 1, "documents": 1})
    assert ran.err.startswith("export/handbook/broken.ics: ")

    async with calling(read_settings(shell.environment), system_clock) as call:
        listed = await call.result("list_events", start="2027-02-11", end="2027-02-12")
        assert [each["title"] for each in listed["events"]] == ["회의"]
        assert (await call.result("search_email"))["messages"][0]["subject"] == "Budget"
        assert "handbook/leave.md" in str(await call.result("search_documents", query="vacation"))


async def test_the_chat_links_accounts_by_browser_and_by_password(shell, clock, tmp_path):
    google = FakeGoogleCalendar(clock)
    with running_radicale(tmp_path) as radicale:
        login = await radicale.login("ana@team.test")
        async with google.serving(*FakeGmail(google).routes):
            own = {"PORT": str(free_port()), "NODBOT_ALLOWED_NETWORKS": "127.0.0.1/32"}
            chat = await shell.start("chat", **google.settings, **own)
            chat.stdin.write(b"/connect google\n")
            before = await asyncio.wait_for(chat.stdout.readuntil(b"prompt=consent"), 60)
            assert "Linked your Google" in (await browse(link_in(before.decode()))).text
            form = [login.address, login.password, login.url, login.username]
            typed = "\n".join(["/connect caldav", "/caldav", *form, "/connect", ""])
            out, _ = await asyncio.wait_for(chat.communicate(typed.encode()), 60)
    assert "calendar: CalDAV ana@team.test\nYour mailbox: Google ana@team.test" in out.decode()
    assert login.password not in out.decode()
