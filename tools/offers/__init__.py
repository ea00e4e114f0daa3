"""Settling a time with an outside guest, by mail."""

from tools.offers.offering import offer_times

__all__ = ["offer_times"]
