import codecs

import pytest

from integrations.failures import BadInput, Failure
from integrations.lookup.pages import Pages, _url_and_host

KOREAN = "계약서의 위약금 조항을 확인해 주세요."
ARTICLE = """<!doctype html><title>The
 plan</title><style>p {color: red}</style><nav><a href=/>Home</a></nav>
<main><h1>Plan</h1><script>track()</script><p>See the <a href="../next?a=1" title=x>next step</a>
and <a href="#top">the top</a>.</main><footer>Imprint</footer>"""


@pytest.fixture
def read(http, site):
    return Pages(http, site.guard).read


async def test_a_page_is_its_main_text_with_links_that_can_be_followed(call, site):
    moved = site.put("/old", status=301, Location=site.put("/docs/a/plan", ARTICLE))
    page = await call.result("read_url", url=f"<{moved}#part>")
    text = " ".join(page.pop("text").split())
    assert page == {"source": f"{site.url}/docs/a/plan", "date": "2027-02-10", "title": "The plan"}
    assert text == f"# Plan See the [next step]({site.url}/docs/next?a=1) and the top."


@pytest.mark.parametrize(
    ("text", "encoding", "kind", "head"),
    [
        (KOREAN, "utf-8", "text/html", ""),
        (KOREAN, "euc-kr", "text/html; charset=EUC-KR", ""),
        (KOREAN, "euc-kr", 'TEXT/HTML;Charset="ks_c_5601-1987"', ""),
        (KOREAN, "euc-kr", "text/html", "<meta charset=euc-kr>"),
        (KOREAN, "utf-8", "text/html; charset=utf-8", "<meta charset=euc-kr>"),
        (KOREAN, "utf-8", "text/html; charset=nonsense", ""),
        (KOREAN, "utf-8-sig", "text/plain; charset=iso-8859-1", ""),
        (KOREAN, "utf-16", "text/plain", ""),
        (f"똠방각하 {KOREAN}", "cp949", "text/html; charset=euc-kr", ""),
        (
            "日本語のページ",
            "shift_jis",
            "text/html",
            '<meta content="text/html; charset=Shift_JIS">',
        ),
        ("café “crème”", "cp1252", "text/plain; charset=windows-1252", ""),
        ("café “crème”", "cp1252", "text/html; charset=iso-8859-1", ""),
        ("a <b> & c\n  indented", "utf-8", "text/markdown", ""),
    ],
)
async def test_a_page_is_read_in_the_charset_that_it_declares(
    read, site, text, encoding, kind, head
):
    assert (await read(site.put("/", codecs.encode(head + text, encoding), kind))).text == text


async def test_json_is_compact_and_unescaped_and_broken_json_is_still_text(read, site):
    url = site.put("/a", '{\n  "city": "\\uc11c\\uc6b8"\n}', "application/ld+json")
    assert (await read(url)).text == '{"city": "서울"}'
    assert (await read(site.put("/b", "[" * 5000, "application/json"))).text == "[" * 5000


async def test_a_long_page_comes_in_whole_lines_from_one_request(call, site):
    text = "".join(f"Line {number} of the log\n" for number in range(1500))
    url = site.put("/log", text, "text/plain")
    parts = [await call.result("read_url", url=url, part=number) for number in (1, 2, 3)]
    assert [(each["part"], each["parts"]) for each in parts] == [(1, 3), (2, 3), (3, 3)]
    assert all(each["text"].endswith("log\n") for each in parts)
    assert "".join(each["text"] for each in parts) == text
    assert "ends at part 3" in await call.error("read_url", url=url, part=4)
    assert len(site.requests) == 1


async def test_a_page_that_takes_minutes_to_convert_is_stopped_with_its_call(set_up, site):
    call = await set_up(NODBOT_TOOL_SECONDS="0.5")
    pages = call.app.lookups.pages
    pages.guard = site.guard
    for _ in range(2):  # as many as there are workers
        url = site.put("/list", "<ol>" + "<li>x" * 50_000)
        assert "was stopped" in await call.error("read_url", url=url)
    assert (await pages.read(site.put("/", "next"))).text == "next"


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ({"status": 404}, "404 Not Found"),
        ({"status": 999}, "“999”"),
        ({"body": b"%PDF-1.7", "kind": "application/pdf"}, "application/pdf.*attach it"),
        ({"body": "<div id=app></div><script>draw()</script>"}, "JavaScript"),
        ({"body": b"x" * 4_000_001}, "larger than 4 MB"),
        ({"status": 302, "Location": "/"}, "isn't giving a usable answer"),
    ],
)
async def test_what_cannot_be_read_says_why(read, site, page, cause):
    with pytest.raises(Failure, match=cause):
        await read(site.put("/", **page))


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("site.test/a?b=c", "https://site.test/a?b=c"),
        ("site.test:8443/a", "https://site.test:8443/a"),
        ("//site.test", "https://site.test"),
        ("HTTP://site.test/#top", "http://site.test/"),
    ],
)
def test_an_address_is_read_as_people_type_it(typed, url):
    assert _url_and_host(typed) == (url, "site.test")


@pytest.mark.parametrize(
    "typed",
    [
        *("file:///notes.txt", "ftp://site.test", "data:text/plain,x", "mailto:a@site.test"),
        *("http://", "http://[", "http://site.test:99999", "two words", "http://me:pw@site.test"),
    ],
)
def test_what_is_no_plain_web_address_is_refused(typed):
    with pytest.raises(BadInput):
        _url_and_host(typed)
