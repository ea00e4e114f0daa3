"""Counts the model calls, prompt size and clicks of a dozen everyday jobs."""
