"""Downloads a message's files, and stores them for the place where they were shared."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from bot.chat.events import Attachment
from bot.chat.platform import Platform, Undeliverable
from bot.models.catalog import Transcribe
from integrations.documents.library import Library
from integrations.documents.shares import Share
from integrations.failures import Failure
from integrations.pictures import is_picture, scaled
from integrations.wording import Text

_MAX_FILES = 10  # as many as the platforms allow in a message
_MAX_TRANSCRIPT = 20_000

_BAD_PICTURE = Text(
    "I couldn't open “{name}” as a picture. Send it again as a PNG or JPEG under 50 megapixels.",
    "“{name}”을(를) 그림으로 열지 못했습니다. 5천만 화소 이하의 PNG나 JPEG로 다시 보내 주세요.",
)
_NO_TRANSCRIPTION = Text(
    "I can't listen to voice clips until NODBOT_TRANSCRIPTION_MODEL is set, so please type it.",
    "NODBOT_TRANSCRIPTION_MODEL이 설정되지 않아 음성을 들을 수 없으니 글로 보내 주세요.",
)
_TOO_LARGE = Text(
    "“{name}” is larger than {limit:g} MB (NODBOT_MAX_FILE_MB), so I didn't take it.",
    "“{name}” 파일은 {limit:g}MB(NODBOT_MAX_FILE_MB)를 넘어 받지 않았습니다.",
)
_NO_ACCESS = Text(
    "I couldn't download “{name}” ({reason}). Upload the file itself again.",
    "“{name}” 파일을 내려받지 못했습니다({reason}). 파일을 직접 다시 올려 주세요.",
)


@dataclass
class StoredFiles:
    """What came of a message's files."""

    own: str = ""
    """Lines to follow the sender's words: the files' names, and what they said in a voice clip."""
    outside: str = ""
    """Lines that stand for pictures, which could show anything."""
    problems: list[Text] = field(default_factory=list)
    """What the sender should know."""


async def store_files(
    platform: Platform,
    library: Library,
    files: Sequence[Attachment],
    at: datetime,
    share: Share,
    transcribe: Transcribe | None,
) -> StoredFiles:
    stored = StoredFiles()
    for file in files[:_MAX_FILES]:
        try:
            if file.size > library.largest:
                raise Failure(_TOO_LARGE.format(name=file.name, limit=library.largest / 1e6))
            content = await platform.download(file)
            added = await library.add(file.name, content, at, replace(share, attachment_id=file.id))
            if is_picture(added.name):
                if not await asyncio.to_thread(scaled, content):
                    raise Failure(_BAD_PICTURE.format(name=added.name))
                stored.outside += f"\n(Attached picture: {added.name} [{added.id}])"
            elif file.voice and not transcribe:
                raise Failure(_NO_TRANSCRIPTION)
            elif file.voice and transcribe:
                transcript = await transcribe(file.name, content)
                stored.own += f"\n(In a voice clip:) {transcript[:_MAX_TRANSCRIPT]}"
            else:
                why = f" It can be mailed, but: {added.unreadable.en}" if added.unreadable else ""
                stored.own += f"\n(Attached file: {added.name}{why})"
        except (Undeliverable, Failure) as error:
            refused = _NO_ACCESS.format(name=file.name, reason=str(error))
            stored.problems.append(error.text if isinstance(error, Failure) else refused)
            stored.own += f"\n({stored.problems[-1].en})"
    return stored
