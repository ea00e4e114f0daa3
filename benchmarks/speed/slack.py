"""As much of Slack as a turn touches: Socket Mode, and the Web API with no rate limits."""

import json
from collections.abc import Mapping
from itertools import count
from typing import Any

from aiohttp import web

from benchmarks.speed.exchange import Exchange
from benchmarks.speed.script import Foul

_TEAM, _BOT = "TBENCH", "UNODBOT"


class Slack:
    def __init__(self, exchanges: Mapping[int, Exchange]) -> None:
        self._exchanges = exchanges
        self._asked: dict[str, Exchange] = {}
        """The latest question in each thread."""
        self._threads: dict[str, str | None] = {}
        """Where each post went."""
        self._posts = count(1)
        self.notices: list[str] = []
        """What was posted outside any thread."""
        self.sockets: list[web.WebSocketResponse] = []
        self.routes = [web.get("/socket", self._socket), web.route("*", "/api/{name}", self._api)]

    async def mention(self, exchange: Exchange) -> None:
        """Like Slack, it gives each event to one of the open connections."""
        ticket, where = exchange.ticket, exchange.conversation
        self._asked[where.thread] = exchange
        reply = {"ts": f"{where.second}.{ticket:06}", "thread_ts": where.thread}
        event = {
            "type": "app_mention",
            "user": where.person,
            "channel": where.channel,
            "text": f"<@{_BOT}> Ticket {ticket}. {exchange.turn.question}",
            **(reply if exchange.turn.earlier else {"ts": where.thread}),
        }
        payload = {"type": "event_callback", "team_id": _TEAM, "event_id": f"Ev{ticket}"}
        envelope = {"type": "events_api", "envelope_id": str(ticket)}
        socket = self.sockets[ticket % len(self.sockets)]
        await socket.send_json(envelope | {"payload": payload | {"event": event}})

    async def _socket(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"type": "hello"})
        self.sockets.append(socket)
        try:
            async for message in socket:
                exchange = self._exchanges[int(message.json()["envelope_id"])]
                exchange.acknowledged = exchange.age
        finally:
            self.sockets.remove(socket)
        return socket

    async def _api(self, request: web.Request) -> web.Response:
        is_json = request.content_type == "application/json"
        given = {**request.query, **await (request.json() if is_json else request.post())}
        answer: dict[str, Any] = {}
        match name := request.match_info["name"]:
            case "auth.test":
                answer = {"team": "Bench", "team_id": _TEAM, "user_id": _BOT, "bot_id": "BNODBOT"}
            case "apps.connections.open":
                answer = {"url": f"ws://{request.host}/socket"}
            case "users.info":
                profile = {"real_name": f"Person {given['user'][-5:]}"}
                user = {"id": given["user"], "tz": "Europe/London", "locale": "en-US"}
                answer = {"user": user | {"team_id": _TEAM, "profile": profile}}
            case "conversations.info":
                answer = {"channel": {"id": given["channel"], "is_member": True}}
            case "conversations.members":
                talks = (each.conversation for each in self._asked.values())
                people = [each.person for each in talks if each.channel == given["channel"]]
                answer = {"members": people[:1]}
            case "conversations.list":
                answer = {"channels": []}
            case "conversations.open":
                answer = {"channel": {"id": f"D{given['users']}"}}
            case "chat.postMessage" | "chat.update":
                ts = given.get("ts") or f"1800000000.{next(self._posts):06}"
                if thread := self._threads.setdefault(ts, given.get("thread_ts")):
                    self._read(self._asked[thread], given)
                else:
                    self.notices.append(given["text"])
                answer = {"channel": given["channel"], "ts": ts}
            case "agents.sessions.setStatus" | "chat.delete":  # the latter of a slow turn's preview
                pass
            case _:
                raise Foul(f"it called {name}, which the script has no part for")
        return web.json_response({"ok": True} | answer)

    def _read(self, exchange: Exchange, post: Mapping[str, Any]) -> None:
        if exchange.answered.done():
            raise Foul(f"it posted again after its answer: {post['text']}")
        if '"stop' in json.dumps(post.get("blocks")):  # a slow turn's preview, with its button
            return
        right = post["text"], post["channel"]
        if right != (exchange.turn.answer, exchange.conversation.channel):
            raise Foul(f"the answer is wrong: {post['text']}")
        if not exchange.model_is_done:
            raise Foul("it answered without the model")
        exchange.answered.set_result(exchange.age)
