import random

import pytest

from bot.chat.parts import parts_of
from bot.chat.splitting import size
from bot.chat.views import Notice, Reply
from bot.platforms.discord import components
from bot.platforms.discord.adapter import Discord
from bot.platforms.slack import blocks
from bot.platforms.slack.adapter import Slack
from tests.fakes import block_kit
from tests.fakes.answers import WORD, answer


@pytest.fixture(autouse=True)
def never_as_a_file(monkeypatch):
    monkeypatch.setattr("bot.chat.parts.MAX_MESSAGES", 1000)


def sample(seed):
    chance = random.Random(seed)
    return answer(chance, 100_000 if seed % 10 == 0 else chance.randint(1, 15_000))


def on_discord(view):
    return [components.message(part)["content"] for part in parts_of(view, Discord.limits)]


@pytest.mark.parametrize("seed", range(40))
async def test_any_answer_fits_discord_whole_with_balanced_fences(seed):
    text = sample(seed)
    sent = on_discord(Reply(markdown=text))
    assert all(size(each) <= 2000 and each.count("```") % 2 == 0 for each in sent)
    assert WORD.findall("".join(sent)) == WORD.findall(text)
    plain = on_discord(Notice(text=text, mention="discord:1"))
    assert all(size(each) <= 2000 for each in plain)
    assert WORD.findall("".join(plain)) == WORD.findall(text)


@pytest.mark.parametrize("seed", range(40))
def test_any_answer_fits_slack_whole_and_pings_nobody(seed):
    text = sample(seed)
    for view in (Reply(markdown=text), Notice(text=text)):
        sent = [blocks.message(part, "tag") for part in parts_of(view, Slack.limits)]
        assert {block_kit.fault_in(each["blocks"]) for each in sent} == {None}
        assert not any(map(block_kit.pings_everyone, sent))
        seen = "".join(block_kit.words(block) for each in sent for block in each["blocks"])
        assert WORD.findall(seen) == WORD.findall(text)


async def test_code_that_spans_parts_keeps_its_language_and_its_lines():
    lines = [f"{n:02}" + "x" * 80 for n in range(30)]
    sent = on_discord(Reply(markdown="\n".join(["```py", *lines, "```"])))
    assert [(each[:6], each[-4:]) for each in sent] == [("```py\n", "\n```")] * 2
    assert [line for each in sent for line in each.split("\n")[1:-1]] == lines


@pytest.mark.parametrize(
    ("markdown", "shown"),
    [
        ("| 이름 | n |\n|---|---|\n| Al | 10 |", "```\n이름  n\n----  --\nAl    10\n```"),
        ("#### Plan", "**Plan**"),
        ("2*3*4 and `2*3*4`", r"2\*3\*4 and `2*3*4`"),
        ("a || b || c", r"a \|| b \|| c"),
        ("**주간 회의**는 3시입니다", "**주간 회의**는 3시입니다"),
        ("run ```ls -l``` now", "run `ls -l` now"),
        ("````md\n```\nx\n```\n````", "```md\n``\u200b`\nx\n``\u200b`\n```"),
    ],
)
async def test_markdown_keeps_its_meaning_on_discord(markdown, shown):
    assert on_discord(Reply(markdown=markdown)) == [shown]
