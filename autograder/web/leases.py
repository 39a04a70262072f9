"""Which marker has which answer open, so that no two are sent to the same one."""

import threading
import time
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

_SECONDS = 15 * 60


@dataclass(frozen=True)
class _Lease:
    session: str
    marker: str
    expires: float


class Leases:
    """One question's. A session holds one answer at a time."""

    def __init__(self) -> None:
        self._held: dict[Hashable, _Lease] = {}
        self._lock = threading.Lock()

    def take_first(self, answers: Iterable[Hashable], session: str, marker: str) -> Hashable | None:
        """Take the first answer that nobody else has open, in place of this session's last."""
        with self._lock:
            now = time.monotonic()
            self._held = {
                a: x for a, x in self._held.items() if x.expires > now and x.session != session
            }
            free = next((each for each in answers if each not in self._held), None)
            if free is not None:
                self._held[free] = _Lease(session, marker, now + _SECONDS)
            return free

    def holder(self, answer: Hashable) -> str:
        lease = self._held.get(answer)
        return lease.marker if lease else ""
