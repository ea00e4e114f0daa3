"""Mailboxes on each service, and the reading and writing of mail."""
