import re

import pytest

from bot.config.settings import read_settings
from bot.extensions import examine, extended
from integrations.failures import BadInput
from tests.fakes.model import uses
from tests.paths import PROJECT
from tools import tool
from tools.builtin import BUILTIN

HEAD = "from tools import tool, Context, Effect\n"
HELLO = (
    HEAD
    + '''
@tool(category="fun", effect=Effect.READ)
async def hello(ctx: Context, name: str) -> str:
    """Greet someone."""
    return f"안녕, {name}"
'''
)
TYPED = """
from __future__ import annotations
import enum, json
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pydantic import BaseModel
from tools import tool, Context, Effect

class Size(enum.Enum):
    SMALL = "small"
    LARGE = "large"

@dataclass
class Box:
    size: Size
    kilos: Decimal

class Address(BaseModel):
    city: str

@dataclass
class Parcel:
    boxes: list[Box]
    to: Address
    day: date

@tool(category="post")
async def ship(ctx: Context, size: Size, boxes: list[Box], to: Address) -> Parcel:
    return Parcel([*boxes, Box(Size[size.name], boxes[0].kilos * 2)], to, ctx.now.date())

@tool(category="post")
async def echo(ctx, text):
    return json.loads(text)
"""


@pytest.fixture
def plugin(tmp_path):
    def write(source, name="mine.py", **options):
        (tmp_path / name).write_text(source, **{"encoding": "utf-8"} | options)
        return f'plugins = ["{name}"]'

    return write


async def test_the_example_in_the_docs_works(nodbot, plugin):
    page = (PROJECT / "docs" / "plugins.md").read_text(encoding="utf-8")
    source = re.search(r"```python\n(.+?)```", page, re.S)[1]
    assert len(source.splitlines()) <= 10
    async with nodbot(plugin(source)) as call:
        assert await call.result("split_bill", total=100, people=3) == {"each": 33.33}


async def test_a_file_may_come_from_windows_print_and_import_its_neighbour(nodbot, plugin, capsys):
    plugin("WORD = 'beside'", "nodbot_test_neighbour.py")
    source = f"from nodbot_test_neighbour import WORD\nprint(WORD)\n{HELLO}"
    source += "from tools.calculate import calculate\n"
    plugin(source, "calendar.py", encoding="utf-8-sig", newline="\r\n")
    async with nodbot('plugins = ["calendar.py", "./calendar.py"]') as call:
        assert await call.result("hello", name="Ana") == "안녕, Ana"
    assert capsys.readouterr() == ("", "beside\n")


async def test_a_tool_that_does_not_say_is_a_write_and_its_types_survive_the_card(
    team, model, configure, plugin
):
    await team.restart(**configure(plugin(TYPED)))
    boxes = [{"size": "small", "kilos": "1.10"}]
    model.will(uses("ship", size="small", boxes=boxes, to={"city": "Seoul"}))
    thread = await team.mention("ana", "ship it")
    form = await team.click("ana", team.thread(thread)[-1], "Edit")
    await team.submit("ana", form, Size="large")
    await team.restart()
    model.will("Shipped.")
    await team.click("ana", team.thread(thread)[-1], "Approve")
    assert model.results[0]["result"] == {
        "boxes": [*boxes, {"size": "large", "kilos": "2.20"}],
        "to": {"city": "Seoul"},
        "day": "2027-02-10",
    }


async def test_a_result_may_be_of_any_json_kind(nodbot, plugin):
    kinds = {"null": None, "0": 0, "false": False, '""': "", "[]": [], "{}": {}, "[1.5]": [1.5]}
    async with nodbot(plugin(TYPED), yes=True) as call:
        for text, value in kinds.items():
            assert repr(await call.result("echo", text=text)) == repr(value)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (None, "there is no file at"),
        ("\nimport no_such_package", "line 2: ModuleNotFoundError: No module named 'no_such_pa"),
        ("def (", "SyntaxError: invalid syntax (mine.py, line 1)"),
        ("raise SystemExit('set a key\\nfirst')", "SystemExit: set a key."),
        (HEAD, "it has no tool"),
        (HELLO.replace("async ", ""), "must be an async function"),
        (HELLO.replace("hello", "send_email"), "send_email has the name of another tool"),
        (HELLO.replace("hello", "인사"), "인사 needs a name"),
        (HELLO.replace("hello", "h" * 65), "needs a name"),
        (HELLO.replace("Effect.READ", "'send'"), "'send' is not a valid Effect"),
        (HELLO.replace("READ", "READ, title='Hi'"), "needs Text("),
        (HELLO.replace("READ", "READ, sends_out='name'"), "`sends_out`"),
        (HELLO.replace("ctx: Context, ", ""), "must take `ctx: Context` first"),
        (HELLO.replace("name: str", "**name"), "must name each parameter"),
        (HELLO.replace("name: str", "name: 'Missing'"), "'Missing' is not defined"),
        (HELLO.replace("name: str", "name: memoryview"), "type can't be used"),
        (HELLO.replace("name: str", "replaces: str"), "`replaces`"),
    ],
    ids=lambda value: (value or "")[-25:],
)
async def test_a_fault_is_one_line_with_the_file_and_the_cause(configure, plugin, source, cause):
    settings = read_settings(configure(plugin(source) if source else 'plugins = ["mine.py"]'))
    with pytest.raises(BadInput) as raised:
        await extended(BUILTIN, settings).__aenter__()
    (line,) = str(raised.value).splitlines()
    assert line.startswith("The plug-in mine.py can't be used: ")
    assert cause in line


async def test_an_installed_package_adds_its_tools_and_doctor_goes_on_after_a_fault(
    configure, plugin, tmp_path, monkeypatch
):
    plugin(HELLO, "nodbot_test_package.py")
    plugin(TYPED, "nodbot_test_post.py")
    (tmp_path / "greeter-1.dist-info").mkdir()
    plugin("Name: greeter\nVersion: 1", "greeter-1.dist-info/METADATA")
    entries = "a = nodbot_test_package\nb = nodbot_test_gone\nc = nodbot_test_post:ship"
    plugin(f"[nodbot.tools]\n{entries}", "greeter-1.dist-info/entry_points.txt")
    monkeypatch.syspath_prepend(tmp_path)
    found = [each async for each in examine(read_settings(configure('plugins = ["."]')))]
    assert [each.healthy for each in found] == [False, True, False, True]
    assert "ends in .py" in found[0].text
    assert found[1].text == "The plug-in a (nodbot_test_package) adds hello."
    assert "b (nodbot_test_gone) can't be used: ModuleNotFoundError" in found[2].text
    assert found[3].text.endswith("adds ship.")


def test_an_unknown_needs_is_refused():
    async def look(ctx):
        """Look."""

    with pytest.raises(TypeError, match="unknown `needs`"):
        tool(category="office", needs="database")(look)
