"""What a fetched page says: HTML without its furniture, and text or JSON as they are."""

import json
import re
from contextlib import suppress
from email.message import Message
from urllib.parse import urljoin

from bs4 import BeautifulSoup
from bs4.dammit import EncodingDetector

from integrations.charsets import decode, detect
from integrations.failures import BadInput
from integrations.html_text import html_text
from integrations.wording import Text, well_formed

_HTML = ("text/html", "application/xhtml+xml")
_TEXT = re.compile(r"text/.+|application/(?:.+\+|x-)?(?:json|ndjson|xml|yaml|toml|javascript)")
_FURNITURE = ["nav", "iframe", "select", "title"]
_NOT_TEXT = Text(
    "That address holds {kind}, and I read only web pages, text and JSON there. "
    "If it is a document, attach it here.",
    "이 주소의 내용은 {kind} 형식이며, 주소로는 웹 페이지와 텍스트, JSON만 읽을 수 있습니다. "
    "문서라면 여기에 첨부해 주세요.",
)
_EMPTY = Text(
    "I found no text on that page. It may need JavaScript, which I don't run. Paste the text.",
    "페이지에서 글을 찾지 못했습니다. JavaScript가 필요할 수 있으니 내용을 붙여 넣어 주세요.",
)


def title_and_text(url: str, body: bytes, content_type: str) -> tuple[str, str]:
    header = Message()
    header["Content-Type"] = content_type
    kind, charset = header.get_content_type(), header.get_content_charset()
    if not (kind in _HTML or _TEXT.fullmatch(kind)):
        raise BadInput(_NOT_TEXT.format(kind=kind[:80]))
    charset = charset or EncodingDetector.find_declared_encoding(body, kind in _HTML)
    title, text = "", decode(body, detect(body, charset))
    if kind in _HTML:
        title, text = _from_html(text, url)
    elif kind.endswith("json"):
        with suppress(ValueError, RecursionError):  # escapes and indents would only cost tokens
            text = json.dumps(json.loads(text), ensure_ascii=False)
    if not text.strip():
        raise BadInput(_EMPTY)
    return title, well_formed(text)


def _from_html(markup: str, url: str) -> tuple[str, str]:
    page = BeautifulSoup(markup, "lxml")
    title = " ".join(page.title.get_text().split())[:200] if page.title else ""
    for element in page(_FURNITURE):
        element.decompose()
    for link in page("a", href=True):
        target = str(link["href"])
        link.attrs = {}
        with suppress(ValueError):
            if not target.startswith(("#", "javascript:", "data:")):
                link["href"] = urljoin(url, target)
    main = page.select_one("main, [role=main]")
    return title, html_text(str(main if main and main.get_text(strip=True) else page))
