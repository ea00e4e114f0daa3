"""Requests for each built-in tool, which guide a small model. The first ones go in its prompt."""
