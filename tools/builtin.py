"""The tools that come with Nodbot."""

from tools import (
    calculate,
    calendar,
    chat,
    data,
    documents,
    lookups,
    mail,
    memory,
    offers,
    pending,
    reminders,
)
from tools.registry import tools_in

BUILTIN = tools_in(
    calculate,
    calendar,
    chat,
    data,
    documents,
    lookups,
    mail,
    memory,
    offers,
    pending,
    reminders,
)
