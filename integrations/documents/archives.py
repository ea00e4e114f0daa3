"""Reads the XML parts of zipped office files.

Elements are matched by local name, so that Strict and Transitional files read alike.
"""

import io
import posixpath
import zipfile
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

Element = etree._Element


class Link(NamedTuple):
    """A relationship from one part to another."""

    kind: str
    path: str


class Archive:
    """A zipped file whose parts are unpacked only when needed, and only to their stated size."""

    def __init__(self, content: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(content))
        self._entries = {
            each.filename.replace("\\", "/").lower(): each for each in self._zip.infolist()
        }
        self.paths = self._entries.keys()

    def read(self, path: str) -> bytes:
        entry = self._entries[path.lower()]
        with self._zip.open(entry) as file:
            return file.read(entry.file_size + 1)

    def xml(self, path: str) -> Element:
        return parse_xml(self.read(path))

    def optional_xml(self, path: str | None) -> Element:
        """Parse a part that the text can do without. If missing or broken, it is empty."""
        try:
            return self.xml(path or "")
        except (KeyError, etree.XMLSyntaxError):
            return etree.Element("missing")

    def links(self, path: str = "") -> dict[str, Link]:
        """Give a part's relationships by id, or with no path the whole file's."""
        folder, name = posixpath.split(path)
        links = {}
        for each in self.optional_xml(posixpath.join(folder, "_rels", f"{name}.rels")):
            target = posixpath.join("/", folder, unquote(each.get("Target", "")))
            target = posixpath.normpath(target).lstrip("/")
            if target.lower() in self.paths:
                links[each.get("Id", "")] = Link(each.get("Type", "").rpartition("/")[2], target)
        return links

    def linked(self, kind: str, path: str = "") -> str | None:
        return next((link.path for link in self.links(path).values() if link.kind == kind), None)


def parse_xml(source: bytes) -> Element:
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    return etree.fromstring(source, parser)


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def child(element: Element | None, *path: str) -> Element | None:
    for name in path:
        element = None if element is None else next(element.iterchildren(f"{{*}}{name}"), None)
    return element


def children(element: Element | None, name: str) -> list[Element]:
    return [] if element is None else list(element.iterchildren(f"{{*}}{name}"))


def attribute(element: Element | None, name: str) -> str:
    """Give an attribute's value in any namespace, or "" if there is none."""
    pairs = () if element is None else element.items()
    return next((str(value) for key, value in pairs if str(key).rpartition("}")[2] == name), "")


def link_id(element: Element) -> str:
    """Give `r:id`, which may stand beside a plain `id`."""
    return next((str(value) for key, value in element.items() if str(key).endswith("}id")), "")
