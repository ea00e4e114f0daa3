"""The one person at this machine, and a platform for their scripts."""

import asyncio
import getpass
import os
import sys
import uuid
from pathlib import Path

from bot.chat.places import Place, PlaceKind
from bot.chat.platform import Platform, Profile, Progress
from bot.chat.views import File, Notice, View
from integrations.private_files import write_private
from integrations.wording import Text

LOCAL_PERSON = "terminal:local"


def system_locale() -> str:
    return os.environ.get("LC_ALL") or os.environ.get("LANG", "")


class Local(Platform):
    """A platform whose only person sits at this machine."""

    local = True

    def __init__(self, home: Path) -> None:
        self._folder = home / "files"

    async def save(self, file: File, tag: str) -> str:
        """A terminal can't show a file, so it gets the path of a copy."""
        path = self._folder / tag[:8] / Path(file.name).name
        await asyncio.to_thread(self._folder.mkdir, 0o700, parents=True, exist_ok=True)
        await asyncio.to_thread(write_private, path, file.content)
        return str(path)

    async def profile(self, person_id: str) -> Profile:
        locale = system_locale()
        try:
            return Profile(name=getpass.getuser(), member=True, locale=locale)
        except (KeyError, OSError):  # a container's user often has no name
            return Profile(name="you", member=True, locale=locale)


class Script(Local, Progress):
    """One run of `ask` or `tool`. Its name is unique, so it takes no other process's work."""

    def __init__(self, home: Path) -> None:
        super().__init__(home)
        self.name = f"script:{uuid.uuid4().hex}"
        # Fleeting, so that reminders and waiting cards go to the terminal's chat.
        self.place = Place(platform=self.name, reader=LOCAL_PERSON, kind=PlaceKind.EPHEMERAL)
        self.notices: list[str] = []
        self.files: list[str] = []

    def progress(self) -> Progress:
        return self

    def wait(self, reason: Text) -> None:
        print(reason.en, file=sys.stderr)

    async def post(self, place: Place, view: View, tag: str) -> str:
        if isinstance(view, Notice):
            self.notices.append(view.text)
        elif isinstance(view, File):
            self.files.append(await self.save(view, tag))
        return tag
