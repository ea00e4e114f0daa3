"""Files that only Nodbot's own user can read, whatever the umask and the folder's mode."""

import logging
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

log = logging.getLogger(__name__)

PRIVATE = 0o600
_OTHERS = 0o077


def create_private(path: Path) -> None:
    """Create a missing file. Opening and closing an existing one would drop SQLite's locks."""
    with suppress(FileExistsError):
        path.touch(PRIVATE, exist_ok=False)


def write_private(path: Path, content: bytes) -> None:
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    create_private(path)
    path.write_bytes(content)


def make_private(paths: Iterable[Path]) -> None:
    """Close existing files and folders to other users. Windows has no such modes."""
    for path in paths if os.name == "posix" else ():
        try:
            if (mode := path.stat().st_mode) & _OTHERS:
                path.chmod(mode & 0o700)
        except FileNotFoundError:
            continue
        except OSError as error:
            log.warning("Other users can read %s (%s). Check its owner.", path, error.strerror)
