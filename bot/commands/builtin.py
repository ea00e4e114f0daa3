"""The commands that come with Nodbot, in the order of the help, and its buttons."""

from bot.commands import (
    accounts,
    audit,
    cards,
    conversation,
    costs,
    delegates,
    files,
    hours,
    lookups,
    memory,
    models,
    preferences,
    privacy,
    signature,
    surveys,
)
from bot.commands.buttons import ButtonHandler
from bot.commands.nudges import settings as nudge_settings
from bot.commands.registry import CommandDefinition
from bot.commands.reminders import delivered, listing, setting

COMMANDS: dict[str, CommandDefinition] = {
    each.name: each
    for each in (
        conversation.show_help,
        conversation.ask,
        setting.remind,
        listing.list_reminders,
        lookups.agenda,
        conversation.pending,
        lookups.weather,
        lookups.calc,
        accounts.connect,
        accounts.disconnect,
        nudge_settings.nudges,
        memory.memory,
        files.files,
        hours.hours,
        delegates.delegate,
        preferences.timezone,
        preferences.language,
        signature.signature,
        models.model,
        costs.trace,
        costs.usage,
        audit.audit,
        privacy.export,
        privacy.forget_me,
        conversation.stop,
        conversation.reset,
    )
}
BUTTONS = [
    each
    for module in (
        accounts,
        cards,
        conversation,
        delegates,
        delivered,
        files,
        memory,
        nudge_settings,
        preferences,
        privacy,
        listing,
        setting,
        signature,
        surveys,
    )
    for each in vars(module).values()
    if isinstance(each, ButtonHandler)
]
