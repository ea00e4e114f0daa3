"""Times a click, a command and a mail search while 300 other people wait on hung servers.

Usage: python -m benchmarks.stalls [PEOPLE]
"""

import argparse
import asyncio
import logging
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from itertools import count
from typing import Any

from sqlalchemy import func, select

from bot.app import App
from bot.chat.events import Click, Command, Event, HomeOpened, Message
from bot.chat.places import Place
from bot.chat.platform import Platform, Profile
from bot.chat.views import Card, Notice, Reply, View
from bot.config.settings import read_settings
from bot.server.serve import serve
from integrations.accounts.login import Login
from integrations.store.tables import inbox
from tests.fakes.dovecot import Dovecot
from tests.fakes.hung import HungServer
from tests.fakes.obedient_model import ObedientModel
from tests.fakes.smtp import MailServer, signs_in
from tests.integrations.mail.services import NOON, imap_login, letter

ROUNDS = 15
MAX_SECONDS = 55
_numbers = count()


class MemoryChat(Platform):
    """A platform that takes every post at once."""

    name = "chat"

    def __init__(self) -> None:
        self.posts = defaultdict[str | None, asyncio.Queue[View]](asyncio.Queue)

    async def profile(self, person_id: str) -> Profile:
        return Profile(name=person_id, member=True, zone="UTC")

    async def post(self, place: Place, view: View, tag: str) -> str:
        self.posts[place.reader].put_nowait(view)
        return tag


def _from(who: str) -> dict[str, Any]:
    return {"key": f"event{next(_numbers)}", "sender": who, "place": Place.direct(who)}


class Bystanders:
    """People whose own servers are healthy. Each round has a new one, with no history."""

    def __init__(self, app: App, chat: MemoryChat, mailbox: Login) -> None:
        self._app, self._chat, self._mailbox = app, chat, mailbox

    async def measure(self) -> dict[str, list[float]]:
        times = defaultdict(list)
        for _ in range(ROUNDS):
            who = f"chat:bystander{next(_numbers)}"
            await self._app.accounts.vault.put(who, self._mailbox)
            _, card = await self._timed(
                Message(text="mail lunch", **_from(who)), lambda view: isinstance(view, Card)
            )
            assert isinstance(card, Card)
            click = Click(verb=card.buttons[0].verb, target=card.buttons[0].target, **_from(who))
            command = Command(text="calc 6*7", **_from(who))
            search = Message(text="use search_email", **_from(who))
            for name, event, answer in (
                ("Approve, until the mail is sent and answered", click, '"delivered"'),
                ("`/nod calc`", command, "42"),
                ("A turn that searches mail", search, "Budget"),
            ):
                times[name].append((await self._timed(event, _saying(answer)))[0])
        return times

    async def _timed(self, event: Event, wanted: Callable[[View], bool]) -> tuple[float, View]:
        started = time.perf_counter()
        await self._app.intake.accept(event)
        while not wanted(view := await self._chat.posts[event.sender].get()):
            pass
        return time.perf_counter() - started, view


def _saying(words: str) -> Callable[[View], bool]:
    return lambda view: (
        isinstance(view, Reply | Notice)
        and words in (view.markdown if isinstance(view, Reply) else view.text)
    )


async def _send_crowd(app: App, people: int, caldav: HungServer, imap: HungServer) -> None:
    """Each has a nudge due, opens Home, asks for their agenda and searches their mail."""
    crowd = [f"chat:crowd{number}" for number in range(people)]
    calendar = Login(kind="caldav", address="", url=f"http://127.0.0.1:{caldav.port}")
    for who in crowd:
        await app.accounts.vault.put(who, calendar)
        await app.accounts.vault.put(who, imap_login(imap, f"smtp://127.0.0.1:{imap.port}"))
    # Mail goes first: a command waits ten seconds for a calendar, whatever the settings.
    await asyncio.gather(
        *(app.intake.accept(Message(text="use search_email", **_from(who))) for who in crowd)
    )
    await _until_quiet()
    for who in crowd:
        await app.services.nudges.turn_on(who, "meetings", 10, app.clock())
    await asyncio.gather(*(app.intake.accept(HomeOpened(**_from(who))) for who in crowd))
    await _until_quiet()
    await asyncio.gather(*(app.intake.accept(Command(text="agenda", **_from(w))) for w in crowd))
    await _until_quiet()


async def _until_quiet() -> None:
    """The crowd's requests cost CPU until each has reached its server, or the line for it."""
    while True:
        used = time.process_time()
        await asyncio.sleep(0.2)
        if time.process_time() - used < 0.02:
            return


async def _still_waiting(app: App) -> tuple[int, int]:
    stuck = inbox.c.state == "waiting", inbox.c.sender.startswith("chat:crowd")
    counts = select(func.count(inbox.c.sender.distinct()), func.count()).where(*stuck)
    ((people, requests),) = await app.store.rows(counts)
    return people, requests


def _report(idle: dict[str, list[float]], loaded: dict[str, list[float]]) -> bool:
    print("| Request | Idle | With hung servers | Ratio | Slowest | Result |\n" + "|---" * 6 + "|")
    results = []
    for name, times in loaded.items():
        before, after = statistics.median(idle[name]), statistics.median(times)
        results.append(met := after <= max(2 * before, before + 0.1))
        print(
            f"| {name} | {before * 1000:.0f} ms | {after * 1000:.0f} ms | {after / before:.2f} "
            f"| {max(times) * 1000:.0f} ms | {'met' if met else '**missed**'} |"
        )
    return all(results)


async def main(people: int, dovecot: Dovecot, home: str) -> bool:
    async with (
        ObedientModel().serving() as model,
        MailServer().serving(authenticator=signs_in, auth_require_tls=False) as smtp,
        HungServer().serving() as caldav,
        HungServer().serving() as imap,
    ):
        mailbox = imap_login(dovecot, smtp.settings["SMTP_URL"])
        with dovecot.client(mailbox.username) as client:
            client.append("INBOX", None, NOON, letter("Budget"))
        own = {"NODBOT_HOME": home, "NODBOT_ALLOWED_NETWORKS": "127.0.0.1/32"}
        patience = {"NODBOT_TOOL_SECONDS": "600", "NODBOT_DRAIN_SECONDS": "1"}
        settings = read_settings(model.settings | own | patience)
        async with (
            serve(settings, extra=[chat := MemoryChat()]) as app,
            asyncio.timeout(MAX_SECONDS),
        ):
            bystanders = Bystanders(app, chat, mailbox)
            idle = await bystanders.measure()
            await _send_crowd(app, people, caldav, imap)
            _, at_first = await _still_waiting(app)
            loaded = await bystanders.measure()
            waiting, at_last = await _still_waiting(app)
            met = _report(idle, loaded)
            print(
                f"\n{at_first} of the crowd's {4 * people} requests were waiting before the timing "
                f"and {at_last} after it, from {waiting} people, on {len(caldav.open)} CalDAV and "
                f"{len(imap.open)} IMAP connections."
            )
    return met and waiting == people


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("people", nargs="?", type=int, default=300)
    size = parser.parse_args().people
    logging.disable(logging.WARNING)  # each request that gives up on a hung server logs one
    with Dovecot().serving() as server, tempfile.TemporaryDirectory() as folder:
        sys.exit(not asyncio.run(main(size, server, folder)))
