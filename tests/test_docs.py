"""The manual agrees with the code: its references are whole, its links and examples work."""

import re
from argparse import _SubParsersAction
from typing import get_args, get_origin
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt
from prometheus_client import Counter
from prometheus_client.metrics import MetricWrapperBase
from pydantic import BaseModel

from bot.cli.main import _parser
from bot.commands.builtin import COMMANDS
from bot.config.settings import Settings, read_settings
from bot.config.toml_file import Config
from bot.diagnostics import metrics
from bot.extensions import check_tools_named
from tests.paths import PROJECT
from tools.builtin import BUILTIN

PAGES = [PROJECT / "README.md", PROJECT / "README.ko.md", PROJECT / "CHANGELOG.md"]
PAGES += [*PROJECT.glob("docs/*.md"), *PROJECT.glob("examples/*/README.md")]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda p: str(p.relative_to(PROJECT)))


def text_of(name):
    return (PROJECT / "docs" / name).read_text("utf-8")


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def table(headings, rows):
    lines = [f"| {' | '.join(cells)} |" for cells in (headings, *rows)]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]])


def tools_table():
    def row(tool):
        required = tool.schema["parameters"].get("required", ())
        arguments = ", ".join(f"`{name}{'?' * (name not in required)}`" for name in tool.parameters)
        effect = tool.effect.value + ", private" * tool.private
        does = re.split(r"(?<=\.)\s", tool.schema["description"])[0]
        return tool.category, f"`{tool.name}`", arguments, effect, does

    headings = "Category", "Tool", "Arguments", "Effect", "Does"
    return table(headings, sorted(map(row, BUILTIN.values())))


def chat_table():
    def row(command):
        options = [o.name.upper() if o.required else f"[{o.name.upper()}]" for o in command.options]
        example = command.example.en and f"`/nod {command.name} {command.example.en}`"
        return f"`{' '.join(['/nod', command.name, *options])}`", command.summary.en, example

    return table(("Command", "Does", "Example"), map(row, COMMANDS.values()))


def command_line_table():
    def row(name, parser):
        options = [each.option_strings or [each.metavar] for each in parser._actions[1:]]
        return f"`nodbot {name}`", ", ".join(f"`{o[0]}`" for o in options), parser.description

    (commands,) = (each for each in _parser()._actions if isinstance(each, _SubParsersAction))
    return table(("Command", "Takes", "Does"), [row(*each) for each in commands.choices.items()])


@pytest.mark.parametrize(
    ("page", "generate"),
    [("tools.md", tools_table), ("commands.md", chat_table), ("commands.md", command_line_table)],
)
def test_a_reference_table_is_what_the_code_gives(page, generate):
    if f"\n{generate()}\n\n" not in text_of(page):
        pytest.fail(f"Put this in docs/{page}:\n\n{generate()}", pytrace=False)


def test_every_setting_is_listed_with_its_default():
    listed = re.findall(r"^\| `([A-Z_]+)` \| (?:`(.+?)` )?\|", text_of("settings.md"), re.M)
    assert dict(listed) == {
        field.alias: str(field.default) if isinstance(field.default, str | int | float) else ""
        for field in Settings.model_fields.values()
    }


def keys_of(shape, path=()):
    """Databases and MCP servers have their keys on their own pages."""
    if isinstance(shape, type) and issubclass(shape, BaseModel):
        for name, field in shape.model_fields.items():
            elsewhere = name in ("databases", "mcp")
            inner = [] if elsewhere else list(keys_of(field.annotation, (*path, name)))
            yield from inner or [".".join((*path, name))]
    else:
        for part in get_args(shape):
            yield from keys_of(part, (*path, "NAME") if get_origin(shape) is dict else path)


def test_every_key_of_the_toml_is_listed():
    cells = re.findall(r"^\| (`[a-z].*?) \|", text_of("settings.md"), re.M)
    assert set(re.findall(r"`(.+?)`", " ".join(cells))) == set(keys_of(Config))


def test_every_metric_is_listed():
    assert set(re.findall(r"^\| `(nodbot_\w+)`", text_of("operations.md"), re.M)) == {
        each._name + "_total" * isinstance(each, Counter)
        for each in vars(metrics).values()
        if isinstance(each, MetricWrapperBase)
    }


def anchors_of(page):
    tokens = tokens_of(page)
    titles = [tokens[at + 1].content for at, t in enumerate(tokens) if t.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links_of(page):
    inline = [child for token in tokens_of(page) for child in token.children or ()]
    links = [each.attrs.get("href") or each.attrs.get("src") for each in inline]
    for link in (unquote(each) for each in links if each and ":" not in each):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


@each_page
def test_links_resolve(page):
    for target, anchor in links_of(page):
        assert target.exists()
        assert not anchor or anchor in anchors_of(target), target


@each_page
def test_the_source_files_that_a_page_names_exist(page):
    named = re.findall(r"`((?:bot|tools|integrations|tests)/[\w/.]*)`", page.read_text("utf-8"))
    assert [path for path in named if not (PROJECT / path).exists()] == []


def test_the_readme_leads_to_every_page():
    assert set(PROJECT.glob("docs/*.md")) <= {target for target, _ in links_of(PAGES[0])}


@pytest.mark.parametrize(
    "example",
    [
        pytest.param(token.content, id=f"{page.name}:{token.map[0] + 1}")
        for page in PAGES
        for token in tokens_of(page)
        if token.info == "toml" and not token.content.startswith("[project")
    ],
)
def test_a_toml_example_loads(example, tmp_path):
    (file := tmp_path / "nodbot.toml").write_text(example, "utf-8")
    named = dict.fromkeys(re.findall(r"\$\{(\w+)\}", example), "secret")
    own = {"NODBOT_CONFIG": str(file), "NODBOT_TZ": "UTC", "NODBOT_TEAM_DOMAINS": "example.com"}
    settings = read_settings(named | own)
    assert settings.config.model_fields_set
    check_tools_named(settings, BUILTIN)
