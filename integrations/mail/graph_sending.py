"""Sending through Graph, which takes at most 4 MB in a request."""

import asyncio
from base64 import b64encode
from contextlib import suppress
from dataclasses import replace
from email.headerregistry import Address
from urllib.parse import quote

from pydantic import BaseModel, Field

from integrations.accounts.account import Account
from integrations.accounts.oauth import GRAPH
from integrations.failures import Failure
from integrations.mail.message import Attachment, Mail, media_type
from integrations.wording import Text

_MIME = {"Content-Type": "text/plain"}
_MAX_REQUEST_BYTES = 4_000_000
# Graph refuses an upload session for a file under 3 MB.
_CHUNK = 3 * 2**20

_NOT_UPLOADED = Text(
    "The attachments couldn't be uploaded to Microsoft, so nothing was sent.",
    "첨부 파일을 Microsoft에 올리지 못해 메일을 보내지 않았습니다.",
)


class _Draft(BaseModel):
    id: str


class _Session(BaseModel):
    url: str = Field(alias="uploadUrl")


async def send(account: Account, mail: Mail, sender: Address) -> None:
    account.require("Mail.Send")
    whole = await asyncio.to_thread(_encoded, mail, sender)
    if len(whole) <= _MAX_REQUEST_BYTES:
        await account.request("POST", f"{GRAPH}/me/sendMail", headers=_MIME, data=whole)
    else:
        await account.request("POST", f"{await _drafted(account, mail, sender)}/send")


async def save_draft(account: Account, mail: Mail, sender: Address) -> None:
    whole = await asyncio.to_thread(_encoded, mail, sender)
    if len(whole) <= _MAX_REQUEST_BYTES:
        await account.request("POST", f"{GRAPH}/me/messages", headers=_MIME, data=whole)
    else:
        await _drafted(account, mail, sender)


async def _drafted(account: Account, mail: Mail, sender: Address) -> str:
    """Build it as a draft, a file at a time, and give the draft's URL."""
    bare, draft = await asyncio.to_thread(_encoded, replace(mail, attachments=()), sender), None
    try:
        made = await account.request("POST", f"{GRAPH}/me/messages", headers=_MIME, data=bare)
        draft = f"{GRAPH}/me/messages/{quote(made.read(_Draft).id, safe='')}"
        for attachment in mail.attachments:
            await _attach(account, draft, attachment)
    except Failure as failure:  # even if it is `Unconfirmed`: a draft reaches nobody
        with suppress(Failure):
            if draft:
                await account.request("DELETE", draft)
        raise Failure(_NOT_UPLOADED) from failure
    return draft


async def _attach(account: Account, draft: str, attachment: Attachment) -> None:
    content = attachment.content
    about = {"name": attachment.name or "attachment", "contentType": media_type(attachment)}
    if len(content) < _CHUNK:
        file = {"@odata.type": "#microsoft.graph.fileAttachment"}
        file["contentBytes"] = b64encode(content).decode()
        await account.request("POST", f"{draft}/attachments", json=about | file)
        return
    item = {"AttachmentItem": {**about, "attachmentType": "file", "size": len(content)}}
    opened = await account.request("POST", f"{draft}/attachments/createUploadSession", json=item)
    for start in range(0, len(content), _CHUNK):
        chunk = content[start : start + _CHUNK]
        span = {"Content-Range": f"bytes {start}-{start + len(chunk) - 1}/{len(content)}"}
        await account.upload(opened.read(_Session).url, chunk, span)


def _encoded(mail: Mail, sender: Address) -> bytes:
    return b64encode(mail.with_bcc(mail.as_bytes(sender)))
