"""Events to report with the next reply, such as a missing package or a forbidden call."""

_MAX_PENDING = 20

_pending: dict[tuple[str, str], None] = {}


def add(kind: str, subject: object) -> None:
    if kind == "forbidden" or len(_pending) < _MAX_PENDING:
        _pending[kind, str(subject)] = None


def take() -> list[tuple[str, str]]:
    taken = list(_pending)
    _pending.clear()
    return taken
