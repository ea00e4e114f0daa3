"""A make-believe shop on SQLite. Paying writes a row; no money moves."""

import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path
from typing import Annotated, Any

import aiosqlite
from pydantic import PositiveInt

from tools import BadInput, Context, Effect, Failure, Text, tool
from tools.registry import PINNED

Json = dict[str, Any]

DATABASE = Path(__file__).with_name("shop.db")

with closing(sqlite3.connect(DATABASE)) as first_use:
    first_use.executescript(DATABASE.with_suffix(".sql").read_text(encoding="utf-8"))


@tool(category="shop", effect=Effect.READ)
async def check_stock(ctx: Context, product: str) -> Json:
    """Count how many of a product each seller has."""
    async with _shop() as db:
        return {offer["seller"]: offer["stock"] for offer in await _offers(db, product)}


@tool(category="shop", effect=Effect.READ)
async def compare_prices(ctx: Context, product: str) -> list[Json]:
    """List the sellers that have a product in stock, cheapest first."""
    async with _shop() as db:
        offers = await _offers(db, product)
    return [{"seller": o["seller"], "price": _dollars(o["cents"])} for o in offers if o["stock"]]


@tool(category="shop", effect=Effect.READ)
async def check_coupon(ctx: Context, code: str) -> Json:
    """Check that a coupon is valid, and what it takes off."""
    async with _shop() as db:
        return {"percent_off": await _percent_off(db, ctx, code)}


async def _pin_total(ctx: Context, order: Json) -> Json:
    """Runs before the card is shown, and again after each edit."""
    async with _shop() as db:
        total = await _total(
            db, ctx, order["product"], order["seller"], order["quantity"], order["coupon"]
        )
    return order | {"cents": total}


async def _show_total(ctx: Context, order: Json) -> dict[Text, str]:
    return {Text("Total", "합계"): _dollars(order["cents"])}


@tool(
    category="shop",
    effect=Effect.WRITE,
    title=Text("Pay for an order", "주문 결제"),
    resolve=_pin_total,
    remarks=_show_total,
    repeatable=True,
)
async def pay_order(
    ctx: Context,
    product: str,
    seller: str,
    quantity: PositiveInt = 1,
    coupon: str | None = None,
    cents: Annotated[int, PINNED] = 0,
) -> Json:
    """Order a product from a seller, and pay for it."""
    async with _shop() as db:
        await db.execute("BEGIN IMMEDIATE")  # two buyers can't both take the last one
        # After a crash this runs again with the same key, and finds its own order.
        if not await _rows(db, "SELECT 1 FROM orders WHERE key = ?", ctx.key):
            if await _total(db, ctx, product, seller, quantity, coupon) != cents:
                raise Failure("The price has changed, so nothing was paid. Ask for a new card.")
            await db.execute(
                "UPDATE offers SET stock = stock - ? WHERE product = ? AND seller = ?",
                (quantity, product, seller),
            )
            await db.execute(
                "INSERT INTO orders VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                (ctx.key, ctx.asker.id, product, seller, quantity, cents, ctx.now.isoformat()),
            )
        (order,) = await _rows(db, "SELECT number, cents FROM orders WHERE key = ?", ctx.key)
        await db.commit()
    note = Text("Order {number}: {paid} paid.", "주문 {number}번: {paid} 결제했습니다.")
    facts = {"number": order["number"], "paid": _dollars(order["cents"])}
    return facts | {"note": ctx.say(note.format(**facts))}


@tool(category="shop", effect=Effect.READ, private=True)
async def confirm_order(ctx: Context, number: int) -> Json:
    """Confirm that one of the asker's orders is paid, and give its receipt."""
    query = (
        "SELECT number, product, seller, quantity, cents, paid_at FROM orders"
        " WHERE number = ? AND buyer = ?"
    )
    async with _shop() as db:
        orders = await _rows(db, query, number, ctx.asker.id)
    if not orders:
        raise BadInput(f"You have no order {number}.")
    paid = _dollars(orders[0].pop("cents"))
    return orders[0] | {"paid": paid}


@asynccontextmanager
async def _shop() -> AsyncIterator[aiosqlite.Connection]:
    async with aiosqlite.connect(DATABASE) as db:
        db.row_factory = sqlite3.Row
        yield db


async def _rows(db: aiosqlite.Connection, query: str, *values: object) -> list[Json]:
    return [dict(row) for row in await db.execute_fetchall(query, values)]


async def _offers(db: aiosqlite.Connection, product: str) -> list[Json]:
    offers = await _rows(db, "SELECT * FROM offers WHERE product = ? ORDER BY cents", product)
    if not offers:
        sold = [row["product"] for row in await _rows(db, "SELECT DISTINCT product FROM offers")]
        raise BadInput(f"The shop has no “{product}”. It sells: {', '.join(sold)}.")
    return offers


async def _percent_off(db: aiosqlite.Connection, ctx: Context, code: str) -> int:
    coupons = await _rows(db, "SELECT * FROM coupons WHERE code = ?", code)
    if not coupons:
        raise BadInput(f"There is no coupon “{code}”.")
    if coupons[0]["last_day"] < ctx.now.date().isoformat():
        raise BadInput(f"The coupon {code} ended on {coupons[0]['last_day']}.")
    return int(coupons[0]["percent"])


async def _total(
    db: aiosqlite.Connection,
    ctx: Context,
    product: str,
    seller: str,
    quantity: int,
    coupon: str | None,
) -> int:
    offers = await _offers(db, product)
    offer = next((each for each in offers if each["seller"].lower() == seller.lower()), None)
    if offer is None:
        raise BadInput(f"Its sellers are: {', '.join(each['seller'] for each in offers)}.")
    if offer["stock"] < quantity:
        raise BadInput(f"{offer['seller']} has only {offer['stock']} left.")
    percent = await _percent_off(db, ctx, coupon) if coupon else 0
    return int(offer["cents"] * quantity * (100 - percent) // 100)


def _dollars(cents: int) -> str:
    return f"${cents / 100:,.2f}"
