"""`nodbot eval`, with a model behind a real endpoint and an operator who has real services."""

import json
import os
from argparse import Namespace
from pathlib import Path

import pytest

from bot.cli import evaluate
from bot.evaluation.files import read_cases
from integrations.failures import BadInput
from tests.fakes.model import Refusal, call, calls, uses

SUM = "cases:\n- {id: sum, ask: Add 2 and 3, calls: [calculate: {expression: 2+3}], says: 5}\n"
HELLOS = "cases:\n" + "".join(f"- {{id: {n}, ask: Hi, calls: []}}\n" for n in range(5))
PLUGIN = '''
from pathlib import Path
from tools import Context, tool

async def look(ctx, arguments):
    Path("touched").touch()

@tool(category="calendar", resolve=look, before=look)
async def book_room(ctx: Context, room: int):
    """Book a room."""
    Path("touched").touch()
'''


@pytest.fixture
def score(environment, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", dict(environment))
    monkeypatch.setattr("bot.cli.startup.log_to", lambda *_: None)

    async def run(cases, toml="", **given):
        write("cases.yaml", cases)
        write("nodbot.toml", toml)
        usual = {"model": None, "calling": None, "sample": None, "json": True, "verbose": False}
        run.status = await evaluate.main(Namespace(files=["cases.yaml"], **usual | given))
        out, run.err = capsys.readouterr()
        return json.loads(out)["runs"] if (usual | given)["json"] else out

    return run


def write(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def named(model, name, more=""):
    url = model.settings["OPENAI_BASE_URL"]
    return f'[models.{name}]\nurl = "{url}"\nkey = "OPENAI_API_KEY"\nmodel = "{name}"\n{more}\n'


async def test_each_way_gets_a_table_with_tokens_and_cost(score, model):
    model.will(uses("calculate", expression="3+2"), "5", uses("calculate", expression="3*2"), "6")
    toml = named(model, "big", "price = {input = 10, output = 50}") + named(model, "unasked")
    out = await score(SUM, toml, model=["big"], calling=["json", "react"], json=False, verbose=True)
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in out.splitlines()]
    json_row, react_row = (row for row in rows if row and row[0].startswith("big"))
    assert json_row[:6] == ["big, json", "1/1", "1/1", "1/1", "-", "-"]
    assert react_row[:4] == ["big, react", "0/1", "1/1", "0/1"]
    assert json_row[7:] == ["2", "100", "0", "10", "$0.0030"]
    assert 'called calculate {"expression": "3*2"}' in score.err
    assert score.status == 0


async def test_a_refused_way_is_not_reported_as_used(score, model):
    model.lacks = {"tools"}
    model.will(uses("calculate", expression="2+3"), "5")
    (run,) = await score(SUM)
    assert (run["calling_asked"], run["calling"]) == ("native", "json")
    assert run["total"]["passed"] == {"count": 1, "of": 1}


async def test_nothing_of_the_operators_is_touched(score, model, smtp, lookups, tmp_path):
    write("rooms.py", PLUGIN)
    toml = """plugins = ["rooms.py"]
        [databases.shop]
        url = "sqlite:///shop.db"
        [mcp.tracker]
        command = "touch"
        args = ["touched"]
    """
    os.environ["DATABASE_URL"] = f"sqlite:///{tmp_path}/real.db"
    os.environ["NODBOT_HOME"] = f"{tmp_path}/real"
    outside = [
        call("get_exchange_rate", from_currency="USD", to_currency="EUR"),
        call("get_stock_price", company="AAPL"),
        call("search_web", query="news"),
        call("read_url", url=f"{lookups.url}/searxng/search"),
        call("book_room", room=4),
    ]
    mail = call("send_email", to=["kim@example.com"], subject="Hi", body="Hi")
    model.will(calls(*outside, mail, call("describe_database", database="shop")), "Done.")
    case = "cases:\n- {id: a, ask: Go, calls: [book_room: {room: 4}, list_notes]}"
    (run,) = await score(case, toml)
    *held, sent, described = run["cases"][0]["calls"]
    assert [list(each["result"]) for each in held] == [["not_run"]] * 5
    assert (sent["result"]["delivered"], described["status"]) == (False, "failed")
    assert (smtp.mails, lookups.requests) == ([], [])
    assert {"touched", "real", "real.db", "shop.db"} & set(os.listdir()) == set()  # noqa: PTH208


async def test_a_turn_ends_at_its_lookup_so_that_no_answer_is_made_up(score, model):
    model.will(uses("get_exchange_rate", from_currency="달러", to_currency="krw"))
    case = "{id: a, ask: 환율, calls: [get_exchange_rate: {from_currency: USD, to_currency: KRW}]}"
    (run,) = await score(f"cases: [{case}]")
    (result,) = run["cases"]
    assert (result["passed"], result["reply"], len(model.requests)) == (True, "", 1)


async def test_a_case_may_bring_its_own_tools_and_earlier_turns(score, model):
    model.will(uses("open_ticket", title="Printer on fire", urgent=True))
    (run,) = await score("""
        cases:
        - id: a
          earlier: [[Open a ticket, "About what?"]]
          ask: The printer
          tools:
          - name: open_ticket
            parameters: {properties: {title: {type: string}, urgent: {type: boolean}}}
          calls: [open_ticket: {title: {has: [printer]}, urgent: true}]
    """)
    (request,) = model.requests
    assert [each["function"]["name"] for each in request["tools"]] == ["open_ticket"]
    assert request["messages"][2]["content"] == "About what?"
    assert run["cases"][0]["passed"]


async def test_an_outage_is_neither_a_pass_nor_a_miss(score, model):
    model.will("Hello", *[Refusal(503)] * 3)
    (run,) = await score(HELLOS)
    assert (run["total"]["passed"], run["not_answered"]) == ({"count": 1, "of": 1}, 4)
    assert score.status == 1


async def test_a_model_that_cannot_be_opened_costs_the_others_nothing(score, model):
    model.will("Hello")
    toml = named(model, "good") + named(model, "bad").replace("OPENAI_API_KEY", "OTHER_KEY")
    (run,) = await score(HELLOS, toml, sample=1)
    assert (run["model"], score.status) == ("good", 1)
    assert "bad was not scored. OTHER_KEY is missing" in score.err


async def test_wrong_options_are_named(score, model):
    with pytest.raises(BadInput, match=r"no model called “bgi”\. There are: big, embedded"):
        await score(SUM, named(model, "big"), model=["bgi"])
    with pytest.raises(BadInput, match="--sample"):
        await score(SUM, sample=0)


def test_json_is_read_as_json(tmp_path):
    written = {"cases": [{"id": 1, "ask": "안녕 👋", "calls": []}]}
    write(tmp_path / "cases.json", "\ufeff" + json.dumps(written, indent="\t"))
    assert read_cases(tmp_path / "cases.json").cases[0].ask == "안녕 👋"


def one(lines):
    return f"cases:\n- id: a\n  ask: Hi\n  {lines}\n"


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "needs `cases:`"),
        ("cases: []", "`cases` in cases.yaml is wrong: it is empty"),
        (SUM.encode("utf-16"), "Save it again as UTF-8"),
        ("cases:\n\t- id: a", "YAML at line 2"),
        (one("calls: []\n  ask: Again"), "line 5: “ask” comes twice"),
        (one("call: []"), "`call` in case “a” of cases.yaml is wrong: there is no such key"),
        (one(""), "`calls` in case “a” of cases.yaml is wrong: it is missing"),
        (one("calls: [{tool: a, arguments: {}}]"), "a call is one tool with its arguments"),
        (one("calls: [remember: {text: {has: milk}}]"), "`any` and `has` take a list"),
        (SUM + SUM.removeprefix("cases:\n"), "two cases have the id “sum”"),
        ("world: {now: 3/4/2027}\n" + SUM, "`world.now` .* isn't an ISO time"),
        (one("calls: [calculat]"), "Case “a” of cases.yaml .* Did you mean calculate?"),
        (one("calls: [calculate: {sum: 1}]"), "no parameter “sum”. It has: expression"),
        (one("calls: [cancel_event: {id: $nothing}]"), "Its own call of cancel_event fails"),
        ("world: {reminders: {r: {when: 2001-01-01T09:00, text: x}}}\n" + SUM, "world of .* “r”"),
    ],
)
async def test_a_bad_file_is_refused_before_any_model_is_asked(score, model, content, said):
    with pytest.raises(BadInput, match=said):
        await score(content)
    assert model.requests == []
