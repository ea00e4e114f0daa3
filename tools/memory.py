"""Notes that outlast a conversation."""

from typing import Annotated, Literal

from pydantic import Field

from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.wording import Language, Text
from tools import Context, Effect, tool
from tools.arguments import Line
from tools.context import Note
from tools.examples import memory as examples
from tools.examples.markup import ItemOf
from tools.registry import PINNED

_NO_SUCH = Text(
    "There is no note number {id} here. See /nod memory.",
    "{id}번 메모가 없습니다. /nod memory에서 확인해 주세요.",
)
_OWN = Text(
    "I'll use it only where you alone can read.", "본인만 볼 수 있는 대화에서만 사용합니다."
)
_SHARED = Text("I'll use it only in that channel.", "해당 채널에서만 사용합니다.")
_NO_NOTES = Text("I keep no notes for you.", "기억하고 있는 메모가 없습니다.")


async def _check_scope(ctx: Context, note: Json) -> Json:
    ctx.notes.check_scope(for_channel=note["scope"] == "channel")
    return note


async def _drop(ctx: Context, result: Json) -> None:
    await ctx.notes.keep(result["id"], kept=False)


def _show(language: Language, _: Json, found: Json) -> str:
    return "\n".join(f"• {note['text']}" for note in found["notes"]) or _NO_NOTES[language]


@tool(
    category="memory",
    effect=Effect.OWN,
    repeatable=True,
    title=Text("Remember", "기억하기"),
    resolve=_check_scope,
    reaches_others=lambda ctx, note: bool(note["scope"] == "channel"),
    undo=_drop,
    examples=examples.REMEMBER,
)
async def remember(
    ctx: Context,
    text: Annotated[Line, Field(max_length=500), "One fact, complete in itself"],
    scope: Annotated[Literal["me", "channel"], Text("For", "적용 범위")] = "me",
) -> Json:
    """Keep a fact or preference for later conversations, when asked to."""
    note = await ctx.notes.add(ctx.key, text, for_channel=scope == "channel")
    return {"id": note.id, "note": ctx.say(_SHARED if note.for_channel else _OWN)}


@tool(category="memory", effect=Effect.READ, private=True, examples=examples.LIST, show=_show)
async def list_notes(ctx: Context) -> Json:
    """List what is remembered for the asker and for this channel."""
    return {
        "notes": [
            {"id": note.id, "text": note.text, "scope": "channel" if note.for_channel else "me"}
            for note in await ctx.notes.visible()
        ]
    }


async def _found(ctx: Context, number: int) -> Note:
    for note in await ctx.notes.visible():
        if note.id == number:
            return note
    raise BadInput(_NO_SUCH.format(id=number))


async def _whose(ctx: Context, given: Json) -> Json:
    return given | {"own": (await _found(ctx, given["id"])).own}


async def _its_text(ctx: Context, given: Json) -> Json:
    return {"text": (await _found(ctx, given["id"])).text}


async def _restore(ctx: Context, result: Json) -> None:
    await ctx.notes.keep(result["id"], kept=True)


@tool(
    category="memory",
    effect=Effect.OWN,
    private=True,
    repeatable=True,
    title=Text("Forget", "메모 삭제"),
    resolve=_whose,
    reaches_others=lambda ctx, given: not given["own"],
    before=_its_text,
    undo=_restore,
    examples=examples.FORGET,
)
async def forget(
    ctx: Context,
    id: Annotated[int, "The note's number", ItemOf("list_notes")],  # noqa: A002
    own: Annotated[bool, PINNED] = False,
) -> Json:
    """Delete a remembered note."""
    await ctx.notes.keep(id, kept=False)
    return {"id": id, "forgotten": True}
