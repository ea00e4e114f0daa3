"""Discord's login and gateway on loopback, which the simulator skips."""

from contextlib import asynccontextmanager

import discord
import yarl
from aiohttp import web

from bot.platforms.discord.setup import PERMISSIONS
from tests.fakes.base import Observable, loopback

TOKEN = "NDI.test.secret"
_BOT = {"id": "42", "username": "Nodbot", "discriminator": "0", "avatar": None, "bot": True}
_HEARTBEAT, _IDENTIFY, _RESUME, _HELLO, _ACK = 1, 2, 6, 10, 11


class DiscordWire(Observable):
    def __init__(self):
        super().__init__()
        self.settings = {"DISCORD_TOKEN": TOKEN, "DISCORD_GUILDS": "7"}
        self.flags = discord.ApplicationFlags()
        self.permissions = discord.Permissions(PERMISSIONS.value)
        self.greetings = []
        """Each connection's IDENTIFY or RESUME."""
        self.silenced = set()

    @asynccontextmanager
    async def serving(self, monkeypatch):
        routes = web.route("*", "/api/{path:.*}", self._api), web.get("/", self._gateway)
        async with loopback(*routes) as self.url:
            monkeypatch.setattr(discord.http.Route, "BASE", f"{self.url}/api")
            monkeypatch.setattr(
                discord.gateway.DiscordWebSocket, "DEFAULT_GATEWAY", yarl.URL(self.url)
            )
            yield self

    async def _api(self, request):
        if request.headers["Authorization"] != f"Bot {TOKEN}":
            return _json({"message": "401: Unauthorized", "code": 0}, 401)
        guild = {"id": "7", "name": "Team", "owner_id": "1"}
        everyone = {"id": "7", "name": "@everyone", "permissions": str(self.permissions.value)}
        application = {"id": "42", "name": "Nodbot", "owner": _BOT, "flags": self.flags.value}
        unused = ("description", "icon", "bot_public", "bot_require_code_grant", "verify_key")
        answers = {
            "users/@me": _BOT,
            "oauth2/applications/@me": application | dict.fromkeys(unused),
            "applications/42/commands": [],
            "users/@me/guilds": [guild],
            "guilds/7": guild | {"roles": [everyone]},
            "guilds/7/members/42": {"user": _BOT, "roles": [], "flags": 0, "joined_at": None},
        }
        return _json(answers[request.match_info["path"]])

    async def _gateway(self, request):
        socket, number = web.WebSocketResponse(), len(self.greetings)
        await socket.prepare(request)
        await socket.send_json({"op": _HELLO, "d": {"heartbeat_interval": 50}})
        session = {"user": _BOT, "guilds": [], "session_id": "s", "resume_gateway_url": self.url}
        async for frame in socket:
            sent = frame.json()
            if number in self.silenced:
                continue
            if sent["op"] == _HEARTBEAT:
                await socket.send_json({"op": _ACK})
            elif sent["op"] in (_IDENTIFY, _RESUME):
                event = "READY" if sent["op"] == _IDENTIFY else "RESUMED"
                await socket.send_json({"op": 0, "s": number + 1, "t": event, "d": session})
                self.greetings.append(sent["d"])
                self.changed()
        return socket


def _json(body, status=200):
    """discord.py reads JSON only if the content type has no charset."""
    text = web.json_response(body).text
    return web.Response(body=text.encode(), status=status, content_type="application/json")
