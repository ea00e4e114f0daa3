"""Whose file a name means, and what is left when a file is deleted."""

import subprocess
import sys
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest

from bot.chat.events import Attachment
from integrations.documents import removal
from integrations.documents.library import TEAM
from integrations.documents.shares import Share
from integrations.failures import BadInput
from tests.bot.records.lives import tables_holding
from tests.integrations.documents.test_library import NOW, found, stored, whole


async def attach(library, who, thread, message, text, attachment=""):
    share = Share(who, who.title(), thread, f"m{message}", attachment or f"f{message}")
    return await library.add("invoice.txt", text.encode(), NOW + timedelta(minutes=message), share)


async def test_only_ones_own_file_in_the_same_conversation_is_replaced(library):
    await attach(library, "ana", "t1", 2, "second")
    await attach(library, "ana", "t1", 1, "first, though it was fetched late")
    await attach(library, "ana", "t2", 3, "another thread")
    await replace(library, scopes=[TEAM]).add("invoice.txt", b"template", NOW)
    here = replace(library, conversation="t1")
    assert await whole(here, "invoice.txt") == "second"
    assert await found(here, "first") == []

    bens = await attach(library, "ben", "t1", 4, "a colleague's")
    with pytest.raises(BadInput, match=r"Which one\? .*by Ben, 2027-03-01 00:04 UTC.*by Ana"):
        await here.file("invoice.txt")
    assert await whole(here, f"invoice.txt [{bens.id}]") == "a colleague's"


async def test_two_files_of_one_name_in_a_message_both_stay(library):
    for attachment in ("left", "right"):
        await attach(library, "ana", "t1", 1, f"{attachment} side", attachment=attachment)
    assert await found(library, "side") == ["invoice.txt"] * 2
    left = Attachment(name="invoice.txt", size=1, url="", id="left")
    await removal.remove(library.store, removal.of_message("m1", [left]))
    assert await whole(library, "invoice.txt") == "left side"


async def test_a_file_shared_twice_stays_until_both_are_deleted(library):
    for who, message in ("ana", 0), ("ben", 1), ("ben", 1):  # the last is delivered again
        await attach(library, who, who, message, "a quokka")
    assert await removal.knows_attachment(library.store, "f0")
    await removal.remove(library.store, removal.of_attachment("f0"))
    assert not await removal.knows_attachment(library.store, "f0")
    assert [hit.file.person_name for hit in await library.search("quokka", 6)] == ["Ben"]
    await removal.remove(library.store, removal.of_message("m1"))
    assert await stored(library) == (0, 0)


async def test_deleting_a_new_versions_message_restores_the_old(library):
    await attach(library, "ana", "t1", 1, "first")
    await attach(library, "ana", "t1", 2, "second")
    await removal.remove(library.store, removal.of_message("m2"))
    assert (await found(library, "first"), await found(library, "second")) == (["invoice.txt"], [])


async def test_a_deleted_file_leaves_no_trace_of_any_version(library, environment):
    await attach(library, "ben", "t2", 0, "an ordinary file")
    await attach(library, "ana", "t1", 1, "quokka " * 500)
    latest = await attach(library, "ana", "t1", 2, "quokka again")
    await removal.remove_files(library.store, [latest.id])
    assert await tables_holding(library.store, "quokka") == set()
    assert on_disk(environment, b"quokka") == []
    assert await found(library, "ordinary") == ["invoice.txt"]


async def test_the_teams_files_are_not_deleted_from_chat(library, use):
    await replace(library, scopes=[TEAM]).add("policy.md", b"Be kind.", NOW)
    assert "nodbot files --delete" in (await use("delete_file", name="policy")).error
    assert [f["scope"] for f in (await use("list_files", name="POL")).result["files"]] == ["team"]


def on_disk(environment, word):
    """Read by another process, since closing a file here would drop SQLite's locks on it."""
    look = "from sys import argv as a; [print(f) for f in a[2:] if a[1] in str([*open(f, 'rb')])]"
    files = Path(environment["NODBOT_HOME"]).glob("nodbot.db*")
    return subprocess.check_output([sys.executable, "-S", "-c", look, word, *files]).split()
