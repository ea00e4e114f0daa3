"""Microsoft Graph's mail API on loopback, with the limits that its reference documents."""

import operator
import re
from base64 import b64decode
from datetime import UTC, date, datetime
from email.policy import SMTP

from aiohttp import web

from tests.fakes.hosted_mail import HostedMail

_FOLDERS = {
    "inbox": "inbox",
    "sentitems": "sent",
    "deleteditems": "trash",
    "junkemail": "junk",
    "drafts": "drafts",
    "archive": "Archive",
}
_KQL_FIELDS = {"": (), "from": ("From",), "recipients": ("To", "Cc")}
_COMPARISONS = {"ge": operator.ge, "lt": operator.lt, "eq": operator.eq}
_MAX_REQUEST = 4 * 2**20
_SMALLEST_UPLOAD = 3 * 2**20


def _error(status, code):
    return web.json_response({"error": {"code": code, "message": code}}, status=status)


class FakeGraphMail(HostedMail):
    def __init__(self, provider):
        super().__init__(provider)
        self._uploads = []

    def id_for(self, number):
        return f"AAMkADJjOGUyZTdkLTMwMDMtNGU4NC05NGJl_{number:08}AAA="

    @property
    def routes(self):
        one = "/messages/{id}"
        table = [
            ("GET", "/mailFolders/{folder}", self._folder),
            ("GET", "/mailFolders/{folder}/messages", self._list),
            ("GET", "/mailFolders/inbox/messages/delta", self._delta),
            ("GET", "/messages", self._list),
            ("GET", one, self._get),
            ("GET", f"{one}/$value", self._source),
            ("GET", f"{one}/attachments", self._attachments),
            ("PATCH", one, self._patch),
            ("POST", f"{one}/move", self._move),
            ("POST", "/sendMail", self._send),
            ("POST", "/messages", self._draft),
            ("DELETE", one, self._discard),
            ("POST", f"{one}/attachments", self._attach),
            ("POST", f"{one}/attachments/createUploadSession", self._open_upload),
            ("POST", f"{one}/send", self._send_draft),
        ]
        return [web.route(m, f"/v1.0/me{path}", self._checked(each)) for m, path, each in table]

    @property
    def unguarded(self):
        return [web.put("/api/v2.0/AttachmentSessions/{number}", self._upload)]

    def _checked(self, handler):
        async def handle(request, address):
            if len(await request.read()) > _MAX_REQUEST:
                return _error(413, "RequestEntityTooLarge")
            mail_id = request.match_info.get("id")
            if mail_id and mail_id not in self.boxes[address]:
                malformed = not mail_id.startswith("AAMk")
                return _error(*(400, "ErrorInvalidIdMalformed") if malformed else (404, "NotFound"))
            try:
                answer = await handler(request, address, self.boxes[address].get(mail_id))
            except Exception as error:
                self.faults.append(error)
                return _error(400, "BadRequest")
            return answer if isinstance(answer, web.Response) else web.json_response(answer)

        return handle

    async def _folder(self, request, *_):
        return {"id": f"folder-{_FOLDERS[request.match_info['folder']]}"}

    async def _list(self, request, address, _):
        query, folder = request.query, request.match_info.get("folder")
        assert set(query) <= {"$search", "$filter", "$orderby", "$select", "$top", "$skip"}
        assert 0 < int(query["$top"]) <= 1000
        tests = [lambda item: item.folder == _folder_named(folder)] if folder else []
        if "$search" in query:
            assert not {"$filter", "$orderby"} & set(query), "SearchWithFilter"
            tests += map(_searched, re.fullmatch(r'"(.+)"', query["$search"])[1].split(" AND "))
        if "$orderby" in query:
            assert query["$orderby"] == "receivedDateTime desc"
            assert query["$filter"].startswith("receivedDateTime"), "InefficientFilter"
        tests += [_filtered(each) for each in query.get("$filter", "").split(" and ") if each]
        items, skip = self.page(address, tests, int(query.get("$skip", 0)), int(query["$top"]))
        link = (
            skip and f"https://graph.microsoft.com{request.rel_url.update_query({'$skip': skip})}"
        )
        page = {"value": [await self._get(request, address, item) for item in items]}
        return page | ({"@odata.nextLink": link} if link else {})

    async def _get(self, request, address, item):
        def people(header):
            found = item.message[header].addresses if header in item.message else ()
            pairs = [(each.display_name or each.addr_spec, each.addr_spec) for each in found]
            return [{"emailAddress": {"name": name, "address": at}} for name, at in pairs]

        whole = {
            "subject": item.message["Subject"],
            "from": next(iter(people("From")), None),
            "toRecipients": people("To"),
            "ccRecipients": people("Cc"),
            "receivedDateTime": f"{item.date.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}",
            "isRead": not item.unread,
            "internetMessageId": item.message["Message-ID"],
            "parentFolderId": f"folder-{item.folder}",
            "conversationId": item.thread,
            "flag": {"flagStatus": _flag_status(item)},
            "categories": sorted(item.flags - {"*"}),
            "bodyPreview": item.preview,
            "hasAttachments": bool(item.files),
            "webLink": f"https://outlook.office365.com/owa/?ItemID={item.id}",
            "internetMessageHeaders": [{"name": n, "value": v} for n, v in item.message.items()],
        }
        return {"id": item.id} | {name: whole[name] for name in request.query["$select"].split(",")}

    async def _delta(self, request, address, _):
        cursor = int(request.query.get("$deltatoken", len(self.arrived)))
        if "$deltatoken" in request.query and cursor < self.oldest_cursor:
            return _error(410, "SyncStateNotFound")
        following = request.rel_url.with_query(
            {"$deltatoken": len(self.arrived), "$select": request.query["$select"]}
        )
        changes = [await self._get(request, address, item) for item in self.since(address, cursor)]
        return {"value": changes, "@odata.deltaLink": f"https://graph.microsoft.com{following}"}

    async def _attachments(self, request, address, item):
        assert request.query["$select"] == "name"  # or each file's content comes too
        return {"value": [{"id": f"file{at}", "name": name} for at, name in enumerate(item.files)]}

    async def _patch(self, request, address, item):
        ((name, value),) = (await request.json()).items()
        if name == "isRead":
            item.unread = not value
        elif name == "categories":
            item.flags = item.flags & {"*"} | set(value)
        else:
            starred = {"flagged": {"*"}, "notFlagged": set()}[value["flagStatus"]]
            item.flags = item.flags - {"*"} | starred
        return {"id": item.id}

    async def _source(self, request, address, item):
        return web.Response(body=item.source, content_type="text/plain")

    async def _move(self, request, address, item):
        """The mail gets a new id."""
        item.folder = _folder_named((await request.json())["destinationId"])
        del self.boxes[address][item.id]
        item.id = self.id_for(next(self._numbers))
        self.boxes[address][item.id] = item
        return web.json_response({"id": item.id}, status=201)

    async def _send(self, request, address, _):
        self.deliver(address, await _mime(request))
        return web.Response(status=202)

    async def _draft(self, request, address, _):
        item = self.put(address, await _mime(request), self.provider.clock(), "drafts")
        return web.json_response({"id": item.id}, status=201)

    async def _discard(self, request, address, item):
        del self.boxes[address][item.id]
        return web.Response(status=204)

    async def _attach(self, request, address, item):
        file = await request.json()
        assert file["@odata.type"] == "#microsoft.graph.fileAttachment"
        _add(item, file, b64decode(file["contentBytes"], validate=True))
        return web.json_response({"id": "attachment"}, status=201)

    async def _open_upload(self, request, address, item):
        file = (await request.json())["AttachmentItem"]
        assert (file["attachmentType"], file["size"] >= _SMALLEST_UPLOAD) == ("file", True)
        self._uploads.append((item, file, bytearray()))
        url = f"https://outlook.office.com/api/v2.0/AttachmentSessions/{len(self._uploads) - 1}"
        return web.json_response({"uploadUrl": url, "nextExpectedRanges": ["0-"]}, status=201)

    async def _upload(self, request):
        item, file, content = self._uploads[int(request.match_info["number"])]
        chunk = await request.read()
        span = f"bytes {len(content)}-{len(content) + len(chunk) - 1}/{file['size']}"
        if "Authorization" in request.headers:
            return _error(401, "InvalidAudienceForResource")
        if request.headers.get("Content-Type") != "application/octet-stream":
            return _error(400, "BadRequest")
        if request.headers["Content-Range"] != span or len(chunk) > _MAX_REQUEST:
            return _error(400, "InvalidRange")
        content += chunk
        if len(content) < file["size"]:
            return web.json_response({"nextExpectedRanges": [str(len(content))]})
        _add(item, file, bytes(content))
        return web.Response(status=201)

    async def _send_draft(self, request, address, item):
        del self.boxes[address][item.id]
        self.deliver(address, item.message.as_bytes(policy=SMTP))
        return web.Response(status=202)


def _flag_status(item):
    return "flagged" if "*" in item.flags else "notFlagged"


def _folder_named(name):
    return _FOLDERS.get(name) or re.fullmatch("folder-(.+)", name)[1]


async def _mime(request):
    assert request.content_type == "text/plain"
    return b64decode(await request.read(), validate=True)


def _add(item, file, content):
    main, sub = file["contentType"].split("/")
    item.message.add_attachment(content, maintype=main, subtype=sub, filename=file["name"])


def _searched(term):
    if dated := re.fullmatch(r"received([<>])=(\S+)", term):
        compare = operator.ge if dated[1] == ">" else operator.le
        return lambda item: compare(item.date.date(), date.fromisoformat(dated[2]))
    field, text = re.fullmatch(r'(?:(\w+):)?\\"([^"\\]+)\\"', term).groups("")
    return lambda item: item.has(text, *_KQL_FIELDS[field])


def _filtered(test):
    name, comparison, text = test.split(" ", 2)
    actual, wanted = {
        "receivedDateTime": (lambda item: item.date, datetime.fromisoformat),
        "isRead": (lambda item: not item.unread, {"true": True, "false": False}.__getitem__),
        "internetMessageId": (lambda item: f"'{item.message['Message-ID']}'", str),
        "conversationId": (lambda item: f"'{item.thread}'", str),
        "flag/flagStatus": (lambda item: f"'{_flag_status(item)}'", str),
    }[name]
    return lambda item: _COMPARISONS[comparison](actual(item), wanted(text))
