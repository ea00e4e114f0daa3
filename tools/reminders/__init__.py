"""Reminders and scheduled tasks."""

from tools.reminders.managing import cancel_reminder, list_reminders, update_reminder
from tools.reminders.setting import schedule_task, set_reminder

__all__ = ["cancel_reminder", "list_reminders", "schedule_task", "set_reminder", "update_reminder"]
