"""Tells a file's format, and refuses one past the limits. All of this is quick."""

import io
import re
import zipfile
import zlib
from pathlib import PurePath
from typing import Literal

from integrations import charsets
from integrations.documents.worker import DAMAGED
from integrations.failures import BadInput
from integrations.wording import Text

Kind = Literal[
    "pdf", "word", "slides", "opendocument", "hwpx", "workbook", "compound", "xml workbook",
    "csv", "html", "markdown", "text",
]  # fmt: skip
"""A compound file holds an old Excel workbook, an HWP document or something else."""

MAX_UNPACKED_RATIO = 4
"""How many times the largest file's size a file may unpack to."""
_MAX_ENTRIES = 10_000
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp949", "cp1252"]
_WIDE_MARKS = (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")
_CONTROLS = bytes([*range(8), *range(14, 26), *range(28, 32)])
_COMPOUND = b"\xd0\xcf\x11\xe0"
_NEVER_TEXT = (
    ".pdf",
    ".docx",
    ".docm",
    ".xlsx",
    ".xlsm",
    ".xlsb",
    ".pptx",
    ".hwpx",
    ".odt",
    ".ods",
    ".odp",
)
_HTML = re.compile(
    r"\s*(?:<[?!][^>]*>\s*)*<(?:!doctype html|html|head|meta|body|table|style)\b", re.I
)
_DRM_WRAPPER = re.compile(rb"SCDS[A-Z]\d|.{0,16}(?:DRMONE|NASCA DRM)", re.S)
_BY_PART: dict[str, Kind] = {
    "word/document": "word",
    "xl/workbook.": "workbook",
    "ppt/presentation.": "slides",
    "contents/section": "hwpx",
}
_BY_MEDIA_TYPE: dict[bytes, Kind] = {
    b"opendocument.text": "opendocument",
    b"opendocument.presentation": "opendocument",
    b"opendocument.spreadsheet": "workbook",
}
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
    "I can't read the format of “{name}”. Save it as PDF, Word, Excel, PowerPoint, HWP, "
    "OpenDocument, CSV, HTML or text.",
    "“{name}” 파일의 형식은 읽을 수 없습니다. PDF, Word, Excel, PowerPoint, 한글(HWP), "
    "OpenDocument, CSV, HTML 또는 텍스트로 저장해 주세요.",
)
_OLD_FORMAT = Text(
    "“{name}” is in the format of {program}, which I can't read. Save it as {ending} or PDF.",
    "“{name}” 파일은 {program} 형식이어서 읽을 수 없습니다. {ending} 또는 PDF로 저장해 주세요.",
)
_ZIP = Text(
    "“{name}” is a ZIP archive, not a document that I can read. Share the files in it.",
    "“{name}” 파일은 읽을 수 있는 문서가 아닌 ZIP 압축 파일입니다. 안에 든 파일을 공유해 주세요.",
)
_WEB_PAGE = Text(
    "“{name}” is a web page under another name, often a sign-in page. Download the file again.",
    "“{name}” 파일은 이름과 달리 웹 페이지(로그인 화면 등)입니다. 파일을 다시 내려받아 주세요.",
)
DRM = Text(
    "“{name}” is encrypted by document security (DRM). Share a copy that has been released.",
    "“{name}” 파일은 문서 보안(DRM)으로 암호화되어 있습니다. 보안을 해제한 사본을 공유해 주세요.",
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
    return BadInput(_UNPACKS.format(name=name, megabytes=MAX_UNPACKED_RATIO * largest / 1e6))


def kind_of(name: str, content: bytes, largest: int) -> Kind:
    """Tell the format by content first, since names are often wrong, or refuse the file."""
    check_size(name, len(content), largest)
    suffix, start = PurePath(name).suffix.lower(), content[:1024]
    if not content:
        raise BadInput(EMPTY.format(name=name))
    if start.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in start):
        return "pdf"
    if start.startswith(b"PK\3\4"):
        return _zipped_kind(name, content, largest)
    if start.startswith(_COMPOUND):
        return "compound"
    if start.startswith(b"HWP Document File V"):
        raise BadInput(_OLD_FORMAT.format(name=name, program="HWP 3.0", ending=".hwpx"))
    if _DRM_WRAPPER.match(start):
        raise BadInput(DRM.format(name=name))
    head = start.replace(b"\0", b"").decode("ascii", "ignore")
    if b"urn:schemas-microsoft-com:office:spreadsheet" in start and "<Workbook" in head:
        return "xml workbook"
    if _HTML.match(head) and suffix not in (".md", ".markdown"):
        if suffix in _NEVER_TEXT and not (suffix == ".xlsx" and b"<table" in content.lower()):
            raise BadInput(_WEB_PAGE.format(name=name))
        return "html"
    if suffix in _NEVER_TEXT:
        raise BadInput(DAMAGED.format(name=name))
    controls = len(start) - len(start.translate(None, _CONTROLS))
    binary = controls > 1 + len(start) // 50 and not start.startswith(_WIDE_MARKS)
    if binary and suffix in (".txt", *_BY_SUFFIX):
        raise BadInput(_UNKNOWN_ENCODING.format(name=name))
    if binary or start.startswith(b"{\\rtf"):
        raise BadInput(_UNKNOWN.format(name=name))
    if suffix == ".xls":  # what web sites export under this name
        return "html" if head.lstrip().startswith("<") else "csv"
    return _BY_SUFFIX.get(suffix, "text")


def compound_kind(name: str, content: bytes) -> Literal["workbook", "hwp"]:
    """Tell what a compound file holds. This parses the file, so call it in a child process."""
    from olefile import OleFileIO

    with OleFileIO(io.BytesIO(content)) as file:
        streams = {path[0].lower() for path in file.listdir()}
    if "encryptedpackage" in streams:
        raise BadInput(LOCKED.format(name=name))
    if streams & {"workbook", "book"}:
        return "workbook"
    if "fileheader" in streams:
        return "hwp"
    if "worddocument" in streams:
        raise BadInput(_OLD_FORMAT.format(name=name, program="Word 97–2003", ending=".docx"))
    if "powerpoint document" in streams:
        raise BadInput(_OLD_FORMAT.format(name=name, program="PowerPoint 97–2003", ending=".pptx"))
    raise BadInput(_UNKNOWN.format(name=name))


def decode(name: str, content: bytes, charset: str | None = None) -> str:
    """Give a file's text, with Unix line ends. `charset` is the one that it declares."""
    if not (codec := charsets.detect(content, charset, _ENCODINGS)):
        raise BadInput(_UNKNOWN_ENCODING.format(name=name))
    return charsets.decode(content, codec).replace("\r\n", "\n").replace("\r", "\n")


def _zipped_kind(name: str, content: bytes, largest: int) -> Kind:
    if content.count(b"PK\1\2") > _MAX_ENTRIES:  # listing them all would take seconds
        raise BadInput(_CROWDED.format(name=name, limit=_MAX_ENTRIES))
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise BadInput(DAMAGED.format(name=name)) from error
    entries = archive.infolist()
    if sum(entry.file_size for entry in entries) > MAX_UNPACKED_RATIO * largest:
        raise too_large_unpacked(name, largest)
    # Office uses no other method, and the others can't be unpacked in steps.
    if any(e.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for e in entries):
        raise BadInput(_UNKNOWN.format(name=name))
    if any(entry.flag_bits & 1 for entry in entries):
        raise BadInput(LOCKED.format(name=name))
    paths = [entry.filename.replace("\\", "/").lower() for entry in entries]
    for part, kind in _BY_PART.items():
        if any(path.startswith(part) for path in paths):
            return kind
    if "mimetype" not in paths:
        raise BadInput(_ZIP.format(name=name))
    try:
        media_type, manifest = (
            _start_of(archive, p) for p in ("mimetype", "META-INF/manifest.xml")
        )
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise BadInput(DAMAGED.format(name=name)) from error
    if b":encryption-data" in manifest:
        raise BadInput(LOCKED.format(name=name))
    for media, kind in _BY_MEDIA_TYPE.items():
        if media in media_type:
            return kind
    raise BadInput(_UNKNOWN.format(name=name))


def _start_of(archive: zipfile.ZipFile, path: str) -> bytes:
    if path not in archive.namelist():
        return b""
    with archive.open(path) as file:
        return file.read(10_000)
