"""The text of a PDF, page by page."""

import io
from collections.abc import Iterator
from typing import Any

from pypdf import PageObject, PdfReader, apply_configuration
from pypdf.errors import LimitReachedError
from pypdf.generic import StreamObject

from integrations.documents.formats import LOCKED, MAX_UNPACKED_RATIO, too_large_unpacked
from integrations.documents.sections import Section
from integrations.failures import BadInput
from integrations.wording import Text

_FILTERS = ("zlib", "lzw", "run_length", "brotli", "ascii85", "array_based_stream")
_SCAN = Text(
    "“{name}” has no text, only pictures, as a scan does. "
    "Run text recognition (OCR) on it and share the result.",
    "“{name}” 파일은 스캔본처럼 텍스트 없이 이미지만 들어 있습니다. "
    "문자 인식(OCR)을 거친 파일을 공유해 주세요.",
)
_INTRICATE = Text(
    "“{name}” has a page that unpacks to more than {megabytes:g} MB (NODBOT_MAX_FILE_MB), or is "
    "too intricate to read. Print it to a new PDF and share that.",
    "“{name}” 파일에 압축을 풀면 {megabytes:g}MB(NODBOT_MAX_FILE_MB)를 넘거나 구조가 너무 복잡한 "
    "페이지가 있습니다. 새 PDF로 인쇄해서 공유해 주세요.",
)
_SCANNED_PAGE = "[This page has only pictures, which were not read.]"


def pdf_sections(name: str, content: bytes, largest: int) -> list[Section]:
    room = MAX_UNPACKED_RATIO * largest
    limits: dict[str, Any] = {f"{each}_maximum_output_length": largest for each in _FILTERS}
    try:
        with apply_configuration(**limits):
            reader = PdfReader(io.BytesIO(content))
            # Many files only forbid changes, and open with an empty password.
            if reader.is_encrypted and not reader.decrypt(""):
                raise BadInput(LOCKED.format(name=name))
            seen: set[int] = set()
            for stream in (each for page in reader.pages for each in _drawn(page, seen)):
                room -= len(stream.get_data())
                if room < 0:
                    raise too_large_unpacked(name, largest)
            texts = [_text(page) for page in reader.pages]
    except LimitReachedError as error:
        raise BadInput(_INTRICATE.format(name=name, megabytes=largest / 1e6)) from error
    scanned = [not text and _has_pictures(p) for text, p in zip(texts, reader.pages, strict=True)]
    if any(scanned) and not any(texts):
        raise BadInput(_SCAN.format(name=name))
    return [Section(_SCANNED_PAGE if scanned[n] else text, n + 1) for n, text in enumerate(texts)]


def _drawn(holder: Any, seen: set[int]) -> Iterator[StreamObject]:
    """The streams that reading a page would unpack: its own, its forms' and its fonts' maps."""
    contents = _entry(holder, "/Contents")
    own = [
        each.get_object()
        for each in (contents if isinstance(contents, list) else [contents or holder])
    ]
    yield from (each for each in own if isinstance(each, StreamObject))
    for kind in ("/XObject", "/Font"):
        for reference in (_entry(_entry(holder, "/Resources"), kind) or {}).values():
            if id(resource := reference.get_object()) not in seen:
                seen.add(id(resource))
                if _entry(resource, "/Subtype") == "/Form":
                    yield from _drawn(resource, seen)
                elif isinstance(characters := _entry(resource, "/ToUnicode"), StreamObject):
                    yield characters


def _text(page: PageObject) -> str:
    """With what was typed into its form fields, which isn't part of the page itself."""
    lines = [page.extract_text().strip()]
    for annotation in _entry(page, "/Annots") or ():
        widget = annotation.get_object()
        field = widget if _entry(widget, "/T") else _entry(widget, "/Parent")
        if isinstance(value := _entry(field, "/V"), str) and value.strip():
            lines.append(f"{_entry(field, '/TU') or _entry(field, '/T')}: {value.lstrip('/')}")
    return "\n".join(dict.fromkeys(lines)).strip()


def _has_pictures(page: PageObject) -> bool:
    return bool(_entry(_entry(page, "/Resources"), "/XObject") or page.images)


def _entry(holder: Any, key: str) -> Any:
    """Follows references, and forgives the nulls that real files have anywhere."""
    value = holder[key] if isinstance(holder, dict) and key in holder else None
    return value if isinstance(value, dict | list | str) else None
