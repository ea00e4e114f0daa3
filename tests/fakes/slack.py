"""A Slack workspace on loopback: the Web API with its limits and scopes, and Socket Mode."""

import asyncio
import html
import json
import re
from collections import defaultdict, deque
from contextlib import asynccontextmanager
from datetime import datetime
from itertools import count
from zoneinfo import ZoneInfo

import yaml
from aiohttp import WSMsgType, web

from tests.fakes import block_kit, specs
from tests.fakes.base import Observable, Seen, SeenForm, loopback
from tests.paths import PROJECT
from tools.when.phrases import read_moment

MANIFEST = yaml.safe_load((PROJECT / "manifest.yml").read_text("utf-8"))
BOT_TOKEN, APP_TOKEN = "xoxb-test-secret", "xapp-test-secret"
_MAX_IN_BLOCKS = 11_000  # Slack documents no such limit, and has refused 11,341 characters
SCOPES = {
    "chat.postMessage": "chat:write",
    "chat.postEphemeral": "chat:write",
    "chat.update": "chat:write",
    "chat.delete": "chat:write",
    "conversations.open": "im:write",
    "conversations.list": "im:read",
    "conversations.history": "im:history",
    "conversations.replies": "channels:history",
    "conversations.info": "channels:read",
    "conversations.members": "channels:read",
    "usergroups.users.list": "usergroups:read",
    "usergroups.list": "usergroups:read",
    "users.conversations": "channels:read",
    "agents.sessions.setStatus": "chat:write",
    "assistant.threads.setSuggestedPrompts": "assistant:write",
    "reactions.remove": "reactions:write",
    "users.info": "users:read",
    "users.list": "users:read",
    "reactions.add": "reactions:write",
    "files.info": "files:read",
    "files.delete": "files:write",
    "files.getUploadURLExternal": "files:write",
    "files.completeUploadExternal": "files:write",
}


class SlackError(Exception):
    pass


def _user(name, tz, locale="en-US", **more):
    profile = {"display_name": name.title(), "email": f"{name}@team.test"}
    user = {"id": f"U{name.upper()}", "team_id": "T1", "tz": tz, "locale": locale}
    return user | {"profile": profile} | more


class FakeSlack(Observable):
    name = "slack"

    def __init__(self, clock):
        super().__init__()
        self._clock = clock
        self._numbers = count(1)
        self.users = {
            "ana": _user("ana", "Asia/Seoul"),
            "ben": _user("ben", "America/Los_Angeles"),
            "min": _user("min", "Asia/Seoul", "ko-KR"),
            "guest": _user("guest", "UTC", is_restricted=True),
            "outsider": _user("outsider", "UTC", team_id="T2"),
            "stranger": _user("stranger", "UTC", team_id="E2", is_stranger=True),
            "bot": _user("bot", "UTC", is_bot=True),
            "sibling": _user("sibling", "UTC", team_id="T3", enterprise_user={"teams": ["T3"]}),
        }
        self.scopes = list(MANIFEST["oauth_config"]["scopes"]["bot"])
        self.messages = []
        self.ephemerals = []
        self.calls = []
        self.faults = []
        self.gone = set()
        self.revoked = False
        self.users_a_page = 3
        self.groups = {}
        self.members = {"C1": ["UANA", "UBEN", "UMIN"], "C2": ["UBEN"]}
        self.shared_channel = "C3"
        """One that outsiders read."""
        self.members["C3"] = ["UANA", "UBEN", "UMIN", "UOUTSIDER"]
        self.about = defaultdict(
            dict, C3={"is_shared": True, "is_ext_shared": True, "name": "partners"}
        )
        self.about["C2"] = {"name": "secret", "is_private": True}
        self.page_size = 15
        """What `conversations.info` adds, by channel."""
        self.upsets = defaultdict(deque)
        """By method: `"lose the answer"`, or a response to give instead."""
        self.sockets = []
        self.acks = {}
        self._uploads = {}
        self.connect = False
        """The channel is shared with another organisation, so events don't describe files."""
        self.files_moved_to = None
        """The base of the address to which a download is redirected, as on Enterprise Grid."""
        self.files = []
        """The name and bytes of each file that the bot has posted."""
        self._hooks = {}
        self._channels_by_thread = {}
        self.zones_to_choose = {}
        self.modals = {}
        self.homes = {}
        self.objections = []

    @asynccontextmanager
    async def serving(self):
        routes = [
            web.route("*", "/api/{method}", self._api),
            web.get("/socket", self._socket),
            web.post("/hook/{id}", self._hook),
            web.get("/files/{id}", self._file),
            web.get("/origin/{id}", self._download),
            web.post("/upload/{id}", self._upload),
        ]
        async with loopback(*routes) as self.url:
            self.settings = {
                "SLACK_API_URL": f"{self.url}/api/",
                "SLACK_BOT_TOKEN": BOT_TOKEN,
                "SLACK_APP_TOKEN": APP_TOKEN,
            }
            yield self

    async def platforms(self):
        return []

    async def connected(self):
        """`push` waits for the socket."""

    async def disconnected(self):
        await self.until(lambda: not self.sockets)

    # What people do

    def id_of(self, who):
        return f"slack:U{who.upper()}"

    def channel_tag(self, closed=False):
        return "<#C2|secret>" if closed else "<#C1|general>"

    def tag(self, who):
        return f"<@U{who.upper()}>"

    async def mention(self, who, text, thread=None, attachments=(), channel=None):
        channel = channel or self._channel_of(thread)
        said = self.write(who, f"<@UBOT> {text}", channel, thread, attachments)
        await self.deliver(said | {"type": "app_mention"})
        await self.deliver(said)
        return thread or said["ts"]

    async def say(self, who, text, thread=None, attachments=(), channel=None):
        said = self.write(who, text, channel or self._channel_of(thread), thread, attachments)
        await self.deliver(said)
        return thread or said["ts"]

    async def forward(self, who, text, thread=None):
        """Forward a message with this text: to a thread, or else to the bot's direct messages."""
        channel = self._channel_of(thread) if thread else f"D{who.upper()}"
        said = self.write(who, "", channel, thread)
        said["attachments"] = [{"is_share": True, "is_msg_unfurl": True, "text": text}]
        await self.deliver(said)

    async def let_in_outsider(self):
        """From now on "guest", whom Nodbot doesn't serve, reads the usual channel."""
        self.members["C1"].append("UGUEST")
        await self.deliver({"type": "member_joined_channel", "user": "UGUEST", "channel": "C1"})

    async def edit(self, old, new):
        """In the last message of a person's that has these words, change them."""
        said = self._written(old)
        await self.alter(said, text=said["text"].replace(old, new), edited={"ts": self._ts()})

    async def delete(self, words):
        """Delete the last message of a person's that has these words."""
        said = self._written(words)
        if any(each.get("thread_ts") == said["ts"] for each in self.messages if each is not said):
            stone = {"subtype": "tombstone", "text": "This message was deleted.", "files": []}
            await self.alter(said, **stone, user="USLACKBOT")
        else:
            self.messages.remove(said)
            await self._announce("message_deleted", said, deleted_ts=said["ts"])

    async def delete_file(self, name):
        files = ((said, file) for said in self.messages[::-1] for file in said.get("files", ()))
        said, file = next(each for each in files if each[1].get("name") == name)
        stone = {"id": file["id"], "mode": "tombstone"}
        await self.alter(said, files=[stone if each is file else each for each in said["files"]])
        if self.sockets:
            await self.deliver({"type": "file_deleted", "file_id": file["id"]})

    async def alter(self, said, **changes):
        before = dict(said)
        said |= changes
        await self._announce("message_changed", before, message=said)

    async def _announce(self, subtype, before, **more):
        """What changes while Nodbot is down goes unheard."""
        event = {"type": "message", "subtype": subtype, "hidden": True, "ts": self._ts()}
        where = {"channel": before["channel"], "previous_message": before}
        if self.sockets:
            await self.deliver(event | where | more)

    def _written(self, words):
        return next(m for m in self.messages[::-1] if "bot_id" not in m and words in m["text"])

    def _channel_of(self, thread):
        return self._channels_by_thread.get(thread, "C1")

    async def dm(self, who, text, attachments=()):
        said = self.write(who, text, f"D{who.upper()}", None, attachments)
        await self.deliver(said | {"channel_type": "im"})

    async def command(self, who, typed, /, channel="C1", **options):
        text = " ".join([typed, *options.values()])
        payload = {"command": "/nod", "text": _escaped(text), "team_id": "T1"}
        where = {"user_id": f"U{who.upper()}", "channel_id": channel}
        self.receipt = await self.push("slash_commands", payload | where | self._interaction(who))

    async def click(self, who, seen, label):
        blocks = seen.raw["blocks"]
        button = next(b for b in block_kit.buttons(blocks) if b["text"]["text"] == label)
        interaction = self._interaction(who, seen.raw)
        payload = {
            "type": "block_actions",
            "team": {"id": "T1"},
            "user": {"id": f"U{who.upper()}"},
            "channel": {"id": seen.raw["channel"]},
            "container": {"type": "message", "is_ephemeral": "ts" not in seen.raw},
            "actions": [button | {"block_id": "b", "action_ts": self._ts()}],
        }
        message = {"message": seen.raw} if "ts" in seen.raw else {}
        if seen.raw["channel"] is None:
            del payload["channel"]
            payload |= {"container": {"type": "view"}, "view": {"type": "home"}}
        return await self._interact(payload | message | interaction)

    async def shortcut(self, who, name, text):
        """Choose from the menu of a message that Ben has written."""
        (entry,) = (each for each in MANIFEST["features"]["shortcuts"] if each["name"] == name)
        payload = {"type": "message_action", "callback_id": entry["callback_id"]}
        where = {"team": {"id": "T1"}, "user": {"id": f"U{who.upper()}"}, "channel": {"id": "C1"}}
        said = {"message": self.write("ben", text, "C1")}
        return await self._interact(payload | where | said | self._interaction(who))

    async def move(self, who, zone):
        self.users[who]["tz"] = zone
        await self.deliver({"type": "user_change", "user": self.users[who]})

    async def leave(self, who, heard=True):
        self.users[who]["deleted"] = True
        if heard:
            await self.deliver({"type": "user_change", "user": self.users[who]})

    async def _interact(self, interaction):
        await self.push("interactive", interaction)
        if view := self.modals.pop(interaction["trigger_id"], None):
            inputs = [block for block in view["blocks"] if block["type"] == "input"]
            zone = self._zone_of(interaction["user"]["id"])
            values = {each["label"]["text"]: _initial(each["element"], zone) for each in inputs}
            return SeenForm(values, view, "".join(map(block_kit.words, view["blocks"])))
        return None

    def _zone_of(self, user):
        return ZoneInfo(self.users[user[1:].lower()]["tz"])

    async def submit(self, who, form, **changes):
        typed, state = form.values | changes, {}
        for block in (each for each in form.raw["blocks"] if each["type"] == "input"):
            text, element = typed[block["label"]["text"]], block["element"]
            given = {"value": text or None}
            if "options" in element:
                given = {"selected_option": (text and {"value": text}) or None}
            elif element["type"].endswith("picker"):  # they pick the time that the text names
                picked = read_moment(text, self._clock().astimezone(self._zone_of(f"U{who}")))
                timed = isinstance(picked, datetime)
                given = (
                    {"selected_date_time": int(picked.timestamp())}
                    if timed
                    else {"selected_date": str(picked)}
                )
            elif element["type"] == "multi_users_select":
                given = {"selected_users": [f"U{each.upper()}" for each in text.split()]}
            state[block["block_id"]] = {element["action_id"]: given}
        view = form.raw | {"state": {"values": state}}
        sender = {"team": {"id": "T1"}, "user": {"id": f"U{who.upper()}"}}
        answer = await self.push("interactive", {"type": "view_submission", "view": view} | sender)
        if answer and answer["response_action"] == "errors":
            assert set(answer["errors"]) <= set(state)
            self.objections += answer["errors"].values()
            self._left_open = SeenForm(typed, form.raw)

    async def reopen(self, who):
        """What is said to be wrong with the last form, and that form."""
        return self.objections[-1], self._left_open

    async def visit(self, who):
        await self.deliver({"type": "app_home_opened", "user": f"U{who.upper()}", "tab": "home"})

    def group(self, *people):
        self.groups["S1"] = [f"U{who.upper()}" for who in people]
        return "S1"

    async def private_channel(self, name, *people):
        self.members[channel := f"G{name.upper()}"] = [f"U{who.upper()}" for who in people]
        self.about[channel] = {"name": name, "is_private": True}
        return channel

    async def shut_out(self, who, channel):
        self.members[channel].remove(f"U{who.upper()}")

    async def fill(self, who, texts):
        """Messages in the usual channel that came while nobody was listening."""
        for text in texts:
            self.write(who, text, "C1")

    async def speak(self, who, words):
        said = self.write(who, "", f"D{who.upper()}", None, [("clip.m4a", words.encode())])
        said["files"][0]["subtype"] = "slack_audio"
        await self.deliver(said)

    async def reply(self, who, seen, text):
        """Reply to one of the bot's direct messages."""
        await self.deliver(self.write(who, text, seen.raw["channel"], seen.raw["ts"]))

    async def alert(self, thread, title, field):
        """An app posts in a thread, with its words in an attachment."""
        said = self.write("bot", "", "C1", thread)
        del said["user"]
        fields = [{"title": name, "value": value} for name, value in [field]]
        shown = {"fallback": "[no preview]", "title": title, "title_link": "https://ops.example/1"}
        said |= {
            "subtype": "bot_message",
            "username": "Ops",
            "attachments": [shown | {"fields": fields}],
        }
        await self.deliver(said)

    def close_dms(self, who):
        self.gone.add(f"D{who.upper()}")

    def write(self, who, text, channel, thread=None, attachments=()):
        said = {"type": "message", "user": f"U{who.upper()}", "text": text, "channel": channel}
        said |= {"ts": self._ts()} | ({"thread_ts": thread} if thread else {})
        if channel != "C1":
            self._channels_by_thread[said["ts"]] = channel
        for name, content in attachments:
            self._uploads[file := f"F{next(self._numbers)}"] = content
            about = {"id": file, "name": name, "size": len(content)}
            said.setdefault("files", []).append(
                about | {"url_private_download": f"{self.url}/files/{file}"}
            )
        self.messages.append(said)
        return said

    async def deliver(self, event):
        if self.connect and "files" in event:
            stub = {"mode": "file_access", "file_access": "check_file_info"}
            event = event | {"files": [stub | {"id": file["id"]} for file in event["files"]]}
        wrapper = {"type": "event_callback", "team_id": "T1", "event_id": f"Ev{self._ts()}"}
        await self.push("events_api", wrapper | {"event": event})

    async def push(self, kind, payload, seconds=3):
        """Slack allows three seconds for the acknowledgement."""
        envelope = str(next(self._numbers))
        await self.until(lambda: self.sockets)
        await self.sockets[-1].send_json(
            {"type": kind, "envelope_id": envelope, "payload": payload}
        )
        await self.until(lambda: envelope in self.acks, seconds)
        return self.acks[envelope]

    def delete_channel(self, thread):
        self.gone.add("C1")

    # What people see

    def thread(self, thread):
        return self._seen(m for m in self.messages if m.get("thread_ts") == thread)

    def posts(self):
        """What the bot has said in the channel itself."""
        return self._seen(m for m in self.messages if m["channel"] == "C1" and "thread_ts" not in m)

    def dms(self, who):
        return self._seen(m for m in self.messages if m["channel"] == f"D{who.upper()}")

    def asides(self, who):
        return self._seen(m for m in self.ephemerals if m["user"] == f"U{who.upper()}")

    def home(self, who):
        page = self.homes[f"U{who.upper()}"] | {"bot_id": "B1", "channel": None}
        return self._seen([page])[0]

    def signals(self):
        return sum(
            method == "reactions.add" or given.get("status") == "processing"
            for method, given in self.calls
        )

    def _seen(self, messages):
        return [
            Seen(
                "\n".join(filter(None, map(block_kit.words, m.get("blocks", ())))) or m["text"],
                [button["text"]["text"] for button in block_kit.buttons(m.get("blocks", []))],
                dict(m),
            )
            for m in messages
            if "bot_id" in m
        ]

    # Slack's side

    def _ts(self):
        return f"{int(self._clock().timestamp())}.{next(self._numbers):06}"

    def _interaction(self, who, source=None):
        trigger = f"trigger{next(self._numbers)}"
        self._hooks[trigger] = deque([(f"U{who.upper()}", source)] * 5)
        return {"trigger_id": trigger, "response_url": f"{self.url}/hook/{trigger}"}

    async def _socket(self, request):
        socket = web.WebSocketResponse(autoping=False)
        await socket.prepare(request)
        await socket.send_json({"type": "hello"})
        self.sockets.append(socket)
        self.changed()
        try:
            async for frame in socket:
                if socket not in self.sockets:  # open, but silent
                    continue
                if frame.type is WSMsgType.PING:
                    await socket.pong(frame.data)
                elif frame.type is WSMsgType.TEXT:
                    ack = json.loads(frame.data)
                    self.acks[ack["envelope_id"]] = ack.get("payload")
                    self.changed()
        finally:
            self.sockets = [other for other in self.sockets if other is not socket]
            self.changed()
        return socket

    async def _hook(self, request):
        uses = self._hooks[request.match_info["id"]]
        if not uses:
            return web.Response(status=404, text="used_url")
        body = await request.json()
        assert body["response_type"] == "ephemeral"
        user, source = uses.pop()
        self.chat_postEphemeral(body | {"channel": "C1", "user": user})
        if body["replace_original"]:
            self.ephemerals[self.ephemerals.index(source)] = self.ephemerals[-1]
            self.ephemerals.pop()
        self.changed()
        return web.Response(text="ok")

    async def _file(self, request):
        if self.files_moved_to:
            raise web.HTTPFound(f"{self.files_moved_to}/origin/{request.match_info['id']}")
        return await self._download(request)

    async def _download(self, request):
        if (
            request.headers.get("Authorization") != f"Bearer {BOT_TOKEN}"
            or "files:read" not in self.scopes
        ):
            return web.Response(text="<html>Sign in to Slack</html>", content_type="text/html")
        return web.Response(body=self._uploads[request.match_info["id"]])

    async def _upload(self, request):
        self._uploads[request.match_info["id"]] = await request.read()
        return web.Response(text="OK")

    async def _api(self, request):
        method = request.match_info["method"]
        is_json = request.content_type == "application/json"
        given = dict(request.query) | dict(await (request.json() if is_json else request.post()))
        self.calls.append((method, given))
        upset = self.upsets[method].popleft() if self.upsets[method] else None
        try:
            if isinstance(upset, web.Response):
                return upset
            token = APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN
            if request.headers.get("Authorization") != f"Bearer {token}":
                raise SlackError("invalid_auth")
            if self.revoked and token == BOT_TOKEN:
                raise SlackError("token_revoked")
            if fault := specs.fault_in_slack_call(
                method, given, MANIFEST["oauth_config"]["scopes"]["bot"]
            ):
                self.faults.append(fault)
            if method in SCOPES and SCOPES[method] not in self.scopes:
                raise SlackError("missing_scope")
            answer = {"ok": True} | (getattr(self, method.replace(".", "_"))(given) or {})
        except SlackError as error:
            answer = {"ok": False, "error": str(error)}
        finally:
            self.changed()
        if upset == "lose the answer":
            request.transport.abort()
            await asyncio.Event().wait()
        return web.json_response(answer, headers={"x-oauth-scopes": ",".join(self.scopes)})

    def _content(self, given, longest=40_000):
        content = {"text": given["text"], "blocks": given.get("blocks", [])}
        fault = block_kit.fault_in(content["blocks"])
        fault = fault or (block_kit.pings_everyone(content) and "a live mass mention")
        fault = fault or (len(content["text"].encode()) > longest and "msg_too_long")
        together = "".join(map(block_kit.words, content["blocks"]))
        fault = fault or (len(together) > _MAX_IN_BLOCKS and "msg_blocks_too_long")
        if fault:
            self.faults.append(fault)
            raise SlackError("invalid_blocks")
        if given["channel"] in self.gone:
            raise SlackError("channel_not_found")
        thread = {"thread_ts": given["thread_ts"]} if given.get("thread_ts") else {}
        return content | thread | {"channel": given["channel"], "bot_id": "B1"}

    def _message(self, given):
        for message in self.messages:
            if (message["channel"], message["ts"]) == (given["channel"], given["ts"]):
                return message
        raise SlackError("message_not_found")

    def auth_test(self, given):
        return {
            "user_id": "UBOT",
            "bot_id": "B1",
            "team_id": "T1",
            "team": "Team",
            "url": "https://team.slack.com/",
            "user": "nodbot",
        }

    def apps_connections_open(self, given):
        return {"url": f"{self.url.replace('http', 'ws')}/socket"}

    def users_info(self, given):
        if given["user"][1:].lower() not in self.users:
            raise SlackError("user_not_found")
        return {"user": self.users[given["user"][1:].lower()]}

    def usergroups_users_list(self, given):
        if given["usergroup"] not in self.groups:
            raise SlackError("no_such_subteam")
        return {"users": self.groups[given["usergroup"]]}

    def users_list(self, given):
        start, users = int(given.get("cursor", 0)), list(self.users.values())
        end = start + self.users_a_page
        cursor = str(end) if end < len(users) else ""
        return {"members": users[start:end], "response_metadata": {"next_cursor": cursor}}

    def conversations_list(self, given):
        assert given["types"] == "im"
        chats = {m["channel"] for m in self.messages if m["channel"].startswith("D")}
        return {"channels": [{"id": chat, "user": f"U{chat[1:]}"} for chat in sorted(chats)]}

    def conversations_info(self, given):
        if given["channel"] not in self.members:
            raise SlackError("channel_not_found")
        return {"channel": {"name": "general", "is_member": True} | self.about[given["channel"]]}

    def users_conversations(self, given):
        private, user = given["types"] == "private_channel", given.get("user")
        found = [
            {"id": channel} | self.conversations_info({"channel": channel})["channel"]
            for channel, members in self.members.items()
            if not user or user in members
        ]
        return {
            "channels": [
                c for c in found if c["is_member"] and c.get("is_private", False) == private
            ]
        }

    def usergroups_list(self, given):
        return {
            "usergroups": [{"id": each, "handle": "leads", "name": "Leads"} for each in self.groups]
        }

    def agents_sessions_setStatus(self, given):  # noqa: N802
        self._message({"channel": given["channel_id"], "ts": given["thread_ts"]})

    def assistant_threads_setSuggestedPrompts(self, given):  # noqa: N802
        self.prompts = [each["message"] for each in given["prompts"]]

    def blocks_validate(self, given):
        if block_kit.fault_in(json.loads(given["blocks"])):
            raise SlackError("invalid_blocks")

    def conversations_members(self, given):
        return {"members": self.members[given["channel"]]}

    def conversations_open(self, given):
        return {"channel": {"id": f"D{given['users'][1:]}"}}

    def conversations_history(self, given):
        mine = [m for m in self.messages if m["channel"] == given["channel"]]
        latest = {
            m["thread_ts"]: {"thread_ts": m["thread_ts"], "latest_reply": m["ts"]}
            for m in mine
            if "thread_ts" in m
        }
        roots = [m | latest.get(m["ts"], {}) for m in reversed(mine) if "thread_ts" not in m]
        return _page(roots, given, self.page_size)

    def conversations_replies(self, given):
        in_thread = [m for m in self.messages if given["ts"] in (m["ts"], m.get("thread_ts"))]
        here = [
            m | {"thread_ts": given["ts"]} for m in in_thread if m["channel"] == given["channel"]
        ]
        return _page(here, given, self.page_size)

    def chat_postMessage(self, given):  # noqa: N802
        given = given | {"channel": re.sub("^U", "D", given["channel"])}
        self.messages.append(self._content(given) | {"ts": self._ts(), "user": "UBOT"})
        return {"channel": given["channel"], "ts": self.messages[-1]["ts"]}

    def chat_postEphemeral(self, given):  # noqa: N802
        shown, threads = self._content(given), [m.get("thread_ts") for m in self.messages]
        if "thread_ts" not in shown or shown["thread_ts"] in threads:  # else it is lost unseen
            self.ephemerals.append(shown | {"user": given["user"]})

    def chat_update(self, given):
        self._message(given).update(self._content(given, longest=4000))

    def chat_delete(self, given):
        self.messages.remove(self._message(given))

    def reactions_add(self, given):
        self._message(given | {"ts": given["timestamp"]})

    reactions_remove = reactions_add

    def _view(self, given):
        view = given["view"]
        fault = block_kit.fault_in(view["blocks"], most=100)
        title, metadata = view.get("title", {"text": ""})["text"], view.get("private_metadata", "")
        if fault := fault or ((len(title) > 24 or len(metadata) > 3000) and "an overlong view"):
            self.faults.append(fault)
            raise SlackError("invalid_arguments")
        return view | {"id": f"V{next(self._numbers)}"}

    def views_open(self, given):
        self.modals[given["trigger_id"]] = self._view(given)

    def views_publish(self, given):
        self.homes[given["user_id"]] = self._view(given)

    def files_info(self, given):
        files = (file for message in self.messages for file in message.get("files", ()))
        return {"file": next(file for file in files if file["id"] == given["file"])}

    def files_delete(self, given):
        self.messages = [m for m in self.messages if given["file"] not in str(m.get("files"))]

    def files_getUploadURLExternal(self, given):  # noqa: N802
        file = f"F{next(self._numbers)}"
        return {"file_id": file, "upload_url": f"{self.url}/upload/{file}"}

    def files_completeUploadExternal(self, given):  # noqa: N802
        (file,) = json.loads(given["files"])
        message = self._content(given | {"channel": given["channel_id"], "text": ""})
        content = self._uploads[file["id"]]
        self.files.append((file["title"].rpartition(" · ")[0], content))
        text = content.decode(errors="replace")
        self.messages.append(message | {"ts": self._ts(), "files": [file], "text": text})
        return {"files": [file]}


def _escaped(typed):
    return re.sub(r"&lt;([@#]\w+(?:\|\w+)?)&gt;", r"<\1>", html.escape(typed, quote=False))


def _initial(element, zone):
    if seconds := element.get("initial_date_time"):
        return f"{datetime.fromtimestamp(seconds, zone):%Y-%m-%d %H:%M}"
    if "initial_date" in element:
        return element["initial_date"]
    return element.get("initial_value") or element.get("initial_option", {}).get("value", "")


def _page(messages, given, size):
    oldest, latest = float(given.get("oldest", 0)), float(given.get("latest", "inf"))
    inside = [message for message in messages if oldest < float(message["ts"]) < latest]
    start = int(given.get("cursor", 0))
    end = start + min(int(given["limit"]), size)
    cursor = str(end) if end < len(inside) else ""
    return {"messages": inside[start:end], "response_metadata": {"next_cursor": cursor}}
