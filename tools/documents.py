"""Reading, searching, listing and deleting shared files."""

from itertools import groupby
from typing import Annotated

from pydantic import Field

from integrations.documents.finding import ListedFile, fold_name
from integrations.documents.library import TEAM, Hit
from integrations.documents.parsing import Passage
from integrations.documents.removal import remove_files
from integrations.documents.tables import documents
from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.wording import Language, Text, shortened
from tools import Context, Effect, tool
from tools.arguments import Line
from tools.examples import memory as examples
from tools.examples.finders import FILE_NAMES

_MAX_RESULTS = 6
_MAX_LISTED = 50
_TEAMS = Text(
    "“{name}” is the team's. Whoever runs Nodbot can delete it with `nodbot files --delete`.",
    "“{name}” 파일은 팀 파일입니다. Nodbot 운영자가 `nodbot files --delete`로 삭제할 수 있습니다.",
)
_MORE = Text(
    "There are older files too. Give part of a name to find them.",
    "더 오래된 파일도 있습니다. 이름의 일부로 찾아보세요.",
)
_ORIGIN = Text("Origin", "출처")
_NOTHING = Text(
    "Nothing in the files shared here matches. Try other words, in the files' own language.",
    "이곳에 공유된 파일에서 찾지 못했습니다. 파일에 쓰인 언어의 다른 단어로 검색해 보세요.",
)
_NO_FILES = Text("No files are shared here.", "이곳에 공유된 파일이 없습니다.")


def _show_text(language: Language, _: Json, found: Json) -> str:
    return f"{found['file']}\n\n{shortened(found['text'], 1500)}"


def _show_passages(language: Language, _: Json, found: Json) -> str:
    best = (f"{hit['file']}: {shortened(hit['text'], 700)}" for hit in found["results"][:3])
    return "\n\n".join(best) or found["note"]


def _show_files(language: Language, _: Json, found: Json) -> str:
    lines = [f"• {each['file']} ({each['origin']})" for each in found["files"]]
    return "\n".join([*lines, found.get("note", "")]).strip() or _NO_FILES[language]


@tool(
    category="documents",
    effect=Effect.READ,
    untrusted=True,
    needs="files",
    examples=examples.READ_FILE,
    show=_show_text,
)
async def read_document(
    ctx: Context,
    name: Annotated[Line, "The file's name or id", FILE_NAMES],
    part: Annotated[int, Field(ge=1)] = 1,
) -> Json:
    """Read a shared file, to summarize it or answer from it. A long one comes in parts."""
    return await text_of(ctx, name, part)


async def text_of(ctx: Context, name: str, part: int) -> Json:
    found = await ctx.documents.read(name, part)
    stretches = groupby(found.passages, _marker)
    text = "".join(marker + "".join(each.text for each in run) for marker, run in stretches)
    more = {"next_part": part + 1} if part < found.parts else {}
    named = {"file": found.file.name, **_shared(ctx, found.file)}
    return {**named, "part": part, "parts": found.parts, **more, "text": text.strip()}


@tool(
    category="documents",
    effect=Effect.READ,
    untrusted=True,
    needs="files",
    examples=examples.SEARCH_FILES,
    show=_show_passages,
)
async def search_documents(
    ctx: Context,
    query: Annotated[Line, "Words likely to be in the text"],
    name: Annotated[Line | None, "To search one file only"] = None,
) -> Json:
    """Search the shared and team files for the best passages. Cite each by file and page."""
    if hits := await ctx.documents.search(query, _MAX_RESULTS, name):
        return {"results": [_cited(ctx, hit) for hit in hits]}
    unsearched = [] if name else await ctx.documents.without_text()
    unreadable = {"files_without_readable_text": unsearched} if unsearched else {}
    return {"results": [], "note": ctx.say(_NOTHING), **unreadable}


@tool(
    category="documents",
    effect=Effect.READ,
    untrusted=True,
    examples=examples.LIST_FILES,
    show=_show_files,
)
async def list_files(ctx: Context, name: Annotated[Line | None, "Part of a name"] = None) -> Json:
    """List the files shared here, and the team's."""
    named = documents.c.folded_name.contains(fold_name(name or ""), autoescape=True)
    finder, teams = ctx.documents.finder, documents.c.scope == TEAM
    files = await finder.current(named, ~teams, limit=_MAX_LISTED * 10)
    files += await finder.current(named, teams, limit=_MAX_LISTED * 10)
    whose = {TEAM: "team", ctx.asker.id: "me"}
    listed = [
        {
            "file": file.name,
            "id": file.id,
            "scope": whose.get(file.scope, "channel"),
            "origin": ctx.say(file.origin),
        }
        for file in files[:_MAX_LISTED]
    ]
    return {"files": listed} | ({"note": ctx.say(_MORE)} if len(files) > _MAX_LISTED else {})


async def _deletable(ctx: Context, name: str) -> ListedFile:
    file = await ctx.documents.finder.find(name)
    if file.scope == TEAM:
        raise BadInput(_TEAMS.format(name=file.name))
    return file


async def _pin(ctx: Context, given: Json) -> Json:
    return {"name": (await _deletable(ctx, given["name"])).pinned}


async def _its_origin(ctx: Context, given: Json) -> dict[Text, str]:
    return {_ORIGIN: ctx.say((await _deletable(ctx, given["name"])).origin)}


@tool(
    category="documents",
    effect=Effect.WRITE,
    title=Text("Delete file", "파일 삭제"),
    needs="files",
    resolve=_pin,
    remarks=_its_origin,
)
async def delete_file(
    ctx: Context, name: Annotated[Line, Text("File", "파일"), "The file's name or id"]
) -> Json:
    """Delete Nodbot's copy of a file shared here, for good."""
    file = await _deletable(ctx, name)
    await remove_files(ctx.documents.store, [file.id])
    return {"file": file.name, "deleted": True}


def _shared(ctx: Context, file: ListedFile) -> Json:
    return {"origin": ctx.say(file.origin)} if file.person_name else {}


def _marker(passage: Passage) -> str:
    if passage.sheet:
        return f"[sheet {passage.sheet}]\n"
    return f"[page {passage.page}]\n" if passage.page else ""


def _cited(ctx: Context, hit: Hit) -> Json:
    passage = hit.passage
    place = {"page": passage.page, "sheet": passage.sheet, "under": passage.heading}
    known = {label: value for label, value in place.items() if value}
    return {
        "file": hit.name,
        "id": hit.file.id,
        **_shared(ctx, hit.file),
        **known,
        "part": passage.part,
        "text": passage.text.strip(),
    }
