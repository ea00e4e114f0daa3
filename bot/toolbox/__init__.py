"""Runs tools, and implements what their `Context` promises. Callers go through the gate."""
