"""Logs, metrics and the checks of `nodbot doctor`."""
