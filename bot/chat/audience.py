"""Who may read a result, and who does read a place."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Audience:
    """One person, the team, or anyone.

    A channel's own files and notes need no audience: they are found only from that channel.
    """

    person: str | None = None
    outsiders: bool = False
    """It takes in people whom Nodbot doesn't serve."""

    def covers(self, readers: "Audience") -> bool:
        """Whether each of the readers is among this audience."""
        if self.person:
            return readers.person == self.person
        return self.outsiders or not readers.outsiders


TEAM = Audience()
ANYONE = Audience(outsiders=True)
