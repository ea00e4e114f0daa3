"""The commands and buttons for reminders."""
