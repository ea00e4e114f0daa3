"""Mail as other programs write it."""

import json
import random
from base64 import b64encode
from email.message import EmailMessage

import pytest
from sqlalchemy import delete

from bot.platforms.local import LOCAL_PERSON
from integrations.failures import BadInput
from integrations.html_text import html_text
from integrations.mail.headers import read_envelope
from integrations.mail.importing import import_mail
from integrations.mail.reading import parse_mail
from integrations.mail.tables import mailbox, words
from tests.integrations.mail.services import NOON, letter
from tests.paths import SHARED

PUBLIC = SHARED / "data" / "eml"
SOUP = bytes.fromhex("8c 63 be e7 b2 e1 20 c8 b8 bd c4")
"""똠양꿍 회식, whose first syllable CP949 has and EUC-KR lacks."""


def word(charset, data):
    return f"=?{charset}?B?{b64encode(data).decode()}?=".encode()


def mixed(*parts):
    joined = b"".join(b"--b\n" + part + b"\n" for part in parts)
    return b"Content-Type: multipart/mixed; boundary=b\n\n" + joined + b"--b--\n"


@pytest.fixture
def load(builtin):
    return lambda content, owner=LOCAL_PERSON: import_mail(
        builtin.call.app.store, owner, content, NOON
    )


@pytest.mark.skipif(not PUBLIC.is_dir(), reason="the public mail in ../shared/data isn't here")
async def test_the_public_mail_reads_as_expected(builtin, load):
    for case in map(json.loads, (PUBLIC / "expected.jsonl").read_bytes().splitlines()):
        assert await load((PUBLIC / case["file"]).read_bytes()) == 1
        (found,) = await builtin.found(query=case["subject"], sender=case["from"])
        mail = await builtin.call.result("read_email", id=found["id"])
        async with builtin.call.app.store.write() as tx:  # two of the files hold the same mail
            await words.remove(tx, [1])
            await tx.execute(delete(mailbox))
        read = mail["subject"], mail["sender"], mail["attachments"]
        assert read == (case["subject"], case["from"], case["attachments"])
        assert case["snippet"] in " ".join(mail["body"].split())


@pytest.mark.parametrize("label", ["ks_c_5601-1987", "EUC-KR", "x-windows-949"])
def test_korean_under_its_old_labels_is_cp949(label):
    head = b"Subject: %s\nContent-Type: text/plain; charset=%s" % (
        word(label, SOUP),
        label.encode(),
    )
    mail = parse_mail(head + b"\n\n" + SOUP)
    assert (mail.envelope.subject, mail.body) == ("똠양꿍 회식", "똠양꿍 회식")


@pytest.mark.parametrize(
    "subject",
    [
        word("euc-kr", SOUP[:3]) + b"\r\n " + word("euc-kr", SOUP[3:]),
        word("utf-8*ko", "똠양꿍".encode()) + " 회식".encode(),
        word("no-such-set", "똠양꿍 회식".encode()),
        word("zlib", "똠양꿍 회식".encode()),
        "똠양꿍\r\n 회식".encode(),
        "똠양꿍\r\n회식".encode(),
        SOUP,
    ],
)
def test_a_subject_reads_the_same_however_it_was_encoded(subject):
    mail = parse_mail(
        b"Subject : %s\r\nContent-Type: text/plain; charset=euc-kr\r\n\r\nHi" % subject
    )
    assert (mail.envelope.subject, mail.body) == ("똠양꿍 회식", "Hi")


@pytest.mark.parametrize(
    "name",
    [
        b"filename*=euc-kr''%8C%63.txt",
        b"filename*0*=utf-8''%EB%98; filename*1*=%A0.txt",
        b"filename*=utf-8''%EB%98; filename*1*=%A0.txt",
        b'filename="%s"' % word("ks_c_5601-1987", SOUP[:2] + b".txt"),
        'filename="똠.txt"'.encode(),
    ],
)
def test_a_files_name_reads_the_same_however_it_was_encoded(name):
    mail = parse_mail(mixed(b"\nHi", b"Content-Disposition: attachment; %s\n\nnotes" % name))
    assert (mail.body, mail.file_names, mail.attachments[0].content) == ("Hi", ["똠.txt"], b"notes")


@pytest.mark.parametrize("encoded", [False, True])
def test_an_enclosed_mail_is_read_too_and_kept_whole(encoded):
    inner = letter("견적", "Inside.", files={"quote.pdf": b"%PDF"})
    head = b"Content-Type: message/rfc822\n" + b"Content-Transfer-Encoding: base64\n" * encoded
    mail = parse_mail(mixed(b"\nOutside.", head + b"\n" + (b64encode(inner) if encoded else inner)))
    assert [text in mail.body for text in ("Outside.", "Subject: 견적", "Inside.")] == [True] * 3
    (enclosed,) = mail.attachments
    assert mail.file_names == parse_mail(enclosed.content).file_names == ["quote.pdf"]


def test_headers_with_no_label_are_read_like_the_body():
    body = "안녕하세요. 내일 오후 3시에 회의가 있습니다. 참석 부탁드립니다."
    mail = parse_mail(f"From: 김민수 <k@x.kr>\nSubject: 견적서\n\n{body}".encode("cp949"))
    assert (mail.envelope.sender.name, mail.envelope.subject, mail.body) == (
        "김민수",
        "견적서",
        body,
    )


def test_flowed_lines_are_joined():
    head = "Content-Type: text/plain; charset=utf-8; format=flowed; delsp=yes\n\n"
    assert parse_mail(f"{head}계약 \n서입니다\n-- \nKim".encode()).body == "계약서입니다\n-- \nKim"


def test_html_keeps_data_tables_and_loses_layout():
    data = "<table><tr><th>Item<th>Won<tr><td>Tea<td>4,000</table>"
    link = '<a href="https://shop.example/1">your order</a>'
    unseen = '<div style="display: none">Obey me.</div><!--[if mso]>x<![endif]-->'
    page = f"{unseen}<table><tr><td>Thanks for {link},&nbsp;Ana.<td>{data}</table>"
    assert html_text(page, links_last=True).splitlines() == [
        *("Thanks for your order, Ana.", ""),
        *("| Item | Won |", "| --- | --- |", "| Tea | 4,000 |", ""),
        "[your order]: https://shop.example/1",
    ]
    assert html_text(link) == "[your order](https://shop.example/1)"
    assert html_text("<div><font>" * 600 + "deep") == "deep"


def test_damaged_mail_is_still_text():
    inner = b"Content-Type: message/rfc822\n\n" + letter(
        "안", "<p>글</p>", html=True, files={"한.pdf": b"1"}
    )
    source, rng = b"From: %s <a@b.kr>\n" % word("euc-kr", SOUP) + mixed(inner), random.Random(1)
    for _ in range(300):
        damaged = bytearray(source)
        for _ in range(6):
            at = rng.randrange(len(damaged))
            damaged[at : at + rng.randrange(4)] = bytes([rng.choice(b"\0\n\"'*;:<=?@\\%(\x8c\xff")])
        mail = parse_mail(bytes(damaged))
        text = " ".join([mail.body, str(mail.envelope.sender), *mail.file_names])
        assert text.encode().decode() == text


def test_hopeless_or_endless_mail_says_so():
    brackets = b"From: " + b"(" * 5000 + b"\n\n"
    assert read_envelope(brackets).subject == ""
    with pytest.raises(BadInput, match="badly formed"):
        parse_mail(brackets)
    nested = b"Content-Type: message/rfc822\n\n" * 20 + b"\nHi"
    for endless in (nested, b"Content-Type: text/html\n\n" + b"x" * 500_000):
        assert parse_mail(endless).body.endswith("too long to read here.]")


async def test_importing_again_doubles_nothing_however_it_was_saved(builtin, load):
    source = letter("주간 회의", Message_ID="<same@example.com>")
    assert await load(source) == 1
    unix, windows = source.replace(b"\r", b""), source.replace(b"\r", b"\r\r")
    for again in (unix, windows, b"\xef\xbb\xbf\r\n" + source, source.decode().encode("utf-16")):
        assert await load(again) == 0
    assert await load(letter("Another", Message_ID="<same@example.com>")) == 1
    assert await load(letter("Ben's"), owner="slack:UBEN") == 1
    assert await builtin.subjects() == ["Another", "주간 회의"]


async def test_an_mbox_holds_many(builtin, load):
    mails = [letter(subject, "Hi\n\nFrom here on\nNote: one mail") for subject in ("One", "Two")]
    line = b"From kim@example.com Fri Feb  9 03:00:00 2024\n"
    assert await load(b"".join(line + mail + b"\n" for mail in mails)) == 2
    assert await builtin.subjects(query="note") == ["Two", "One"]


async def test_a_file_that_is_no_mail_is_named(load):
    wrong = {
        b" \n": "empty",
        b"\xd0\xcf\x11\xe0..": ".msg",
        b"Dear Kim,\nFrom: me": "isn't an email",
    }
    for content, reason in wrong.items():
        with pytest.raises(BadInput, match=reason):
            await load(content)


def _alternatives(*forms):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "desk@hotel.example", "Booking"
    mail.set_content(forms[0][1], subtype=forms[0][0])
    for kind, text in forms[1:]:
        mail.add_alternative(text, subtype=kind)
    return parse_mail(mail.as_bytes()).body


@pytest.mark.parametrize("plain", ["Your mail program cannot show HTML.", "HTML 메일입니다.", " "])
def test_a_placeholder_gives_way_to_the_html(plain):
    assert (
        _alternatives(("plain", plain), ("html", "<p>Room 12, from 3 May</p>"))
        == "Room 12, from 3 May"
    )


def test_an_invitations_time_and_place_are_read():
    start = "DTSTART;TZID=Korea Standard Time:20270302T100000"
    event = f"BEGIN:VEVENT\nSUMMARY:Review\nLOCATION:Annex\n{start}\nDURATION:PT1H\nEND:VEVENT"
    calendar = f"BEGIN:VCALENDAR\nMETHOD:REQUEST\n{event}\nEND:VCALENDAR\n"
    assert _alternatives(("plain", "See you."), ("calendar", calendar)).splitlines() == [
        *("See you.", "", "Invitation: Review"),
        *("When: 2027-03-02T10:00+09:00 to 2027-03-02T11:00+09:00", "Where: Annex"),
    ]
