"""The files that Nodbot keeps for the asker and for this channel, with a button to delete each."""

from bot.chat.events import Click
from bot.chat.views import Notice, View
from bot.commands.buttons import button
from bot.commands.paging import page_number, page_of
from bot.commands.registry import Request, command
from integrations.wording import Text

_NONE = Text("I keep no files for you or for this channel.", "본인이나 이 채널의 파일이 없습니다.")
_SCOPES = {"me": Text("(yours)", "(개인)"), "channel": Text("(this channel's)", "(채널)")}
_DELETE = Text("Delete #{id}", "#{id} 삭제")
_OLDER = Text("Ask me by name about any older file.", "더 오래된 파일은 이름으로 요청해 주세요.")


@command("files", Text("List or delete the files I keep", "보관 중인 파일 보기와 삭제"))
async def files(request: Request) -> list[View]:
    return [await _page(request, 0)]


async def _page(request: Request, number: int) -> Notice:
    listed = await request.read("list_files")
    items = [
        (
            file["id"],
            f"{request.say(_SCOPES[file['scope']])} {file['file']}: {file['origin']}",
            {"delete_file": _DELETE},
        )
        for file in listed["files"]
        if file["scope"] in _SCOPES
    ]
    if not items:
        return Notice(text=request.say(_NONE))
    page = page_of(request, items, number, "files")
    if "note" in listed and len(items) == len(listed["files"]):
        return page.model_copy(update={"text": f"{page.text}\n{request.say(_OLDER)}"})
    return page


@button("files")
async def turn_page(request: Request, click: Click) -> list[View]:
    return await request.redraw_or_answer(click, await _page(request, page_number(click)))


@button("delete_file")
async def delete_file(request: Request, click: Click) -> list[View]:
    await request.call("delete_file", name=click.target.partition(".")[0])
    return []
