"""`nodbot import` and `nodbot files`: what becomes a team document, and under which name."""

import gzip
import json
import shutil
import zipfile

import pytest

from bot.cli.import_plan import plan
from bot.config.settings import read_settings
from integrations.documents.library import TEAM, Library
from integrations.failures import BadInput
from integrations.mail import importing
from integrations.store.opening import open_store
from tests.integrations.mail.services import NOON, letter

OPENING = b"From - Mon Feb 01 09:00:00 2027\r\n"


@pytest.fixture
def write(tmp_path):
    def put(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content)

    return put


@pytest.fixture
async def library(environment):
    async with open_store(read_settings(environment).store_url) as store:
        yield Library(store, [TEAM], 1_000_000)


@pytest.fixture
def contents(nodbot, library):
    async def by_name(*options):
        files = json.loads((await nodbot("files", *options)).out)["files"]
        return {each["file"]: (await library.file(each["id"])).content for each in files}

    return by_name


def mbox(*subjects, opening=OPENING):
    return b"".join(opening + letter(subject) + b"\r\n" for subject in subjects)


@pytest.mark.parametrize("runs", [[["hr", "sales"]], [["hr"], ["sales/policy.md"]]])
async def test_files_of_one_name_both_stay_and_are_updated(nodbot, write, contents, runs):
    write({"hr/policy.md": b"leave", "sales/policy.md": b"prices", "hr/pay/bands.md": b"bands"})
    for folders in runs:
        await nodbot("import", *folders)
    assert (await contents())["hr/policy.md"] == b"leave"
    write({"hr/policy.md": b"more leave"})
    await nodbot("import", "hr")
    others = {"pay/bands.md": b"bands", "sales/policy.md": b"prices"}
    assert await contents() == others | {"hr/policy.md": b"more leave"}

    with pytest.raises(BadInput, match="Which one"):
        await nodbot("files", "--delete", "policy.md")
    with pytest.raises(BadInput, match="Say which"):
        await nodbot("files", "--delete")
    await nodbot("files", "--delete", "hr/policy.md")
    assert await contents() == others


async def test_a_moved_folder_or_an_earlier_releases_file_is_updated(
    nodbot, write, contents, library, tmp_path
):
    await library.add("policy.md", b"first", NOON)
    write({"hr/policy.md": b"second"})
    await nodbot("import", "hr")
    shutil.rmtree(tmp_path / "hr")
    write({"archive/hr/policy.md": b"third"})
    await nodbot("import", "archive/hr")
    assert await contents() == {"policy.md": b"third"}


async def test_mail_goes_to_the_mailbox_whatever_its_layout(
    nodbot, write, contents, use, monkeypatch
):
    monkeypatch.setattr(importing, "_CHUNK_BYTES", 300)
    deleted = OPENING + b"X-Mozilla-Status: 0009\r\n" + letter("deleted") + b"\r\n"
    apple, store = letter("emlx"), "Work.mbox/1F2E/Data"
    write(
        {
            "all/Inbox": mbox("one", "two") + deleted + mbox("three"),
            "all/Inbox.msf": b"// <!-- <mdb:mork:z v='1.4'/> --> (80=one)",
            "all/Trash": b"",
            "all/Trash.msf": b"// mork",
            "all/Inbox.sbd/notes.txt": mbox("bare", opening=b"From \r\n"),
            "all/Maildir/cur/1700.M1.host:2,S": letter("cur"),
            "all/Maildir/new/1701.M2.host": gzip.compress(letter("gzipped")),
            "all/Maildir/tmp/.keep": b"",
            "all/Maildir/.Sent/cur/1702.M3.host:2,S": letter("sent"),
            "all/Maildir/subscriptions": b"Sent",
            "all/Maildir/dovecot.index.cache": b"Subject: cur",
            "all/Personal.mbox/mbox": mbox("apple"),
            "all/Personal.mbox/table_of_contents": b"apple",
            f"all/{store}/Messages/7.emlx": b"%-10d\n%s<plist/>" % (len(apple), apple),
            f"all/{store}/Attachments/7/2/payslip.txt": b"9,000",
            "all/saved.txt": letter("saved").decode().encode("utf-16"),
            "all/memo.txt": b"To: All staff\nFrom: HR\nDate: 1 March\n\nBe kind.",
        }
    )
    ran = await nodbot("import", "all", NODBOT_MAX_FILE_MB="0.0002")
    assert json.loads(ran.out) == {"events": 0, "messages": 10, "documents": 1, "skipped": []}
    assert list(await contents()) == ["memo.txt"]
    assert json.loads((await nodbot("import", "all")).out)["messages"] == 0
    [found] = (await use("search_email", query="emlx")).result["messages"]
    assert "plist" not in str((await use("read_email", id=found["id"])).result)


def test_mail_that_cant_be_read_is_no_document_either(write, tmp_path):
    write({"backup": b"!BDN....", "a.msg": b"\xd0\xcf\x11\xe0", "Attachments/2026/03/a.md": b"x"})
    with zipfile.ZipFile(tmp_path / "takeout.zip", "w") as archive:
        archive.writestr("Mail/Inbox", mbox("one"))
    assert {file.name: file.kind for file in plan([tmp_path])} == {
        "backup": "mail",
        "a.msg": "mail",
        "takeout.zip": "zipped mail",
        "Attachments/2026/03/a.md": "document",
    }


async def test_one_huge_mail_doesnt_keep_out_the_others(library, monkeypatch):
    monkeypatch.setattr(importing, "_CHUNK_BYTES", 500)
    monkeypatch.setattr(importing, "MAX_MAIL_BYTES", 2000)
    before, after = mbox("before"), mbox("after")
    content = before + mbox("huge") + b"a line\r\n" * 1000 + after
    with pytest.raises(BadInput, match="left out"):
        await importing.import_mail(library.store, "me", content, NOON)
    assert await importing.import_mail(library.store, "me", before + after, NOON) == 0


async def test_mail_that_was_imported_as_documents_is_found_and_deleted(nodbot, contents, library):
    stored = {"Inbox": mbox("one"), "Inbox.msf": b"x", "cur/17.host": letter("two"), "a.md": b"x"}
    await library.add("Inbox", mbox("replaced"), NOON)
    for name, content in stored.items():
        await library.add(name, content, NOON)
    assert list(await contents("--mail")) == ["Inbox", "Inbox.msf", "cur/17.host"]
    assert len(json.loads((await nodbot("files", "--mail", "--delete")).out)["deleted"]) == 4
    assert (await contents("--mail"), list(await contents())) == ({}, ["a.md"])
