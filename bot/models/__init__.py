"""The configured models, the choice among them, and what they cost."""
