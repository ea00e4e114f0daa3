"""Downloads a message's files, and stores them for the place where they were shared."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from bot.chat.events import Attachment
from bot.chat.platform import Platform, Undeliverable
from integrations.documents.library import Library
from integrations.documents.shares import Share
from integrations.failures import Failure
from integrations.wording import Text

_MAX_FILES = 10  # as many as the platforms allow in a message

_TOO_LARGE = Text(
    "“{name}” is larger than {limit:g} MB (NODBOT_MAX_FILE_MB), so I didn't take it.",
    "“{name}” 파일은 {limit:g}MB(NODBOT_MAX_FILE_MB)를 넘어 받지 않았습니다.",
)
_NO_ACCESS = Text(
    "I couldn't download “{name}” ({reason}). Upload the file itself again.",
    "“{name}” 파일을 내려받지 못했습니다({reason}). 파일을 직접 다시 올려 주세요.",
)


async def take_in(
    platform: Platform, library: Library, files: Sequence[Attachment], at: datetime, share: Share
) -> tuple[str, list[Text]]:
    """Return lines for the model about them, and what the person should know."""
    lines, problems = [], []
    for file in files[:_MAX_FILES]:
        try:
            if file.size > library.largest:
                raise Failure(_TOO_LARGE.format(name=file.name, limit=library.largest / 1e6))
            content = await platform.download(file)
            added = await library.add(file.name, content, at, replace(share, attachment_id=file.id))
        except Undeliverable as error:
            problems.append(_NO_ACCESS.format(name=file.name, reason=str(error)))
            lines.append(f"({problems[-1].en})")
        except Failure as failure:
            problems.append(failure.text)
            lines.append(f"({failure})")
        else:
            unreadable = (
                f" It can be mailed, but: {added.unreadable.en}" if added.unreadable else ""
            )
            lines.append(f"(Attached file: {added.name}{unreadable})")
    return "".join(f"\n{line}" for line in lines), problems
