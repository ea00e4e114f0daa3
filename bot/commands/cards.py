"""The buttons on a card. `bot.approvals.decisions` does what each says."""

from dataclasses import replace

from bot.chat.events import Click
from bot.chat.views import Form, FormError, View
from bot.commands.buttons import button
from bot.commands.registry import Request


async def _redraw(request: Request, click: Click) -> list[View]:
    """Update a card in an ephemeral message, which only a click on it can change."""
    if click.source:
        await request.redraw(click, await request.services.decisions.card_of(click))
    return []


@button("approve")
async def approve(request: Request, click: Click) -> list[View]:
    await request.services.decisions.approve(click)
    return await _redraw(request, click)


@button("items")
async def list_items(request: Request, click: Click) -> list[View]:
    return [*await request.services.decisions.choices(click)]


@button("leave_out")
async def leave_out(request: Request, click: Click) -> list[View]:
    """Leave an item out of a proposal, and show the choices that remain."""
    decisions = request.services.decisions
    await decisions.deny(click, leave_out=True)
    if click.source and len(left := await decisions.choices(click)) == 1:
        await request.redraw(click, left[0])
    return []


@button("deny")
async def deny(request: Request, click: Click) -> list[View]:
    await request.services.decisions.deny(click)
    return await _redraw(request, click)


async def _reason_form(request: Request, click: Click) -> Form:
    return await request.services.decisions.reason_form(click)


deny_with_reason = button("explain", form=_reason_form, reopens=False)(deny.press)


async def _edit_form(request: Request, click: Click) -> Form:
    return await request.services.decisions.edit_form(click, request.platform.limits)


async def _edit_error(request: Request, click: Click) -> FormError | None:
    return await request.services.decisions.edit_error(click)


@button("edit", form=_edit_form, check=_edit_error, reopens=False)
async def edit(request: Request, click: Click) -> list[View]:
    refusal = await request.services.decisions.edit(click)
    return [refusal] if refusal else await _redraw(request, click)


edit_item = replace(edit, name="edit_item")


@button("stop_waiting")
async def stop_waiting(request: Request, click: Click) -> list[View]:
    await request.services.decisions.cancel(click)
    return await _redraw(request, click)


@button("retry")
async def retry(request: Request, click: Click) -> list[View]:
    await request.services.decisions.retry(click)
    return await _redraw(request, click)


@button("undo")
async def undo(request: Request, click: Click) -> list[View]:
    await request.services.decisions.undo(click)
    return await _redraw(request, click)
