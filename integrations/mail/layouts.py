"""Tells mail, and the files that mail programs keep beside it, from other files."""

import codecs
import re
from email.parser import BytesHeaderParser
from pathlib import Path, PurePath

HEAD_BYTES = 65_536
"""Enough of a file to know it by."""
# The line that begins each mail of an mbox. Its time and year tell it from a sentence, unless it
# is bare, as Thunderbird may write it.
SEPARATOR = re.compile(rb"(?m)^From (?:\S+ .{0,30}\d:\d\d.{0,20}\d{4}.{0,10}|-? ?)\r?\n(?=[\w-]+:)")
EMLX_LENGTH = re.compile(rb"(\d{1,10}) *\n(?=From |[\w-]+:)")
"""Apple Mail puts a mail's length before it, and its own notes after."""
UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
OLE_FILE, OUTLOOK_STORE = b"\xd0\xcf\x11\xe0", b"!BDN"

_MAIL_SUFFIXES = (".eml", ".emlx", ".mbox", ".mbx", ".msg", ".pst", ".ost", ".olm")
_ONLY_MAIL_HAS = ("Message-ID", "Received", "Return-Path", "Delivered-To", "X-Mozilla-Status")
_SIDE_FILE = re.compile(
    r"(?:^|/)(?:[^/]*\.(?:msf|wdseml|emlxpart)|popstate\.dat|msgFilterRules\.dat"
    r"|(?:filter|junk)log\.html|global-messages-db\.sqlite|table_of_contents|Envelope Index[^/]*"
    r"|dovecot(?:\.(?:list\.)?index|\.mailbox\.log|-uid|-keywords)[^/]*|maildirfolder|maildirsize"
    r"|courier(?:imap|pop3)\w+)$"
    r"|(?:^|/)Data/(?:\d/)*Attachments/\d+/|\.mbox/Info\.plist$|(?:^|/)MailData/"
)
_MAIL_FOLDER_SUFFIXES = (".mbox", ".imapmbox", ".sbd", ".mozmsgs")
_MARKS_OF_A_MAIL_FOLDER = (
    {"cur", "new", "tmp"},  # Maildir
    {"cur", "maildirfolder"},
    {"cur", "dovecot-uidlist"},
    {"mbox", "table_of_contents"},  # Apple Mail
    {"MailData"},
    {"prefs.js", "Mail"},  # Thunderbird's profile, which holds passwords too
    {"prefs.js", "ImapMail"},
)


def is_mail(name: str, head: bytes) -> bool:
    """Whether its first bytes or its suffix show mail. A suffix suffices, for damaged mail."""
    if PurePath(name).suffix.lower() in _MAIL_SUFFIXES or head.startswith(OUTLOOK_STORE):
        return True
    if head.startswith(UTF16_MARKS):
        head = head.decode("utf-16", "replace").encode()
    head = re.sub(rb"\r+\n?", b"\n", head.removeprefix(codecs.BOM_UTF8).lstrip())
    if length := EMLX_LENGTH.match(head):
        head = head[length.end() :]
    if SEPARATOR.match(head):
        return True
    headers = BytesHeaderParser().parsebytes(head)
    # Minutes and memos begin with Date:, To: and From: too, but name no address.
    addressed = "@" in f"{headers['From']} {headers['To']}"
    usual = sum(each in headers for each in ("From", "To", "Subject", "Date"))
    telling = sum(each in headers for each in _ONLY_MAIL_HAS)
    return usual + telling > 1 and (addressed or telling > 0)


def is_side_file(path: str) -> bool:
    """An index or the like, which can hold subjects and senders, or a mail's loose attachment."""
    return bool(_SIDE_FILE.search(path))


def is_mail_folder(folder: Path) -> bool:
    """Whether it is a mail program's folder, with all that it holds at any depth."""
    return folder.suffix.lower() in _MAIL_FOLDER_SUFFIXES or any(
        all((folder / name).exists() for name in marks) for marks in _MARKS_OF_A_MAIL_FOLDER
    )
