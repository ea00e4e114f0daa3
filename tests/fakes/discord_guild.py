"""Discord's REST answers about the app and its one server, which `nodbot doctor` reads."""

import json

from aiohttp import web

from tests.fakes.discord_wire import DiscordWire, _json


class DiscordGuild(DiscordWire):
    def __init__(self):
        super().__init__()
        self.application = {}
        """What the app's own description adds."""
        self.denied = {"70": 0}
        """The permissions that each channel takes from everyone, by its id."""
        self.members = {"100"}
        self.date = None
        self.writes = []

    async def _api(self, request):
        path = request.match_info["path"]
        if request.method != "GET":
            self.writes.append(path)
        if path == "gateway":
            return web.json_response({}, headers={"Date": self.date} if self.date else {})
        if path == "guilds/7/channels":
            return _json([_channel(*each) for each in self.denied.items()])
        if path.startswith("guilds/7/members/") and (who := path.rpartition("/")[2]) != "42":
            if who not in self.members:
                return _json({"message": "Unknown Member", "code": 10007}, 404)
            user = {"id": who, "username": "ana", "discriminator": "0", "avatar": None}
            return _json({"user": user, "roles": [], "flags": 0, "joined_at": None})
        answer = await super()._api(request)
        if path == "oauth2/applications/@me":
            return _json(json.loads(answer.body) | self.application)
        return answer


def _channel(number, denied):
    rule = {"id": "7", "type": 0, "allow": "0", "deny": str(denied)}
    return {"id": number, "type": 0, "name": "talk", "position": 0, "permission_overwrites": [rule]}
