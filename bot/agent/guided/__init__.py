"""Guided calling: code does what it can, and a small model answers only narrow questions."""
