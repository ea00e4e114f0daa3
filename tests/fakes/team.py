"""A team with Nodbot in its chat. Each act returns once Nodbot has done all that follows."""

from contextlib import AsyncExitStack

from sqlalchemy import select

from bot.approvals.gate import Batch
from bot.chat.places import Place
from bot.config.settings import read_settings
from bot.server.serve import serve
from integrations.mail.importing import import_mail
from tests.integrations.mail.services import letter
from tools.builtin import BUILTIN


class Team:
    def __init__(self, chat, clock, environment):
        self.chat = chat
        self.clock = clock
        self.environment = environment
        self.tools = dict(BUILTIN)
        self.thread, self.dms, self.asides = chat.thread, chat.dms, chat.asides
        self.posts = chat.posts
        self._running = AsyncExitStack()

    async def start(self):
        settings, extra = read_settings(self.environment), await self.chat.platforms()
        serving = serve(settings, clock=self.clock, tools=self.tools, extra=extra)
        self.app = await self._running.enter_async_context(serving)
        await self.chat.connected()

    async def stop(self):
        await self._running.aclose()
        await self.chat.disconnected()

    async def restart(self, *tools, **settings):
        await self.stop()
        self.environment |= settings
        self.tools |= {tool.name: tool for tool in tools}
        await self.start()
        await self.app.idle()

    async def wait(self, **span):
        self.clock.advance(**span)
        await self.app.idle()

    async def rows(self, table):
        return await self.app.store.rows(select(table).order_by(*table.primary_key))

    async def person(self, who):
        return await self.app.people.get(self.chat.name, self.chat.id_of(who))

    async def link(self, who, login):
        await self.app.accounts.link(await self.person(who), login)

    async def read(self, who, tool, **arguments):
        person = await self.person(who)
        batch = Batch("test", person, Place.direct(person.id), self.clock())
        return (await self.app.gate.call(batch, tool, arguments)).result

    async def events(self, who):
        """All of 2027 in their calendar."""
        return (await self.read(who, "list_events", start="2027-01-01", end="2028-01-01"))["events"]

    async def inbox(self, who):
        return (await self.read(who, "search_email", limit=100))["messages"]

    async def receive(self, who, subject="Budget", **more):
        """Put a mail in their built-in inbox."""
        await import_mail(
            self.app.store, self.chat.id_of(who), letter(subject, **more), self.clock()
        )

    def __getattr__(self, act):
        """`mention`, `say`, `dm`, `command`, `click` and whatever else the chat rig offers."""

        async def and_settle(*arguments, **options):
            result = await getattr(self.chat, act)(*arguments, **options)
            await self.app.idle()
            return result

        return and_settle
