"""The inbox and the outbox, and the worker that takes their rows."""
