"""The Gmail API on loopback. Each request and answer is checked against Google's description."""

import re
from base64 import urlsafe_b64encode
from collections import defaultdict
from email import message_from_bytes
from html import escape

from aiohttp import web

from tests.fakes.discovery import description, validator
from tests.fakes.hosted_mail import HostedMail

_API = "gmail.v1"
_TERM = r'(-?)(?:(\w+):)?(?:"([^"]*)"|([^\s"{}]+))'
_LABELS = {"inbox": "INBOX", "sent": "SENT", "junk": "SPAM", "drafts": "DRAFT"}

_COSTS = {
    "messages.list": 5,
    "messages.get": 20,
    "messages.send": 100,
    "messages.batchModify": 50,
    "threads.get": 40,
    "history.list": 2,
    "drafts.create": 10,
    "labels.list": 1,
    "labels.create": 5,
}


class FakeGmail(HostedMail):
    replaces_message_ids = False
    threads_sent_mail = False
    quota = 6000
    display_name = signature = ""

    def __init__(self, provider):
        super().__init__(provider)
        self.trashed = set()
        provider.history_id = lambda: str(len(self.arrived))
        self.own_labels = {}
        self.spent = defaultdict(list)
        """When each call came, and its cost. Past the quota, calls are refused and counted."""
        self.over_quota = 0

    def id_for(self, number):
        return f"{0x18C0000000000000 + number:x}"

    @property
    def routes(self):
        users = description(_API)["resources"]["users"]["resources"]
        aliases = users["settings"]["resources"]["sendAs"]["methods"]["list"]
        assert "https://www.googleapis.com/auth/gmail.modify" in aliases["scopes"]
        path = f"/{aliases['path']}".replace("{userId}", "me")
        return [*map(self._route, _COSTS), web.get(path, self._aliases)]

    async def _aliases(self, request, address):
        primary = {"sendAsEmail": address, "displayName": self.display_name, "isPrimary": True}
        primary["signature"] = self.signature
        answer = {"sendAs": [{"sendAsEmail": "desk@team.test", "displayName": "Desk"}, primary]}
        validator(_API, "ListSendAsResponse").validate(answer)
        return web.json_response(answer)

    def _route(self, name):
        kind, verb = name.split(".")
        method = description(_API)["resources"]["users"]["resources"][kind]["methods"][verb]
        assert "https://www.googleapis.com/auth/gmail.modify" in method["scopes"]
        handler = getattr(self, f"_{name.removeprefix('messages.').replace('.', '_').lower()}")
        upload = method.get("mediaUpload")
        path = upload["protocols"]["simple"]["path"] if upload else f"/{method['path']}"
        known = description(_API)["parameters"] | method["parameters"]

        async def handle(request, address):
            mail_id, now = request.match_info.get("id"), self.provider.clock()
            if name == "history.list" and int(request.query["startHistoryId"]) < self.oldest_cursor:
                return web.json_response({"error": {"code": 404}}, status=404)
            self.spent[address].append((now, _COSTS[name]))
            if (
                sum(cost for at, cost in self.spent[address] if (now - at).total_seconds() < 60)
                > self.quota
            ):
                self.over_quota += 1
                error = {"code": 403, "errors": [{"reason": "userRateLimitExceeded"}]}
                return web.json_response({"error": error}, status=403)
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
                if (answer := handler(subject, request.query, body, media)) is None:
                    return web.Response(status=204)
                validator(_API, method["response"]["$ref"]).validate(answer)
            except Exception as error:
                self.faults.append(error)
                return web.json_response({"error": {"code": 400}}, status=400)
            return web.json_response(answer)

        return web.route(method["httpMethod"], path.replace("{userId}", "me"), handle)

    def _list(self, address, query, *_):
        size = int(query.get("maxResults", 100))
        assert 0 < size <= 500
        hidden = set() if query.get("includeSpamTrash") == "true" else {"TRASH", "SPAM"}
        tests = [lambda item: not hidden & set(self._labels(item))]
        tests.append(lambda item: set(query.getall("labelIds", ())) <= set(self._labels(item)))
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
            "in": lambda: text == "anywhere" or _LABELS[text] in self._labels(item),
            "is": lambda: not item.unread if text == "read" else text.upper() in self._labels(item),
            "label": lambda: any(
                self.own_labels.get(each, "").replace(" ", "-").lower() == text.lower()
                for each in item.flags
            ),
            "after": lambda: item.date.timestamp() > int(text),
            "before": lambda: item.date.timestamp() < int(text),
        }
        return tests[operator]() != bool(negated)

    def _labels(self, item):
        labels = [_LABELS.get(item.folder), item.unread and "UNREAD", *item.flags]
        return [label for label in [*labels, item.id in self.trashed and "TRASH"] if label]

    def _brief(self, item):
        return {"id": item.id, "threadId": item.thread, "labelIds": self._labels(item)}

    def _get(self, item, query, *_):
        answer = self._brief(item) | {"internalDate": str(int(item.date.timestamp() * 1000))}
        if query["format"] == "raw":
            answer["raw"] = urlsafe_b64encode(item.source).decode().rstrip("=")
        if query["format"] == "full":
            assert "body" not in query["fields"]
            headers = [{"name": name, "value": value} for name, value in item.message.items()]
            parts = [{"filename": name} for name in ("", *item.files)]
            answer["payload"] = {"headers": headers, "filename": "", "parts": parts}
            answer["snippet"] = escape(item.preview)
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

    def _history_list(self, address, query, *_):
        added = [
            {"messagesAdded": [{"message": self._brief(item)}]}
            for item in self.since(address, query["startHistoryId"])
        ]
        return {"historyId": str(len(self.arrived))} | ({"history": added} if added else {})

    def _threads_get(self, first, query, *_):
        box = next(each for each in self.boxes.values() if first.id in each)
        mails = [self._get(item, query) for item in box.values() if item.thread == first.id]
        return {"id": first.id, "messages": mails}

    def _drafts_create(self, address, query, body, media):
        item = self.put(address, media, self.provider.clock(), "drafts", False, threads=False)
        item.thread = body.get("message", {}).get("threadId", item.thread)
        return {"id": f"r{item.id}", "message": self._brief(item)}

    def _labels_list(self, *_):
        system = [{"id": n, "name": n, "type": "system"} for n in ("INBOX", "TRASH", "STARRED")]
        own = [{"id": key, "name": name, "type": "user"} for key, name in self.own_labels.items()]
        return {"labels": system + own}

    def _labels_create(self, address, query, body, _):
        assert body["name"].lower() not in map(str.lower, self.own_labels.values())
        self.own_labels[key := f"Label_{len(self.own_labels)}"] = body["name"]
        return {"id": key, "name": body["name"]}

    def _batchmodify(self, address, query, body, _):
        assert 0 < len(body["ids"]) <= 1000
        add, remove = set(body["addLabelIds"]), set(body["removeLabelIds"])
        assert add | remove <= {"INBOX", "TRASH", "UNREAD", "STARRED", *self.own_labels}
        for item in filter(None, map(self.boxes[address].get, body["ids"])):
            labels = set(self._labels(item)) - remove | add
            item.unread, item.flags = "UNREAD" in labels, labels & {"STARRED", *self.own_labels}
            (self.trashed.add if "TRASH" in labels else self.trashed.discard)(item.id)
            if "INBOX" in labels or item.folder == "inbox":
                item.folder = "inbox" if "INBOX" in labels else "Archive"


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
