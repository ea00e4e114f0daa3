"""Mail, in the asker's own mailbox."""

from tools.mail.answering import forward_email, reply_email
from tools.mail.organizing import delete_email, organize_email
from tools.mail.people import find_person
from tools.mail.reading import read_email
from tools.mail.searching import search_email
from tools.mail.sending import send_email
from tools.mail.watching import watch_mail

__all__ = [
    "delete_email",
    "find_person",
    "forward_email",
    "organize_email",
    "read_email",
    "reply_email",
    "search_email",
    "send_email",
    "watch_mail",
]
