"""A Discord server: the real discord.py on simcord, with the verbs of the Slack rig."""

import asyncio
import re
from contextlib import asynccontextmanager

import discord
import simcord
from aiohttp import web
from discord.webhook.async_ import AsyncWebhookAdapter
from simcord.backend import cdn, serializers
from simcord.builders import ChannelHandle
from simcord.http import router
from simcord.http.client import FakeWebhookAdapter
from simcord.results import ResponseMessage

from bot.commands.builtin import COMMANDS
from bot.platforms.discord.adapter import Discord
from bot.platforms.discord.client import Client
from tests.fakes import specs
from tests.fakes.base import Observable, Seen, SeenForm, loopback

ZONES = {"ana": "Asia/Seoul", "ben": "America/Los_Angeles", "min": "Asia/Seoul"}


class SimulatedDiscord(Observable):
    name = "discord"

    def __init__(self, clock):
        super().__init__()
        self._clock = clock
        self._jobs = asyncio.Queue()
        self.settings = {}
        self.faults = []
        self.reads_all = True
        self.lists_members = True
        self.features = []
        self.lose_answers = 0
        self.revoked = False

    @asynccontextmanager
    async def serving(self, monkeypatch):
        """simcord wants one task to drive it, so a driver takes the jobs in turn."""
        self._hook_in(monkeypatch)
        driver = asyncio.create_task(self._drive())
        await self._do(self._arrange)
        try:
            async with loopback(web.get("/attachments/{path:.+}", self._file)) as url:
                monkeypatch.setattr(cdn, "CDN_BASE", url)
                yield self
        finally:
            self._jobs.put_nowait(None)
            await driver

    async def _file(self, request):
        content = self.env.backend.cdn.get(f"{cdn.CDN_BASE}{request.path}")
        return web.Response(body=content, status=404 if content is None else 200)

    def _hook_in(self, monkeypatch):
        dispatch = router.dispatch

        def observed(backend, method, path, **request):
            self._keep_time()
            if self.revoked:
                raise simcord.BackendError(401, 0, "401: Unauthorized")
            body = request.get("json")
            if isinstance(body, dict) and ("content" in body or "embeds" in body):
                pings = body.get("allowed_mentions") or {"parse": ["everyone"]}
                if pings.get("parse") or pings.get("roles"):
                    self.faults.append(f"a live mass mention in {method} {path}")
            if fault := specs.fault_in_discord_call(method, path, body):
                self.faults.append(fault)
            try:
                answer = dispatch(backend, method, path, **request)
            except simcord.BackendError as error:
                if error.code == 50035:
                    self.faults.append(str(error))
                raise
            finally:
                self.changed()
            if self.lose_answers and method == "POST" and path.endswith("/messages"):
                self.lose_answers -= 1
                raise ConnectionResetError
            return answer

        async def request(_, *arguments, **options):
            """simcord reroutes webhooks only in its own tasks, and delivery isn't one."""
            return await FakeWebhookAdapter(self.env.backend).request(*arguments, **options)

        def with_locale(interaction, data, read=discord.Interaction._from_data):
            """simcord sends none."""
            user = data.get("member", data)["user"]
            read(interaction, data | {"locale": "ko" if user["username"] == "min" else "en-US"})

        def with_features(backend, guild, write=serializers.guild_create_payload):
            """simcord has none."""
            return write(backend, guild) | {"features": self.features}

        monkeypatch.setattr(serializers, "guild_create_payload", with_features)
        monkeypatch.setattr(discord.Interaction, "_from_data", with_locale)
        monkeypatch.setattr(router, "dispatch", observed)
        monkeypatch.setattr(AsyncWebhookAdapter, "request", request)

    async def _drive(self):
        async with simcord.run(Client((), self._clock, reads_all=False)) as self.env:
            while job := await self._jobs.get():
                work, done = job
                self._keep_time()
                try:
                    done.set_result(await work())
                except Exception as error:
                    done.set_exception(error)

    async def _do(self, work):
        done = asyncio.get_running_loop().create_future()
        self._jobs.put_nowait((work, done))
        return await done

    def _keep_time(self):
        if hasattr(self, "env"):
            backend = self.env.backend
            backend.advance_clock(max(0, (self._clock() - backend.clock.now()).total_seconds()))

    async def _arrange(self):
        env = self.env
        self.guild, elsewhere = env.create_guild("Team"), env.create_guild("Elsewhere")
        self.channel = self.guild.create_text_channel("general")
        self.foreign_channel = elsewhere.create_text_channel("general")
        self.people = {
            who: self.guild.add_member(env.create_user(who, global_name=who.title()))
            for who in (*ZONES, "new")
        }
        self.people["outsider"] = elsewhere.add_member(env.create_user("outsider"))
        self.shared_channel = self.guild.create_news_channel("announcements")
        """One that outsiders read."""
        self.people["guest"] = guest = self.guild.add_member(env.create_user("guest"))
        env.backend.get_member(self.guild.id, guest.id).pending = True
        self.abroad = elsewhere.add_member(self.people["ana"].user)
        self.zones_to_choose = {f"discord:{self.people[who].id}": ZONES[who] for who in ZONES}
        self.me = env.backend.bot_user.id

    async def platforms(self):
        intents = {"reads_all": self.reads_all, "lists_members": self.lists_members}
        self._client = Client([self.guild.id], self._clock, **intents)
        self._client.connect = self._connect
        self._client.locales[f"discord:{self.people['min'].id}"] = "ko"
        self.env.approved_intents = self._client.intents
        await self._do(lambda: self.env.restart_bot(self._client))
        return [Discord(self._client)]

    async def _connect(self):
        """simcord is the gateway."""
        self.changed()
        await asyncio.Event().wait()

    async def connected(self):
        """On PostgreSQL, Nodbot registers its commands and listens once it holds the lease."""
        await self.until(lambda: self._client._intake)
        await self._client.on_ready()

    async def disconnected(self):
        """The client hands on nothing once Nodbot has stopped."""

    # What people do

    def id_of(self, who):
        return f"discord:{self.people[who].id}"

    def channel_tag(self, closed=False):
        return f"<#{(self.foreign_channel if closed else self.channel).id}>"

    def tag(self, who):
        return self.people[who].mention

    async def mention(self, who, text, thread=None, **options):
        return await self.say(who, f"<@{self.me}> {text}", thread, **options)

    async def say(self, who, text, thread=None, channel=None, **options):
        async def send():
            where = self._opened(who, thread) if thread else channel or self.channel
            return await self.people[who].send(where, text, **options)

        said = await self._do(send)
        return thread or said.id

    async def forward(self, who, text, thread=None):
        """Forward a message with this text: to a thread, or else to the bot's direct messages."""

        async def send():
            original = await self.people["ben"].send(self.channel, text)
            where = self._opened(who, thread) if thread else self.people[who].user.dm_channel
            await self.people[who].forward(original, where)

        await self._do(send)

    async def let_in_outsider(self):
        """From now on "guest", whom Nodbot doesn't serve, reads the usual channel."""
        self.features = ["MEMBER_VERIFICATION_GATE_ENABLED"]
        await self.on_server(lambda backend: backend.edit_guild(self.guild.id, {}))

    async def edit(self, old, new):
        """In the last message of a person's that has these words, change them."""
        said = self._written(lambda m: old in m.content)
        await self.alter(said, content=said.content.replace(old, new))

    async def delete(self, words):
        """Delete the last message of a person's that has these words."""
        said = self._written(lambda m: words in m.content)
        await self.on_server(lambda backend: backend.delete_message(said.channel_id, said.id))

    async def delete_file(self, name):
        said = self._written(lambda m: name in [each["filename"] for each in m.attachments])
        await self.alter(said, attachments=[a for a in said.attachments if a["filename"] != name])

    async def alter(self, said, **changes):
        await self.on_server(lambda server: server.edit_message(said.channel_id, said.id, changes))

    async def on_server(self, change):
        """Change simcord's backend, and let the bot hear of it."""

        async def work():
            result = change(self.env.backend)
            await self.env.settle()
            return result

        return await self._do(work)

    def _written(self, wanted):
        everything = (m for channel in self.env.backend.messages for m in self._messages(channel))
        theirs = (m for m in everything if m.author_id != self.me and wanted(m))
        return max(theirs, key=lambda m: m.id)

    def _opened(self, who, thread):
        backend = self.env.backend
        if thread not in backend.channels:
            parent = next(each for each, held in backend.messages.items() if thread in held)
            backend.create_thread(parent, "talk", self.people[who].id, message_id=thread)
        return self._handle(thread)

    async def dm(self, who, text, **options):
        await self._do(lambda: self.people[who].send_dm(text, **options))

    async def speak(self, who, words):
        def send(backend):
            channel = self._direct(who)
            clip = backend.cdn.store_attachment(
                backend.snowflake(), channel, "clip.ogg", words.encode(), None
            )
            clip |= {"duration_secs": 2.0, "waveform": "AAAA"}
            backend.create_message(channel, self.people[who].id, "", attachments=[clip])

        await self.on_server(send)

    async def reply(self, who, seen, text):
        """Reply to one of the bot's direct messages."""
        said, author = seen.raw[0], self.people[who].id
        to = {"channel_id": str(said.channel_id), "message_id": str(said.id)}
        await self.on_server(
            lambda s: s.create_message(said.channel_id, author, text, reference=to)
        )

    async def private_channel(self, name, *people):
        def create(backend):
            reads, me = (
                discord.PermissionOverwrite(view_channel=True),
                simcord.builders.UserHandle(self.env, backend.bot_user),
            )
            rules = {self.people[who]: reads for who in people}
            rules[simcord.MemberActor(self.env, self.guild, me)] = reads
            rules[self.guild.default_role] = discord.PermissionOverwrite(view_channel=False)
            return self.guild.create_text_channel(name, overwrites=rules)

        return await self.on_server(create)

    async def shut_out(self, who, channel):
        stored = self.env.backend.get_channel(channel.id)
        stored.overwrites = [o for o in stored.overwrites if o.target_id != self.people[who].id]

    async def fill(self, who, texts):
        """Messages in the usual channel that came while nobody was listening."""
        for text in texts:
            self.env.backend.create_message(
                self.channel.id, self.people[who].id, text, broadcast=False
            )

    async def alert(self, thread, title, field):
        """An app posts in a thread, with its words in an embed."""
        embed = discord.Embed(title=title, url="https://ops.example/1").add_field(
            name=field[0], value=field[1]
        )

        def post(backend):
            app = self.guild.add_member(self.env.create_user("Ops", bot=True))
            backend.create_message(thread, app.id, "", embeds=[embed.to_dict()])

        await self.on_server(post)

    async def command(self, who, typed, /, thread=None, **options):
        name, _, words = typed.partition(" ")
        options |= {COMMANDS[name].options[0].name: words} if words else {}
        channel, path = self._handle(thread), f"nod {'more ' * COMMANDS[name].rare}{name}"
        result = await self._do(lambda: self.people[who].slash(channel, path, **options))
        assert result.acknowledged

    async def suggestions(self, who, name, option, typed):
        complete = self.people[who].autocomplete
        choices = await self._do(lambda: complete(self.channel, f"nod {name}", option, typed))
        return [choice["value"] for choice in choices]

    async def click(self, who, seen, label):
        """The click is on the card as it was seen, even if that has changed since."""
        stored, rows = seen.raw
        actor = self._actor(who, stored.channel_id)
        (button,) = (b for row in rows for b in row["components"] if b["label"] == label)
        data = {"custom_id": button["custom_id"], "component_type": 2}
        result = await self._do(lambda: simcord.actors._component_interaction(actor, stored, data))
        return self._form(actor, result)

    async def shortcut(self, who, name, text):
        """Choose from the menu of a message that Ben has written."""
        said, actor = (
            await self._do(lambda: self.people["ben"].send(self.channel, text)),
            self.people[who],
        )
        return self._form(
            actor, await self._do(lambda: actor.context_menu(self.channel, name, said))
        )

    async def move(self, who, zone):
        await self.command(who, f"timezone {zone}")

    async def leave(self, who, heard=True):
        if heard:
            await self.on_server(lambda _: self.guild.remove_member(self.people[who]))
        else:
            del self.env.backend.get_guild(self.guild.id).members[self.people[who].id]

    def _form(self, actor, result):
        assert result.acknowledged
        if result.modal:
            labels = result.modal["components"]
            values = {each["label"]: _initial(each["component"]) for each in labels}
            return SeenForm(values, (actor, result), labels[-1].get("description", ""))
        return None

    async def submit(self, who, form, **changes):
        actor, shown = form.raw
        typed, values = form.values | changes, {}
        for each in shown.modal["components"]:
            text, component = typed[each["label"]], each["component"]
            values[component["custom_id"]] = [text][: len(text)] if "options" in component else text
            if component["type"] == discord.ComponentType.user_select.value:
                values[component["custom_id"]] = [self.people[each] for each in text.split()]
        assert (await self._do(lambda: actor.submit_modal(shown, values))).acknowledged

    async def reopen(self, who):
        """What is said to be wrong with the last form, and that form."""
        form_error = self.asides(who)[-1]
        return form_error.text, await self.click(who, form_error, form_error.buttons[0])

    def delete_channel(self, thread):
        self.env.backend.delete_channel(thread)

    def group(self, *people):
        self._role = getattr(self, "_role", None) or self.guild.create_role("leads")
        members = self.env.backend.get_guild(self.guild.id).members
        for who in ZONES:
            members[self.people[who].id].role_ids = [self._role.id] * (who in people)
        return str(self._role.id)

    def close_dms(self, who):
        path = f"/channels/{self._direct(who)}/messages"
        closed = {"status": 403, "code": 50007, "message": "Cannot send messages to this user"}
        self.env.backend.faults.append({"method": "POST", "path": path, "times": None} | closed)

    def refuse_to_open_dms(self, times):
        hurried = {"status": 400, "code": 40003, "message": "Opening direct messages too fast"}
        where = {"method": "POST", "path": "/users/@me/channels", "times": times}
        self.env.backend.faults.append(where | hurried)

    # What people see

    def thread(self, thread):
        return self._seen(m for m in self._messages(thread) if not m.is_ephemeral)

    def posts(self):
        """What the bot has said in the channel itself."""
        return self.thread(self.channel.id)

    def dms(self, who):
        return self._seen(m for m in self._messages(self._direct(who)) if not m.is_ephemeral)

    def asides(self, who):
        everything = (m for channel in self.env.backend.messages for m in self._messages(channel))
        mine = (m for m in everything if m.is_ephemeral and m.visible_to(self.people[who].id))
        return self._seen(m for m in sorted(mine, key=lambda m: m.id) if not m.flags & 128)

    @property
    def files(self):
        """The name and bytes of each file that the bot has posted."""
        backend = self.env.backend
        mine = (
            m for each in backend.messages for m in self._messages(each) if m.author_id == self.me
        )
        return [(a["filename"], backend.cdn.get(a["url"])) for m in mine for a in m.attachments]

    def signals(self):
        return sum(each.path.endswith("/typing") for each in self.env.backend.http_requests)

    def _messages(self, channel):
        return list(self.env.backend.messages.get(channel, {}).values())

    def _direct(self, who):
        return self.env.backend.get_dm_channel(self.people[who].id).id

    def _handle(self, thread):
        if thread is None:
            return self.channel
        return ChannelHandle(self.env, self.guild, self.env.backend.get_channel(thread))

    def _actor(self, who, channel):
        return self.people[who].user if channel == self._direct(who) else self.people[who]

    def _seen(self, messages):
        return [
            Seen(
                self._words(m),
                [button["label"] for row in m.components for button in row["components"]],
                (m, ResponseMessage(self.env, m).components),
            )
            for m in messages
            if m.author_id == self.me and m.type in (0, 19, 20)
        ]

    def _words(self, message):
        files = [self.env.backend.cdn.get(each["url"]) for each in message.attachments]
        files = [content.decode(errors="replace") for content in files]
        embeds = [(e["title"], e.get("description"), e["footer"]["text"]) for e in message.embeds]
        embeds = [] if message.flags & 4 else embeds  # which suppresses them
        marked = "\n".join(filter(None, [message.content, *(t for each in embeds for t in each)]))
        marked = re.sub(r" · <t:\d+:f>", "", marked)  # each reader sees these differently
        return "\n".join(files) or re.sub(r"\\(.)|\*\*|^-# ", r"\1", marked, flags=re.M)


def _initial(component):
    chosen = [option["value"] for option in component.get("options", ()) if option.get("default")]
    return component.get("value") or "".join(chosen)
