import asyncio
import json
import os
import socket
import sys
from contextlib import asynccontextmanager

import pytest

from bot.config.settings import read_settings
from bot.extensions import examine
from integrations.failures import BadInput
from tests.fakes import tracker
from tests.fakes.mcp_host import TOKEN, McpHost
from tests.fakes.model import uses

pytestmark = pytest.mark.slow

READS = 'reads = ["find", "process", "stall"]\n'
STDIO = f"""[mcp.tracker]
command = {json.dumps(sys.executable)}
args = [{json.dumps(tracker.__file__)}]
env = {{ TRACKER_TOKEN = "${{TRACKER_TOKEN}}" }}
start_seconds = 60
{READS}"""


@pytest.fixture
def tickets(tmp_path):
    (tmp_path / "tickets.txt").touch()
    return tmp_path / "tickets.txt"


@pytest.fixture
async def host(tickets):
    host = McpHost()
    async with host.serving(tracker.tracker(tickets, host.drop_connections)):
        headers = 'headers = { Authorization = "Bearer ${TRACKER_TOKEN}" }'
        host.toml = f'[mcp.tracker]\nurl = "{host.url}"\n{headers}\n{READS}'
        yield host


@pytest.fixture(params=["stdio", "http"])
def toml(request, host):
    return STDIO if request.param == "stdio" else host.toml


@pytest.fixture
def findings(configure):
    async def examined(toml, **more):
        settings = read_settings(configure(toml, **more))
        return [(each.healthy, each.text) async for each in examine(settings)]

    return examined


@asynccontextmanager
async def stalled(call, tickets, **arguments):
    """A call that has reached the server, and is given up as its time limit would."""
    slow = asyncio.create_task(call("tracker_stall", **arguments))
    while not (tickets.read_text() or slow.done()):
        await asyncio.wait([slow], timeout=0.01)
    yield slow
    slow.cancel()
    await asyncio.wait([slow])


async def test_a_write_waits_for_its_card_and_a_read_of_typed_words_does_not(
    team, model, configure, host, tickets
):
    await team.restart(**configure(host.toml))
    model.will(uses("tracker_add", title="Mend the door", points="3", labels='["hall"]'))
    thread = await team.mention("ana", "file it under 2027")
    card = team.thread(thread)[-1]
    assert ("tracker: add" in card.text, "Mend the door" in card.text) == (True, True)

    form = await team.click("ana", card, "Edit")
    assert (form.values["Points"], form.values["Labels"]) == ("3", "hall")
    await team.submit("ana", form, Points="0")
    form_error, form = await team.reopen("ana")
    assert "points: 0 is less than the minimum of 1" in form_error
    typed = {"Points": "5", "Priority": "high", "Labels": "hall, 2F", "Estimate": '{"hours": 2}'}
    await team.submit("ana", form, Title="2027", **typed)
    assert not tickets.read_text()

    model.will(uses("tracker_find", words="2027"), uses("tracker_find", words="hours=2"))
    card = team.thread(thread)[-1]
    await team.click("ana", card, "Approve")
    await team.click("ana", card, "Approve")
    assert tickets.read_text() == "2027 5 high ['hall', '2F'] hours=2\n"
    assert model.results[-1]["result"] == tickets.read_text().splitlines()
    # Nobody typed the second search, and it comes after text from outside.
    assert "tracker: find" in team.thread(thread)[-1].text
    assert "Approve" in team.thread(thread)[-1].buttons


async def test_a_write_that_loses_its_server_is_in_doubt_and_is_not_sent_again(
    nodbot, toml, tickets
):
    async with nodbot(toml, yes=True, NODBOT_TOOL_SECONDS="60") as call:
        assert (await call("tracker_add", title="die")).status == "unknown"
        found = await call.result("tracker_find", words="die")
        assert found == {"result": ["die 1 None None None"]}


async def test_a_program_gets_only_its_own_secrets_and_is_replaced_when_it_hangs(
    nodbot, tickets, monkeypatch, capfd
):
    monkeypatch.setenv("SLACK_BOT_TOKEN", "xoxb-not-for-servers")
    monkeypatch.setattr("integrations.mcp.server._PROBE_SECONDS", 1)
    async with nodbot(STDIO, yes=True, NODBOT_TOOL_SECONDS="60") as call:
        first = (await call.result("tracker_process"))["result"]
        async with stalled(call, tickets, wholly=True):
            assert (await call("calculate", expression="1 + 1")).status == "done"
        assert await call.result("tracker_add", title="after") == {"result": "added"}
        second = (await call.result("tracker_process"))["result"]
    assert {"TRACKER_TOKEN", "SLACK_BOT_TOKEN"} & set(first["environment"]) == {"TRACKER_TOKEN"}
    assert TOKEN not in capfd.readouterr().err
    assert first["id"] != second["id"]
    for process in (first, second):
        with pytest.raises(ProcessLookupError):
            os.kill(process["id"], 0)


async def test_a_server_that_is_down_costs_only_its_own_tools_until_it_is_back(
    nodbot, host, tickets, caplog
):
    host.down = True
    async with nodbot(host.toml) as call:
        assert "no tool called tracker_find" in await call.error("tracker_find", words="a")
    assert "missing until Nodbot is restarted" in caplog.text

    host.down = False
    async with nodbot(host.toml, yes=True) as call:
        host.down = True
        assert "nothing was sent" in await call.error("tracker_add", title="lost")

    async with nodbot(host.toml, yes=True) as call:
        assert "nothing was sent" in await call.error("tracker_add", title="lost")
        assert (await call("calculate", expression="1 + 1")).status == "done"
        host.down = False
        await call.result("tracker_add", title="back")
    assert tickets.read_text() == "back 1 None None None\n"


async def test_an_older_server_that_forgets_its_session_gets_a_new_one(nodbot, host, tickets):
    host.old_protocol = True
    async with nodbot(host.toml, yes=True) as call:
        host.forgotten |= host.sessions
        await call.result("tracker_add", title="once")
    assert (len(host.sessions), tickets.read_text()) == (2, "once 1 None None None\n")


async def test_a_slow_call_holds_up_no_other(nodbot, host, tickets):
    async with nodbot(host.toml) as call, stalled(call, tickets) as slow:
        found = await asyncio.gather(*(call.result("tracker_find", words="x") for _ in range(3)))
        assert (found, slow.done()) == ([{"result": []}] * 3, False)


async def test_a_refusal_is_a_failure_and_a_proxys_time_out_leaves_a_write_in_doubt(nodbot, host):
    async with nodbot(host.toml, yes=True) as call:
        assert "No: refuse [secret]" in await call.error("tracker_add", title=f"refuse {TOKEN}")
        host.status_of_calls = 504
        assert (await call("tracker_add", title="a")).status == "unknown"
        assert (await call("tracker_find", words="a")).status == "failed"


async def test_the_operator_decides_what_is_offered_and_what_is_a_read(nodbot, host):
    async with nodbot(f'{host.toml}tools = ["add", "find"]\nprivate = true') as call:
        *_, add, find = call.app.toolbox.tools.values()
        assert (add.name, find.name) == ("tracker_add", "tracker_find")
        assert (add.untrusted, find.untrusted, find.private) == (True, True, True)
        assert list(find.sends_out) == ["words", "limit"]
        assert (await call("tracker_add", title="a")).status == "pending"


async def test_doctor_lists_the_tools_and_names_a_misspelt_read(findings, host):
    good, bad = await findings(host.toml.replace('"stall"', '"stal"'))
    assert (good[0], "tracker_add (write), tracker_find (read)" in good[1]) == (True, True)
    assert (bad[0], "names stal, which the server doesn't have" in bad[1]) == (False, True)


async def test_doctor_says_why_each_server_is_dead(findings, host):
    def python(code):
        return f"command = {json.dumps(sys.executable)}\nargs = ['-c', {json.dumps(code)}]"

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        causes = {
            'command = "no-such-program --stdio"': "No such file or directory), and arguments",
            python("exit('bad token ${TRACKER_TOKEN}')"): "(bad token [secret])",
            python("import sys; sys.stdin.read()") + "\nstart_seconds = 0.2": "in 0.2 seconds",
            f'url = "{host.url}"': "HTTP 401",
            f'url = "http://127.0.0.1:{closed.getsockname()[1]}"': "ConnectError",
        }
        toml = "".join(f"[mcp.dead{n}]\n{entry}\n" for n, entry in enumerate(causes))
        *dead, alive = await findings(toml + host.toml)
    for (healthy, text), cause in zip(dead, causes.values(), strict=True):
        assert (healthy, cause in text) == (False, True), text
    assert alive[0]


async def test_the_sdk_is_needed_only_when_a_server_is_named(nodbot, monkeypatch):
    for name in ("mcp", "jsonschema", "tools.mcp", "integrations.mcp.server"):
        monkeypatch.setitem(sys.modules, name, None)
    async with nodbot("") as call:
        assert (await call("calculate", expression="1 + 1")).status == "done"
    with pytest.raises(BadInput, match="`mcp` extra"):
        await nodbot(STDIO).__aenter__()
