"""The way of an event: intake stores it, dispatch handles it, and delivery posts the answer."""
