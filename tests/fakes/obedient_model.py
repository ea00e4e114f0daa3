"""A model that follows short orders, in whatever order and however often it is asked.

`say NAME` is answered with `NAME: said`. Any other order is a tool call, and is answered with
`NAME: ` and the call's result.
"""

import re
from collections import Counter, deque

from tests.fakes.model import ScriptedModel, call, calls


def _mail(name, **more):
    return call(
        "send_email", to=["kim@example.com"], subject=name, body=f"The body of {name}.", **more
    )


_ORDERS = {
    "mail": lambda name: [_mail(name)],
    "mails": lambda name: [_mail(f"{name}-1"), _mail(f"{name}-2")],
    "later": lambda name: [_mail(name, send_at="in 15 seconds")],
    "chase": lambda name: [_mail(name, chase_at="in 10 seconds", chase_body="Any news?")],
    "remind": lambda name: [call("set_reminder", when="in 5 seconds", text=name)],
    "book": lambda name: [
        call("create_event", title=name, start="2040-02-11T14:00", calendar="team")
    ],
    "use": lambda name: [call(name)],
}
_ORDER = re.compile(rf"\b(say|{'|'.join(_ORDERS)}) ([\w-]+)")


class ObedientModel(ScriptedModel):
    def __init__(self):
        super().__init__()
        self.requests = deque(maxlen=100)
        self.asked = Counter()
        """By name and step."""
        self.upsets = {}
        """By name and step: a function from the answer to the one to give instead, once."""
        self.will(self._obey)

    def _obey(self, request):
        self.will(self._obey)
        messages = request["messages"]
        last = max(at for at, each in enumerate(messages) if each["role"] == "user")
        verb, name = _ORDER.findall(messages[last]["content"])[-1]
        results = [each["content"] for each in messages[last:] if each["role"] == "tool"]
        if results or verb == "say":
            answer = f"{name}: {' '.join(results) or 'said'}"
        else:
            answer = calls(*_ORDERS[verb](name))
        step = name, 2 if results else 1
        self.asked[step] += 1
        return self.upsets.pop(step)(answer) if step in self.upsets else answer
