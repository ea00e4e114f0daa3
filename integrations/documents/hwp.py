"""Reads an HWP 5 file, the binary format of the Hangul word processor.

Its streams hold records, each with a tag and a depth, that form a tree.
"""

import io
import re
import struct
import zlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from olefile import OleFileIO

from integrations.documents.blocks import Block, Flow, Run, Style, TableCell, paragraph, table
from integrations.documents.formats import DRM, LOCKED, MAX_UNPACKED_RATIO, too_large_unpacked
from integrations.failures import BadInput
from integrations.wording import Text

_CHARACTER_SHAPE, _PARAGRAPH, _TEXT, _SHAPE_CHANGES = 21, 66, 67, 68
_CONTROL, _LIST, _TABLE, _EQUATION = 71, 72, 77, 88
_COMPRESSED, _PASSWORD, _DISTRIBUTED, _DRM = 0x1, 0x2, 0x4, 0x510
_HIDDEN_COMMENT = b"tmct"
# In UTF-16 units: a control of eight units, a control of one, or text.
_PIECE = re.compile(
    rb"([\x01-\x09\x0b\x0c\x0e-\x17])\0.{14}|([\0-\x1f])\0|(?:[^\0-\x1f].|.[^\0])+", re.S
)
_CHARACTERS = {b"\t": "\t", b"\n": "\n", b"\x18": "-", b"\x1e": " ", b"\x1f": " "}

_FOR_DISTRIBUTION = Text(
    "“{name}” was saved for distribution, which encrypts its text. "
    "Share the original, or print it to a PDF.",
    "“{name}” 파일은 배포용 문서여서 본문이 암호화되어 있습니다. "
    "원본을 공유하거나 PDF로 인쇄해서 공유해 주세요.",
)


@dataclass(slots=True)
class _Record:
    tag: int
    data: bytes
    children: list["_Record"] = field(default_factory=list)


def hwp_flows(name: str, content: bytes, largest: int) -> Iterator[Flow]:
    with OleFileIO(io.BytesIO(content)) as file:
        [flags] = struct.unpack_from("<I", file.openstream("FileHeader").read(), 36)
        for flag, cause in ((_PASSWORD, LOCKED), (_DISTRIBUTED, _FOR_DISTRIBUTION), (_DRM, DRM)):
            if flags & flag:
                raise BadInput(cause.format(name=name))
        count = sum(path[0] == "BodyText" for path in file.listdir())
        streams, room = [], MAX_UNPACKED_RATIO * largest
        for path in ("DocInfo", *(f"BodyText/Section{number}" for number in range(count))):
            data = file.openstream(path).read()
            if flags & _COMPRESSED:
                unpacker = zlib.decompressobj(-zlib.MAX_WBITS)
                data = unpacker.decompress(data, room + 1)
                if len(data) <= room and not unpacker.eof:
                    raise EOFError
            if (room := room - len(data)) < 0:
                raise too_large_unpacked(name, largest)
            streams.append(data)
    styles = [_style(data) for tag, _, data in _records(streams[0]) if tag == _CHARACTER_SHAPE]
    for stream in streams[1:]:
        yield Flow(_blocks(_trees(stream), dict(enumerate(styles))))


def _records(stream: bytes) -> Iterator[tuple[int, int, bytes]]:
    at = 0
    while at < len(stream):
        [head] = struct.unpack_from("<I", stream, at)
        at, size = at + 4, head >> 20
        if size == 0xFFF:
            at, [size] = at + 4, struct.unpack_from("<I", stream, at)
        yield head & 0x3FF, head >> 10 & 0x3FF, stream[at : at + size]
        at += size


def _trees(stream: bytes) -> Iterator[_Record]:
    """Give each top-level record once all that it holds has been read."""
    path: list[_Record] = []
    for tag, depth, data in _records(stream):
        if depth == 0:
            yield from path[:1]
        del path[depth:]
        record = _Record(tag, data)
        if path:
            path[-1].children.append(record)
        path.append(record)
    yield from path[:1]


def _blocks(records: Iterable[_Record], styles: dict[int, Style]) -> Iterator[Block]:
    for record in records:
        if record.tag == _PARAGRAPH:
            yield from paragraph(_runs(record, styles))
        elif record.tag == _EQUATION:
            [length] = struct.unpack_from("<H", record.data, 4)
            yield from paragraph(
                [Run(record.data[6 : 6 + 2 * length].decode("utf-16-le", "replace"))]
            )
        elif record.tag == _CONTROL and record.data.startswith(_HIDDEN_COMMENT):
            continue
        inside = record.children
        start = next((at for at, each in enumerate(inside) if each.tag == _TABLE), len(inside))
        if inside:
            yield from _blocks(inside[:start], styles)  # before a table, this is its caption
            yield from table(_cells(inside[start + 1 :], styles))


def _cells(records: list[_Record], styles: dict[int, Style]) -> list[TableCell]:
    """Give a table's cells. Each is a list record, followed by its paragraphs."""
    cells = []
    blocks: list[Block] = []
    for record in records:
        if record.tag == _LIST:
            column, row, columns, rows = struct.unpack_from("<4H", record.data, 8)
            cells.append(TableCell(blocks := [], row, column, rows, columns))
        else:
            blocks += _blocks([record], styles)
    return cells


def _runs(record: _Record, styles: dict[int, Style]) -> Iterator[Run]:
    parts = {each.tag: each.data for each in record.children}
    shapes = {2 * at: key for at, key in struct.iter_unpack("<II", parts.get(_SHAPE_CHANGES, b""))}
    starts, text = sorted({0, *shapes}), parts.get(_TEXT, b"")
    for piece in _PIECE.finditer(text):
        if control := piece[1] or piece[2]:
            yield Run(_CHARACTERS.get(control, ""))
            continue
        at, index = piece.start(), bisect_right(starts, piece.start())
        while at < piece.end():
            end = min([piece.end(), *starts[index : index + 1]])
            style = styles.get(shapes.get(starts[index - 1], -1), Style.PLAIN)
            yield Run(text[at:end].decode("utf-16-le", "replace"), style)
            at, index = end, index + 1


def _style(shape: bytes) -> Style:
    [bits] = struct.unpack_from("<I", shape, 46)
    # Hangul sets the strike bits with a 3D line shape (13 and up) on text that isn't struck.
    if bits >> 18 & 7 and bits >> 26 & 15 < 13:
        return Style.STRUCK
    return Style.RAISED if bits >> 15 & 1 else Style.PLAIN
