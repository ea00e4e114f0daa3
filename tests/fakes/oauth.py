"""Google's or Microsoft's sign-in on loopback, and the front door of their APIs."""

import asyncio
import hashlib
import json
from base64 import urlsafe_b64encode
from collections import deque
from contextlib import asynccontextmanager
from datetime import timedelta
from itertools import count

from aiohttp import web
from yarl import URL

from integrations.accounts.login import Login, Tokens
from tests.fakes.base import Observable, loopback

CLIENT_ID, CLIENT_SECRET = "nodbot-client", "nodbot-client-secret"
_PATHS = {
    "google": ("/o/oauth2/v2/auth", "/token", "/gmail/v1/users/me/profile"),
    "microsoft": ("/common/oauth2/v2.0/authorize", "/common/oauth2/v2.0/token", "/v1.0/me"),
}


class FakeProvider(Observable):
    def __init__(self, kind, clock):
        super().__init__()
        self.kind = kind
        self.clock = clock
        self.at_the_keyboard = "ana@team.test"
        """Who consents, when a browser comes."""
        self.display_name = None
        self.unticked = set()
        self.has_gmail = True
        self.history_id = lambda: "0"
        self.refusal = None
        """What the consent page sends back in the place of a code."""
        self.refreshes = 0
        self.too_busy_for_tokens = False
        self.requests = []
        """The method and URL of each API request that was let in."""
        self.upsets = deque()
        """For the next API requests: None, a response, "lose the answer" or "stall after"."""
        self._numbers = count(1)
        self._codes, self._access, self._refresh = {}, {}, {}

    @asynccontextmanager
    async def serving(self, *api, unguarded=()):
        """Each route's handler is called with the request and the signed-in address."""
        authorize, token, profile = _PATHS[self.kind]
        routes = [web.get(authorize, self._authorize), web.post(token, self._token)]
        routes += [web.post("/revoke", self._revoke)] if self.kind == "google" else []
        routes += [self._guarded(each) for each in (web.get(profile, self._profile), *api)]
        async with loopback(*routes, *unguarded) as self.url:
            name = self.kind.upper()
            self.settings = {
                f"{name}_CLIENT_ID": CLIENT_ID,
                f"{name}_CLIENT_SECRET": CLIENT_SECRET,
                f"{name}_URL": self.url,
            }
            yield self

    def login(self, address):
        """What consenting would have given."""
        access, refresh = self._issue(address), self._issue_refresh(address)
        tokens = Tokens(access=access, refresh=refresh, expires_at=self._access[access][1])
        return Login(kind=self.kind, address=address, tokens=tokens)

    def expire_early(self):
        self._access.clear()

    def revoke(self):
        self._access.clear()
        self._refresh.clear()

    def _guarded(self, route):
        async def handle(request):
            token = request.headers.get("Authorization", "").removeprefix("Bearer ")
            address, expiry = self._access.get(token, (None, self.clock()))
            if expiry <= self.clock():
                return web.json_response({"error": {"code": 401}}, status=401)
            self.requests.append((request.method, request.rel_url))
            upset = self.upsets.popleft() if self.upsets else None
            if isinstance(upset, web.Response):
                return upset
            try:
                answer = await route.handler(request, address)
            finally:
                self.changed()
            if upset == "lose the answer":
                request.transport.abort()
            if upset:
                await asyncio.Event().wait()
            return answer

        return web.route(route.method, route.path, handle)

    async def _profile(self, request, address):
        google = self.kind == "google"
        if not self.has_gmail:
            error = {"code": 400, "errors": [{"reason": "failedPrecondition"}]}
            return web.json_response({"error": error}, status=400)
        me = (
            {"emailAddress": address, "historyId": self.history_id()}
            if google
            else {"mail": None, "userPrincipalName": address}
        )
        return web.json_response(
            me
            | (
                {}
                if google
                else {"displayName": self.display_name, "proxyAddresses": ["smtp:desk@team.test"]}
            )
        )

    async def _authorize(self, request):
        asked = request.query
        assert (asked["client_id"], asked["response_type"]) == (CLIENT_ID, "code")
        assert asked["code_challenge_method"] == "S256"
        code = f"code-{next(self._numbers)}"
        self._codes[code] = self.at_the_keyboard, asked
        raise web.HTTPFound(
            URL(asked["redirect_uri"]).with_query(
                **self.refusal or {"code": code}, state=asked["state"]
            )
        )

    async def _token(self, request):
        form = await request.post()
        if (form.get("client_id"), form.get("client_secret")) != (CLIENT_ID, CLIENT_SECRET):
            return web.json_response({"error": "invalid_client"}, status=401)
        if self.too_busy_for_tokens:
            return web.json_response({"error": "temporarily_unavailable"}, status=400)
        if form["grant_type"] == "client_credentials":
            return self._own_token()
        refreshing = form["grant_type"] == "refresh_token"
        grant = self._refreshed(form) if refreshing else self._redeemed(form)
        if grant is None:
            return web.json_response({"error": "invalid_grant"}, status=400)
        return web.json_response(grant | {"token_type": "Bearer", "expires_in": 3600})

    def _own_token(self):
        """Only Microsoft gives an app a token of its own."""
        if self.kind == "google":
            return web.json_response({"error": "unsupported_grant_type"}, status=400)
        return web.json_response({"access_token": "own-secret", "token_type": "Bearer"})

    def accepts(self, login):
        return login.tokens.refresh in self._refresh or login.tokens.access in self._access

    async def _revoke(self, request):
        """It ends the account's whole grant."""
        if self.too_busy_for_tokens:
            return web.Response(status=503)
        if not (address := self._refresh.get((await request.post())["token"])):
            return web.json_response({"error": "invalid_token"}, status=400)
        self._refresh = {token: a for token, a in self._refresh.items() if a != address}
        self._access = {token: a for token, a in self._access.items() if a[0] != address}
        return web.json_response({})

    def _redeemed(self, form):
        address, asked = self._codes.pop(form["code"], (None, None))
        digest = hashlib.sha256(form["code_verifier"].encode()).digest()
        proof = urlsafe_b64encode(digest).decode().rstrip("="), form["redirect_uri"]
        if address is None or proof != (asked["code_challenge"], asked["redirect_uri"]):
            return None
        scopes = set(asked["scope"].split()) - self.unticked
        grant = {"access_token": self._issue(address), "scope": " ".join(sorted(scopes))}
        if {"openid", "email"} <= scopes:
            claims = urlsafe_b64encode(json.dumps({"email": address}).encode()).decode()
            grant["id_token"] = f"e30.{claims.rstrip('=')}.signature"
        offline = asked.get("access_type") == "offline" or "offline_access" in scopes
        return grant | ({"refresh_token": self._issue_refresh(address)} if offline else {})

    def _refreshed(self, form):
        if not (address := self._refresh.get(form["refresh_token"])):
            return None
        self.refreshes += 1
        grant = {"access_token": self._issue(address)}
        if self.kind == "microsoft":
            del self._refresh[form["refresh_token"]]
            grant["refresh_token"] = self._issue_refresh(address)
        return grant

    def _issue(self, address):
        token = f"access-secret-{next(self._numbers)}"
        self._access[token] = address, self.clock() + timedelta(hours=1)
        return token

    def _issue_refresh(self, address):
        token = f"refresh-secret-{next(self._numbers)}"
        self._refresh[token] = address
        return token
