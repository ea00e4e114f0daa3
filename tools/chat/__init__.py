"""The chat tools."""

from tools.chat.asking import ask_people
from tools.chat.listing import list_channels, list_members
from tools.chat.posting import post_message
from tools.chat.reading import read_channel, search_chat

__all__ = [
    "ask_people",
    "list_channels",
    "list_members",
    "post_message",
    "read_channel",
    "search_chat",
]
