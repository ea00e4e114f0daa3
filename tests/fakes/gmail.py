"""The Gmail API on loopback. Each request and answer is checked against Google's description."""

import re
from base64 import urlsafe_b64encode
from email import message_from_bytes

from aiohttp import web

from tests.fakes.discovery import description, validator
from tests.fakes.hosted_mail import HostedMail

_API = "gmail.v1"
_TERM = r'(-?)(?:(\w+):)?(?:"([^"]*)"|([^\s"{}]+))'
_LABELS = {"inbox": "INBOX", "sent": "SENT", "junk": "SPAM", "drafts": "DRAFT"}


class FakeGmail(HostedMail):
    replaces_message_ids = False
    display_name = ""

    def __init__(self, provider):
        super().__init__(provider)
        self.trashed = set()

    def id_for(self, number):
        return f"{0x18C0000000000000 + number:x}"

    @property
    def routes(self):
        names = "list", "get", "send", "trash", "untrash", "modify"
        users = description(_API)["resources"]["users"]["resources"]
        aliases = users["settings"]["resources"]["sendAs"]["methods"]["list"]
        assert "https://www.googleapis.com/auth/gmail.modify" in aliases["scopes"]
        path = f"/{aliases['path']}".replace("{userId}", "me")
        return [*map(self._route, names), web.get(path, self._aliases)]

    async def _aliases(self, request, address):
        primary = {"sendAsEmail": address, "displayName": self.display_name, "isPrimary": True}
        answer = {"sendAs": [{"sendAsEmail": "desk@team.test", "displayName": "Desk"}, primary]}
        validator(_API, "ListSendAsResponse").validate(answer)
        return web.json_response(answer)

    def _route(self, name):
        method = description(_API)["resources"]["users"]["resources"]["messages"]["methods"][name]
        upload = method.get("mediaUpload")
        path = upload["protocols"]["simple"]["path"] if upload else f"/{method['path']}"
        known = description(_API)["parameters"] | method["parameters"]

        async def handle(request, address):
            mail_id = request.match_info.get("id")
            if mail_id and mail_id not in self.boxes[address]:
                return web.json_response({"error": {"code": 404}}, status=404)
            try:
                for key, value in request.query.items():
                    assert value in known[key].get("enum", [value])
                    assert known[key].get("repeated") or len(request.query.getall(key)) == 1
                body, media = await _body(request, upload)
                if "request" in method:
                    validator(_API, method["request"]["$ref"]).validate(body)
                subject = self.boxes[address][mail_id] if mail_id else address
                answer = getattr(self, f"_{name}")(subject, request.query, body, media)
                validator(_API, method["response"]["$ref"]).validate(answer)
            except Exception as error:
                self.faults.append(error)
                return web.json_response({"error": {"code": 400}}, status=400)
            return web.json_response(answer)

        return web.route(method["httpMethod"], path.replace("{userId}", "me"), handle)

    def _list(self, address, query, *_):
        size = int(query.get("maxResults", 100))
        assert 0 < size <= 500
        tests = [lambda item: not {"TRASH", "SPAM"} & set(self._labels(item))]
        for either, *term in re.findall(r'\{((?:"[^"]*"|[^"}])*)\}|' + _TERM, query.get("q", "")):
            terms = re.findall(_TERM, either) or [term]
            tests.append(lambda item, terms=terms: any(self._meets(item, *t) for t in terms))
        items, following = self.page(address, tests, int(query.get("pageToken", 0)), size)
        page = {"messages": [{"id": i.id, "threadId": i.thread} for i in items]} if items else {}
        return page | ({"nextPageToken": str(following)} if following else {})

    def _meets(self, item, negated, operator, phrase, word):
        text = phrase or word
        assert word not in ("OR", "AND", "AROUND")
        tests = {
            "": lambda: item.has(text),
            "from": lambda: item.has(text, "From"),
            "to": lambda: item.has(text, "To"),
            "cc": lambda: item.has(text, "Cc"),
            "rfc822msgid": lambda: item.has(text, "Message-ID"),
            "in": lambda: _LABELS[text] in self._labels(item),
            "is": lambda: item.unread == {"unread": True, "read": False}[text],
            "after": lambda: item.date.timestamp() > int(text),
            "before": lambda: item.date.timestamp() < int(text),
        }
        return tests[operator]() != bool(negated)

    def _labels(self, item):
        labels = [_LABELS.get(item.folder), item.unread and "UNREAD"]
        return [label for label in [*labels, item.id in self.trashed and "TRASH"] if label]

    def _brief(self, item):
        return {"id": item.id, "threadId": item.thread, "labelIds": self._labels(item)}

    def _get(self, item, query, *_):
        answer = self._brief(item) | {"internalDate": str(int(item.date.timestamp() * 1000))}
        if query["format"] == "raw":
            answer["raw"] = urlsafe_b64encode(item.source).decode().rstrip("=")
        if query["format"] == "metadata":
            names = [name for name in query.getall("metadataHeaders") if name in item.message]
            answer["payload"] = {"headers": [{"name": n, "value": item.message[n]} for n in names]}
        return answer

    def _send(self, address, query, body, media):
        if self.replaces_message_ids:
            media = re.sub(rb"(?m)^Message-ID: \S+", b"Message-ID: <new@mail.gmail.com>", media)
        item = self.deliver(address, media)
        assert item.message["To"]
        if thread := body.get("threadId"):
            earlier = [each for each in self.boxes[address].values() if each.thread == thread]
            assert any(each.message["Message-ID"] in item.message["References"] for each in earlier)
            item.thread = thread
        return self._brief(item)

    def _trash(self, item, *_):
        """Google doesn't promise that the inbox label will come back, so here it won't."""
        self.trashed.add(item.id)
        item.folder = "Archive" if item.folder == "inbox" else item.folder
        return self._brief(item)

    def _untrash(self, item, *_):
        self.trashed.discard(item.id)
        return self._brief(item)

    def _modify(self, item, query, body, media):
        assert body == {"addLabelIds": ["INBOX"]}
        item.folder = "inbox"
        return self._brief(item)


async def _body(request, upload):
    """Its JSON, and any media."""
    if not upload:
        return await request.json() if request.can_read_body else None, None
    assert (request.query["uploadType"], request.content_type) == ("multipart", "multipart/related")
    parts = await request.multipart()
    about = await (await parts.next()).json()
    media = await parts.next()
    assert media.headers["Content-Type"].startswith("message/")
    source = bytes(await media.read())
    assert len(source) <= int(upload["maxSize"])
    assert not message_from_bytes(source).defects
    return about, source
