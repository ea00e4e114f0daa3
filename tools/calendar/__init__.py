"""The asker's calendar, and the team's."""

from tools.calendar.answering import answer_invitation
from tools.calendar.cancelling import cancel_event
from tools.calendar.changing import update_event
from tools.calendar.copying import copy_events
from tools.calendar.creating import create_event
from tools.calendar.listing import list_events
from tools.calendar.out_of_office import set_out_of_office
from tools.calendar.slots import find_free_slots

__all__ = [
    "answer_invitation",
    "cancel_event",
    "copy_events",
    "create_event",
    "find_free_slots",
    "list_events",
    "set_out_of_office",
    "update_event",
]
