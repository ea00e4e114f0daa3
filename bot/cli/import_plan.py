"""Finds the files that `nodbot import` was pointed at, and decides what each one is."""

import gzip
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import BinaryIO, Literal, cast

from integrations.mail.layouts import HEAD_BYTES, is_mail, is_mail_folder, is_side_file
from integrations.wording import well_formed

Kind = Literal["calendar", "mail", "zipped mail", "side file", "document", "unreadable"]
_IGNORED = ("thumbs.db", "desktop.ini", "__macosx", "__pycache__", "node_modules")
_GZIP = b"\x1f\x8b"
_MAX_LOOKED_AT = 200
DAMAGED = (OSError, EOFError, zlib.error)
"""What reading a file can raise."""


@dataclass(frozen=True)
class Planned:
    """A file to import."""

    path: Path
    name: str
    """What it would be cited by, which inside a folder is its path there."""
    source: str
    """Its whole path, by which it is known the next time."""
    kind: Kind
    error: str = ""


def plan(named: Sequence[str]) -> list[Planned]:
    """The files to import, each once however often it is named."""
    mail_folder, found = cache(is_mail_folder), dict[str, Planned]()
    for root in (Path(each).expanduser() for each in named):
        for path in _walk(root, mail_folder) if root.is_dir() else [root]:
            whole = path.parent.resolve() / path.name
            name = path.relative_to(root).as_posix() if path != root else path.name
            kind: Kind
            try:
                kind, error = _kind_of(whole, mail_folder), ""
            except DAMAGED as cause:
                kind, error = "unreadable", reason_for(cause)
            source = well_formed(str(whole))
            found.setdefault(source, Planned(path, well_formed(name), source, kind, error))
    return list(found.values())


def reason_for(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)


def open_unpacked(path: Path) -> BinaryIO:
    """Open a file, and unzip it if it is gzipped, as archives and servers keep mail."""
    with path.open("rb") as file:
        packed = file.read(len(_GZIP)) == _GZIP
    return cast(BinaryIO, gzip.open(path)) if packed else path.open("rb")


def _walk(root: Path, mail_folder: Callable[[Path], bool]) -> Iterator[Path]:
    for top, folders, files in os.walk(root):
        here = Path(top)
        # A Maildir's own folders begin with a dot.
        folders[:] = sorted(n for n in folders if not _hidden(n) or (here / n / "cur").is_dir())
        yield from (here / n for n in sorted(files) if not _hidden(n) and (here / n).is_file())


def _hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _IGNORED


def _kind_of(path: Path, mail_folder: Callable[[Path], bool]) -> Kind:
    if path.exists() and not path.is_file():  # looking into a pipe would use up its first bytes
        raise OSError("That isn't a file. Save it as one, and import that.")
    with open_unpacked(path) as file:
        head = file.read(HEAD_BYTES)
    # Thunderbird keeps an index beside each of its folders, even an empty one.
    indexed = os.path.exists(f"{path}.msf")  # noqa: PTH110 - Path raises if the name is too long
    if is_side_file(path.as_posix()) or (indexed and not head):
        return "side file"
    if indexed or is_mail(path.name, head):
        return "mail"
    if any(map(mail_folder, path.parents)):
        return "mail" if path.parent.name in ("cur", "new") else "side file"
    if path.suffix.lower() in (".ics", ".ical"):
        return "calendar"
    return "zipped mail" if path.suffix.lower() == ".zip" and _zips_mail(path) else "document"


def _zips_mail(path: Path) -> bool:
    with suppress(zipfile.BadZipFile, RuntimeError), zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        if any(is_mail(name, b"") or is_side_file(name) for name in names):
            return True
        for name in names[:_MAX_LOOKED_AT]:
            with archive.open(name) as member:
                if is_mail(name, member.read(HEAD_BYTES)):
                    return True
    return False
