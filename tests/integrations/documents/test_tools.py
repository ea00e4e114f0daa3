import pytest

from bot.config.settings import read_settings
from integrations.documents.library import TEAM, Library
from integrations.store.opening import open_store
from tests.integrations.documents.files import SCAN, pdf


@pytest.fixture
def share(environment, clock):
    async def add(name, content):
        settings = read_settings(environment)
        async with open_store(settings.store_url) as store:
            return await Library(store, [TEAM], settings.largest_file).add(name, content, clock())

    return add


async def test_a_search_cites_the_page_and_the_part_that_reads_on_from_there(share, use):
    filler = "The parties shall act in good faith at all times and in all places.\n" * 50
    added = await share("계약서.pdf", pdf(*[filler] * 5, "제7조 위약금은 대금의 10%로 한다."))
    [hit] = (await use("search_documents", query="위약금을 찾아줘")).result["results"]
    clause = "제7조 위약금은 대금의 10%로 한다."
    assert hit == {"file": "계약서.pdf", "id": added.id, "page": 6, "part": 2, "text": clause}

    first = (await use("read_document", name="계약서")).result
    assert (first["part"], first["parts"], first["next_part"]) == (1, 2, 2)
    assert first["text"].startswith("[page 1]\nThe parties")
    last = (await use("read_document", name=hit["id"], part=2)).result
    assert last["text"].endswith(f"[page 6]\n{clause}")
    assert "next_part" not in last
    beyond = await use("read_document", name=hit["id"], part=3)
    assert beyond.bad_input
    assert "Its last is 2" in beyond.error


async def test_a_search_that_finds_nothing_names_the_files_it_couldnt_see_into(share, use):
    await share("scan.pdf", pdf(SCAN))
    result = (await use("search_documents", query="penalty")).result
    assert (result["results"], result["files_without_readable_text"]) == ([], ["scan.pdf"])


@pytest.mark.parametrize(
    ("cells", "named"),
    [
        ("a,100\nb,about 3\nc,7", "about 3"),
        ("a,$100\nb,$5\nc,€7", "€7"),
        ("a,100\nTotal Care,250\nb,70\nSubtotal,999\nc,5", "possible_total"),
    ],
)
async def test_a_doubtful_sum_is_refused_and_says_where_the_doubt_is(share, use, cells, named):
    await share("t.csv", f"item,amount\n{cells}\n".encode())
    refused = await use("query_database", database="t.csv", sql="SELECT sum(amount) FROM t")
    assert named in refused.error
