"""An answer other than the page that was asked for."""


class HTTPError(Exception):
    """Its title and message are shown to whoever asked."""

    def __init__(self, status: int, title: str, message: str) -> None:
        super().__init__(message)
        self.status, self.title = status, title


class NotFound(HTTPError):
    def __init__(self, status: int = 404) -> None:
        advice = "Check the address, or start again from the front page."
        super().__init__(status, "There is no such page", advice)


class NotSignedIn(HTTPError):
    def __init__(self, message: str) -> None:
        super().__init__(403, "You are not signed in", message)
