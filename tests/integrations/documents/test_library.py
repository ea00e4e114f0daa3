import asyncio
import unicodedata
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import func, select

from integrations.documents import indexing
from integrations.documents.library import TEAM
from integrations.documents.tables import passage_index, passages
from integrations.failures import BadInput
from tests.integrations.documents.files import SCAN, pdf

NOW = datetime(2027, 3, 1, tzinfo=UTC)
LATER = NOW + timedelta(hours=1)
LONG = "\n".join(" ".join([f"Line {n} of the log."] * 20) for n in range(300))


async def found(library, question, within=None):
    return [hit.name for hit in await library.search(question, 6, within)]


async def whole(library, name):
    parts = [await library.read(name, n + 1) for n in range((await library.read(name, 1)).parts)]
    return "".join(each.text for part in parts for each in part.passages).strip()


async def stored(library):
    counts = [
        select(func.count(key)).scalar_subquery() for key in (passages.c.id, passage_index.key)
    ]
    return tuple((await library.store.rows(select(*counts)))[0])


async def test_a_file_is_seen_only_where_it_was_shared(library):
    elsewhere = replace(library, scopes=["slack/C2", TEAM])
    secret = await library.add("salaries.txt", b"budget for pay", NOW)
    await replace(library, scopes=[TEAM]).add("handbook.txt", b"budget for travel", NOW)
    assert sorted(await found(library, "budget")) == ["handbook.txt", "salaries.txt"]
    assert await found(elsewhere, "budget pay salaries") == ["handbook.txt"]
    for name in ("salaries.txt", "salaries", secret.id):
        for attempt in (elsewhere.file(name), elsewhere.read(name, 1), found(elsewhere, "a", name)):
            with pytest.raises(BadInput, match=r"one of these: handbook\.txt\.$"):
                await attempt


async def test_a_changed_file_takes_the_old_ones_place(library):
    old = await library.add("plan.txt", LONG.encode(), NOW)
    await replace(library, scopes=["slack/C2"]).add("plan.txt", b"another channel's", NOW)
    await library.add("plan.txt", b"launch in June", LATER)
    assert await found(library, "log") == []
    assert await whole(library, "plan.txt") == "launch in June"
    assert await stored(library) == (2, 2)
    # A card that waits for a nod may still name the old one.
    assert (await library.file(old.id)).content.decode() == await whole(library, old.id) == LONG

    assert await library.add("plan.txt", LONG.encode(), LATER) == old
    assert await found(library, "June") == []
    assert await whole(library, "plan.txt") == LONG


async def test_adding_a_file_twice_at_once_stores_it_once(library):
    await asyncio.gather(*(library.add("log.txt", LONG.encode(), NOW) for _ in range(2)))
    before = await stored(library)
    await library.add("log.txt", LONG.encode(), LATER)
    assert await whole(library, "log.txt") == LONG
    assert await stored(library) == before == (before[0],) * 2


async def test_a_file_cut_off_while_being_indexed_is_whole_and_is_finished_later(
    library, monkeypatch
):
    store_batch = indexing.store_batch

    async def only_the_first(tx, *arguments):
        if arguments[-1]:
            raise asyncio.CancelledError
        await store_batch(tx, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(indexing, "store_batch", only_the_first)
        with pytest.raises(asyncio.CancelledError):
            await library.add("log.txt", LONG.encode(), NOW)
    assert await whole(library, "log.txt") == LONG
    assert await found(library, "299") == []
    await library.add("log.txt", LONG.encode(), NOW)
    assert await found(library, "299") == ["log.txt"]


@pytest.mark.parametrize(
    "asked", ["hr/휴가 Policy.md", "HR\\휴가_policy.MD", "휴가 policy.md", "“휴가 policy”"]
)
async def test_a_name_is_found_however_it_is_typed(library, asked):
    await library.add(unicodedata.normalize("NFD", "hr/휴가 Policy.md"), b"x", NOW)
    await library.add("휴가 policy draft.md", b"y", LATER)
    assert (await library.file(asked)).name == "hr/휴가 Policy.md"


async def test_an_unclear_name_is_never_guessed(library):
    with pytest.raises(BadInput, match="Attach it, then ask again"):
        await library.file("report")
    for name in ("report.md", "report.txt", "notes.txt"):
        await library.add(name, b"x", NOW)
    with pytest.raises(BadInput, match=r"Which one\? report\.\w+, report\.\w+$"):
        await library.file("report")
    with pytest.raises(BadInput, match=r"one of these: notes\.txt\.$"):
        await library.file("note")


async def test_an_unreadable_file_is_kept_and_says_why(library):
    added = await library.add("scan.pdf", content := pdf(SCAN), NOW)
    assert "스캔본" in added.unreadable.ko
    assert (await library.file("scan.pdf")).content == content
    assert await library.without_text() == ["scan.pdf"]
    with pytest.raises(BadInput, match="OCR"):
        await library.read("scan.pdf", 1)


async def test_a_file_over_the_limit_is_not_kept(library):
    with pytest.raises(BadInput, match="larger than 1 MB"):
        await library.add("big.txt", bytes(1_000_001), NOW)
    with pytest.raises(BadInput, match="No file called"):
        await library.file("big.txt")
