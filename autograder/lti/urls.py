"""The addresses of this server that a platform is given."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ToolUrls:
    base: str  # like https://grading.example.edu

    @property
    def domain(self) -> str:
        return self.base.partition("://")[2]

    @property
    def login(self) -> str:
        return f"{self.base}/lti/login"

    @property
    def launch(self) -> str:
        """Where every launch is posted."""
        return f"{self.base}/lti/launch"

    @property
    def choose(self) -> str:
        """The target that a login names when an instructor is to choose an assignment."""
        return f"{self.base}/lti/choose"

    @property
    def keys(self) -> str:
        return f"{self.base}/lti/keys"

    def register(self, token: str) -> str:
        return f"{self.base}/lti/register/{token}"
