"""Slack's assistant pane."""

import asyncio
from contextlib import suppress

from slack_sdk.web.async_client import AsyncWebClient

from bot.chat.platform import Unavailable, Undeliverable
from bot.platforms.slack.api import translated_errors
from integrations.json_data import Json
from integrations.wording import Language, Text

_PROMPTS = (
    Text("What is on my calendar today?", "오늘 일정 알려줘"),
    Text("What in my inbox needs my attention?", "확인해야 할 메일이 뭐야?"),
    Text("What did I miss in #general since yesterday?", "어제부터 #general에서 놓친 내용 알려줘"),
)


async def suggest_prompts(client: AsyncWebClient, thread: Json) -> None:
    """Suggest prompts in the person's language, if the app has the scope for it."""
    with suppress(Unavailable, Undeliverable), translated_errors():
        async with asyncio.timeout(2):
            about = await client.users_info(user=thread["user_id"], include_locale=True)
            language: Language = "ko" if about["user"].get("locale", "").startswith("ko") else "en"
            await client.assistant_threads_setSuggestedPrompts(
                channel_id=thread["channel_id"],
                thread_ts=thread["thread_ts"],
                prompts=[{"title": each[language], "message": each[language]} for each in _PROMPTS],
            )
