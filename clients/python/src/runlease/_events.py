from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class StreamEvent:
    event: str
    """`state`, `message`, `delta` or `reset`."""
    data: dict[str, Any]
    id: str | None = None


class EventReader:
    """Gathers the lines of server-sent events. The producer gives each field one line."""

    def __init__(self) -> None:
        self._fields: dict[str, str] = {}

    def add(self, line: str) -> dict[str, str] | None:
        """Gives an event's fields at the blank line that ends it."""
        if line:
            name, _, value = line.partition(":")
            self._fields[name] = value.removeprefix(" ")
            return None
        fields, self._fields = self._fields, {}
        return fields if "data" in fields else None
