"""What Prometheus can read. No label names a person or holds their words."""

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.05, 0.25, 1, 2.5, 5, 10, 30, 60, 300)

EVENTS = Histogram("nodbot_event_seconds", "Time to handle an event", ["kind"], buckets=_SECONDS)
FAULTS = Counter("nodbot_faults", "Events that met a bug, or were set aside", ["fate"])
MODEL_CALLS = Counter("nodbot_model_calls", "Requests to a model", ["model", "outcome"])
TOKENS = Counter("nodbot_tokens", "Tokens read and written", ["model", "direction"])
TOOL_CALLS = Histogram(
    "nodbot_tool_seconds", "Time in a tool", ["tool", "status"], buckets=_SECONDS
)
POSTS = Counter("nodbot_posts", "Tries to show a message", ["platform", "outcome"])
WAITING = Gauge("nodbot_waiting", "Rows that wait in a queue", ["queue"])
OLDEST = Gauge("nodbot_oldest_waiting_seconds", "How long the first has waited", ["queue"])
