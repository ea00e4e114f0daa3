"""What the fakes of Gmail and Graph share: each person's mail, as a service would index it."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from email import message_from_bytes, policy
from functools import cached_property
from itertools import count


@dataclass
class Item:
    id: str
    source: bytes
    date: datetime
    folder: str
    unread: bool
    thread: str
    flags: set = field(default_factory=set)

    @cached_property
    def message(self):
        return message_from_bytes(self.source, policy=policy.default)

    @property
    def preview(self):
        body = self.message.get_body()
        return " ".join(re.sub("<[^>]*>", " ", body.get_content() if body else "").split())[:200]

    @property
    def files(self):
        return [each.get_filename() for each in self.message.iter_attachments()]

    def has(self, text, *headers):
        """With no headers named, anywhere."""
        body = None if headers else self.message.get_body()
        values = [str(self.message.get(name, "")) for name in headers or ("From", "To", "Subject")]
        return text.lower() in " ".join([*values, body.get_content() if body else ""]).lower()


class HostedMail:
    threads_sent_mail = True

    def __init__(self, provider):
        self.provider = provider
        self.boxes = defaultdict(dict)
        self.mails = []
        """What was delivered."""
        self.largest_page = 500
        self.arrived = []
        """Each inbox's owner and mail, in order. A cursor is a place in it."""
        self.oldest_cursor = 0
        self.faults = []
        self._numbers = count(1)

    def put(self, address, source, date, folder="inbox", unread=True, threads=True):
        new = self.id_for(next(self._numbers))
        item = self.boxes[address][new] = Item(new, source, date, folder, unread, thread=new)
        self.arrived += [(address, item)] if folder == "inbox" else []
        earlier = re.findall(rb"(?im)^(?:References|In-Reply-To): (.*)", source)
        for other in self.boxes[address].values() if earlier and threads else ():
            if str(other.message["Message-ID"]).encode() in b"".join(earlier):
                item.thread = other.thread
        return item

    def since(self, address, cursor):
        return [item for owner, item in self.arrived[int(cursor) :] if owner == address]

    def id_for(self, number):
        raise NotImplementedError

    def deliver(self, address, source):
        item = self.put(
            address, source, self.provider.clock(), "sent", False, self.threads_sent_mail
        )
        self.mails.append(item.message)
        return item

    def page(self, address, tests, start, size):
        """Newest first, with where the next page starts if there is one."""
        end, found = start + min(size, self.largest_page), []
        for item in sorted(self.boxes[address].values(), key=lambda each: each.date, reverse=True):
            if all(test(item) for test in tests):
                if len(found) == end:
                    return found[start:], end
                found.append(item)
        return found[start:], None
