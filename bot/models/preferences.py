"""The model that a person or a channel has asked for."""

from dataclasses import dataclass

from sqlalchemy import delete, select

from bot.chat.places import Place
from integrations.store.database import Store
from integrations.store.lists import among
from integrations.store.tables import model_choices

_CHOSEN = select(model_choices).where(among(model_choices.c.scope, "scopes"))


@dataclass(frozen=True)
class ModelPreferences:
    """Stores the model that each person and channel has chosen."""

    store: Store

    async def of(self, person_id: str, place: Place) -> list[str | None]:
        """The person's, then the channel's."""
        scopes = [person_id, place.channel_room or ""]
        rows = await self.store.rows(_CHOSEN, scopes=scopes)
        chosen = {row.scope: row.model for row in rows}
        return [chosen.get(scope) for scope in scopes]

    async def choose(self, scope: str, model: str | None) -> None:
        async with self.store.write() as tx:
            if model:
                tx.upsert(model_choices, scope=scope, model=model)
            else:
                await tx.execute(delete(model_choices).where(model_choices.c.scope == scope))
