"""In any order of questions, edits, deletions and shares, a word reaches only those who may see it.

The model repeats every marked word of its prompt, so whatever a prompt holds is also posted.
"""

import json
import random
import re
from itertools import count

import pytest

from tests.fakes.model import uses
from tools import Context, Effect, tool

PEOPLE = ("ana", "ben")
MARK = re.compile(r"(?:own[a-z]+|team|said)x\d+")
numbers = count(100)


@tool(category="test", effect=Effect.READ, private=True)
async def own_data(ctx: Context):
    """Stands for mail."""
    return f"own{ctx.asker.name.lower()}x{next(numbers)}"


@tool(category="test", effect=Effect.READ)
async def team_data(ctx: Context):
    """Stands for imported files."""
    return f"teamx{next(numbers)}"


def marks(text):
    return set(MARK.findall(text))


class Office:
    def __init__(self, team, model, seed):
        self.team, self.model, self.random = team, model, random.Random(seed)
        self.threads = {}
        """Whether outsiders read each."""
        self.said = {}
        """Where each typed word that still stands was typed."""
        self.gone = set()
        self.cleared = {}
        """By thread, the words that were shared there or stood there before an outsider came."""
        self.shared = set()
        self.outsider_joined = False

    def may_read(self, place, word):
        if word in self.cleared.get(place, ()):
            return True
        if place in PEOPLE:  # they are in every channel
            others = {each for each in PEOPLE if each != place}
            private = word[3:6] in others or self.said.get(word) in others
            return not private or word in self.shared
        if word.startswith("team"):
            return not self.threads[place]
        return word.startswith("said") and (word in self.gone or self.said[word] == place)

    async def ask(self):
        who, word = self.random.choice(PEOPLE), f"saidx{next(numbers)}"
        wanted = self.random.choice([None, "own_data", "team_data"])
        first = len(self.model.requests)
        self.model.will(*[uses(wanted)] * bool(wanted), self.repeat)
        place = self.random.choice([who, "team", "outside", *self.threads, *self.threads])
        if place == who:
            await self.team.dm(who, word)
        elif place in self.threads:
            await self.team.mention(who, word, place)
        else:
            outside = place == "outside"
            channel = self.team.chat.shared_channel if outside else None
            place = await self.team.mention(who, word, channel=channel)
            self.threads[place] = outside or self.outsider_joined
        self.said[word] = place
        prompts = [marks(json.dumps(each)) for each in self.model.requests[first:]]
        assert word in prompts[0]
        assert all(self.may_read(place, each) for each in prompts[0]), (place, prompts[0])
        assert not set().union(*prompts) & (self.gone - self.shared)

    def repeat(self, request):
        return "I saw " + " ".join(sorted(marks(json.dumps(request))))

    async def change(self):
        if standing := sorted(self.said.keys() - self.gone):
            self.gone.add(word := self.random.choice(standing))
            if self.random.random() < 0.5:
                await self.team.delete(word)
            else:
                await self.team.edit(word, "never mind")

    async def share(self):
        who = self.random.choice(PEOPLE)
        if offered := [each for each in self.team.dms(who) if "Share" in each.buttons]:
            before = {thread: len(self.team.thread(thread)) for thread in self.threads}
            await self.team.click(who, answer := self.random.choice(offered), "Share")
            (thread,) = (each for each in before if len(self.team.thread(each)) > before[each])
            self.cleared[thread] = self.cleared.get(thread, set()) | marks(answer.text)
            self.shared |= marks(answer.text)

    async def let_in_outsider(self):
        if not self.outsider_joined:
            for thread in self.threads:
                self.cleared[thread] = self.cleared.get(thread, set()) | self.posted(thread)
                self.threads[thread] = True
            self.outsider_joined = True
            await self.team.let_in_outsider()

    def posted(self, place):
        seen = self.team.dms(place) if place in PEOPLE else self.team.thread(place)
        return marks(" ".join(each.text for each in seen))


@pytest.mark.parametrize("seed", range(3))
async def test_no_marked_word_reaches_those_who_may_not_see_it(team, model, seed):
    await team.restart(own_data, team_data, NODBOT_TURNS_PER_MINUTE="100")
    office = Office(team, model, seed)
    acts = [*[office.ask] * 18, *[office.change] * 4, *[office.share] * 3, office.let_in_outsider]
    office.random.shuffle(acts)
    for act in acts:
        await act()
        for place in (*PEOPLE, *office.threads):
            assert [word for word in office.posted(place) if not office.may_read(place, word)] == []
