"""What kind of file something is, and whether it is within the limits. All of this is quick."""

import io
import zipfile
from pathlib import PurePath
from typing import Literal

from integrations import charsets
from integrations.documents.worker import DAMAGED
from integrations.failures import BadInput
from integrations.wording import Text

Kind = Literal["pdf", "word", "excel", "csv", "html", "markdown", "text"]

UNPACKED = 4
"""How many times the largest file's size a file may unpack to."""
_MOST_ENTRIES = 10_000
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp949", "cp1252"]
_WIDE_MARKS = (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")
_CONTROLS = bytes([*range(8), *range(14, 26), *range(28, 32)])
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_PACKED = (".pdf", ".docx", ".docm", ".xlsx", ".xlsm")
_BY_SUFFIX: dict[str, Kind] = {
    **dict.fromkeys([".csv", ".tsv", ".tab"], "csv"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **dict.fromkeys([".md", ".markdown"], "markdown"),
}

_TOO_LARGE = Text(
    "“{name}” is larger than {megabytes:g} MB, the limit for a file (NODBOT_MAX_FILE_MB).",
    "“{name}” 파일이 최대 크기인 {megabytes:g}MB(NODBOT_MAX_FILE_MB)를 넘습니다.",
)
_UNPACKS = Text(
    "“{name}” unpacks to more than {megabytes:g} MB, the limit (four times NODBOT_MAX_FILE_MB).",
    "“{name}” 파일은 압축을 풀면 한도인 {megabytes:g}MB(NODBOT_MAX_FILE_MB의 4배)를 넘습니다.",
)
_CROWDED = Text(
    "“{name}” packs more than {limit:,} files, the limit.",
    "“{name}” 파일 안에 든 파일이 한도인 {limit:,}개를 넘습니다.",
)
_UNKNOWN = Text(
    "I can't read the format of “{name}”. Save it as PDF, Word (.docx), Excel (.xlsx), CSV, "
    "Markdown, HTML or text.",
    "“{name}” 파일의 형식은 읽을 수 없습니다. PDF, Word(.docx), Excel(.xlsx), CSV, Markdown, "
    "HTML 또는 텍스트로 저장해 주세요.",
)
_UNKNOWN_ENCODING = Text(
    "I can't tell the text encoding of “{name}”. Save it as UTF-8.",
    "“{name}” 파일의 문자 인코딩을 알 수 없습니다. UTF-8로 저장해 주세요.",
)
LOCKED = Text(
    "“{name}” is locked with a password. Share a copy without one.",
    "“{name}” 파일은 암호로 잠겨 있습니다. 암호를 푼 사본을 공유해 주세요.",
)
EMPTY = Text("“{name}” has no text in it.", "“{name}” 파일에 텍스트가 없습니다.")


def check_size(name: str, size: int, largest: int) -> None:
    if size > largest:
        raise BadInput(_TOO_LARGE.format(name=name, megabytes=largest / 1e6))


def too_large_unpacked(name: str, largest: int) -> BadInput:
    return BadInput(_UNPACKS.format(name=name, megabytes=UNPACKED * largest / 1e6))


def kind_of(name: str, content: bytes, largest: int) -> Kind:
    """By its content first, since names are often wrong. Refuses what can't be read."""
    check_size(name, len(content), largest)
    suffix, start = PurePath(name).suffix.lower(), content[:1024]
    if not content:
        raise BadInput(EMPTY.format(name=name))
    if start.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in start):
        return "pdf"
    if start.startswith(b"PK\3\4"):
        return _office_kind(name, content, largest)
    if start.startswith(_OLD_OFFICE) and "EncryptedPackage".encode("utf-16-le") in content:
        raise BadInput(LOCKED.format(name=name))
    if suffix in _PACKED and not start.startswith(_OLD_OFFICE):
        raise BadInput(DAMAGED.format(name=name))
    controls = len(start) - len(start.translate(None, _CONTROLS))
    binary = controls > 1 + len(start) // 50 and not start.startswith(_WIDE_MARKS)
    if binary and suffix in (".txt", *_BY_SUFFIX):
        raise BadInput(_UNKNOWN_ENCODING.format(name=name))
    if binary or start.startswith(b"{\\rtf"):
        raise BadInput(_UNKNOWN.format(name=name))
    if start.lstrip().lower().startswith((b"<!doctype html", b"<html")):
        return "html"
    return _BY_SUFFIX.get(suffix, "text")


def decode(name: str, content: bytes) -> str:
    if not (codec := charsets.detect(content, among=_ENCODINGS)):
        raise BadInput(_UNKNOWN_ENCODING.format(name=name))
    return charsets.decode(content, codec).replace("\r\n", "\n").replace("\r", "\n")


def check_unpacks(name: str, content: bytes) -> None:
    """Unpack in small steps, so that an entry that understates its size is caught at that size."""
    if zipfile.ZipFile(io.BytesIO(content)).testzip():
        raise BadInput(DAMAGED.format(name=name))


def _office_kind(name: str, content: bytes, largest: int) -> Kind:
    if content.count(b"PK\1\2") > _MOST_ENTRIES:  # listing them all would take seconds
        raise BadInput(_CROWDED.format(name=name, limit=_MOST_ENTRIES))
    try:
        entries = zipfile.ZipFile(io.BytesIO(content)).infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise BadInput(DAMAGED.format(name=name)) from error
    if sum(entry.file_size for entry in entries) > UNPACKED * largest:
        raise too_large_unpacked(name, largest)
    # Office uses no other method, and the others can't be unpacked in steps.
    if all(entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
        if any(entry.filename.startswith("word/document") for entry in entries):
            return "word"
        if any(entry.filename == "xl/workbook.xml" for entry in entries):
            return "excel"
    raise BadInput(_UNKNOWN.format(name=name))
