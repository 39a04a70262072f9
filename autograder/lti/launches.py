"""A launch, from the platform's login request to its checked claims, and the reply to deep linking.

    platform -> `login` -> the platform's sign-in, with a state and a nonce -> `verify`

The library checks the token's signature, issuer, audience, expiry and form. Its nonces work more
than once, so the state and the nonce are checked here.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast
from urllib.parse import urlencode

from jwcrypto.common import JWException
from jwt import PyJWTError
from pylti1p3.deep_link import DeepLink, TDeepLinkData
from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.exception import ToolConfException
from pylti1p3.message_launch import MessageLaunch
from pylti1p3.tool_config.dict import ToolConfDict

from autograder.gradebook.accounts import new_token
from autograder.lti.claims import Claims, Launch
from autograder.lti.http import PlatformSession, explained
from autograder.lti.keys import Keys
from autograder.lti.platforms import LtiError, Platform, Platforms
from autograder.lti.tickets import LOGIN_SECONDS, Tickets
from autograder.lti.urls import ToolUrls


@dataclass(frozen=True)
class _Login:
    platform: int
    nonce: str


class Launches:
    def __init__(self, platforms: Platforms, keys: Keys) -> None:
        self._platforms, self._keys = platforms, keys
        self._logins = Tickets[_Login](LOGIN_SECONDS)

    def login(
        self, platform: Platform, hints: Mapping[str, str], urls: ToolUrls
    ) -> tuple[str, str]:
        """Return a new state, and the address at which the platform signs the browser in."""
        state = self._logins.issue(login := _Login(platform.id, new_token()))
        query = {
            "scope": "openid",
            "response_type": "id_token",
            "response_mode": "form_post",
            "prompt": "none",
            "client_id": platform.client_id,
            "redirect_uri": urls.launch,
            "state": state,
            "nonce": login.nonce,
        }
        query |= {name: hints[name] for name in ("login_hint", "lti_message_hint") if name in hints}
        separator = "&" if "?" in platform.login_url else "?"
        return state, f"{platform.login_url}{separator}{urlencode(query)}"

    def verify(self, state: str, token: str) -> Launch:
        """Return what a launch says, or raise `LtiError`. Either way its state is spent."""
        if not (login := self._logins.redeem(state)):
            raise LtiError("This launch has been used, or is too old.")
        platform = self._platforms.get(login.platform)
        claims = _signed_claims(platform, token)
        if claims.get("nonce") != login.nonce:
            raise LtiError("This launch answers another login.")
        client = platform.client_id
        if claims["aud"] not in (client, [client]) or claims.get("azp", client) != client:
            raise LtiError("This launch is meant for another tool.")
        launch = Launch.of(platform.id, claims)
        if not launch.deployment or not launch.context:
            raise LtiError("This launch comes from no course.")
        return launch

    def choice(self, launch: Launch, urls: ToolUrls, name: str, title: str, points: float) -> str:
        """Return the signed reply that has the platform link to an assignment."""
        registration = self._keys.registration(self._platforms.get(launch.platform))
        settings = cast(TDeepLinkData, launch.deep_linking)
        link = _Link(points).set_title(title).set_url(urls.launch)
        link.set_custom_params({"assignment": name})
        return DeepLink(registration, launch.deployment, settings).get_response_jwt([link])


def _signed_claims(platform: Platform, token: str) -> Claims:
    """The platform's keys are fetched each time, so that it can replace them when it likes."""
    with PlatformSession([platform.keys_url]) as session, explained():
        message = _Message(token, platform, session)
        try:
            message.validate_jwt_format().validate_registration()
            message.validate_jwt_signature().validate_message()
        except ToolConfException:
            raise LtiError("This launch comes from another LMS than its login.") from None
        except (JWException, PyJWTError):
            raise LtiError("The LMS's key cannot be used.") from None
        return dict(message.get_launch_data())


class _Message(MessageLaunch[Any, Any, Any, Any]):
    """The library's launch, for the checks of its that need no request, session or cookie."""

    def __init__(self, token: str, platform: Platform, session: PlatformSession) -> None:
        settings: Any = {
            "client_id": platform.client_id,
            "auth_login_url": platform.login_url,
            "auth_token_url": platform.token_url,
            "key_set_url": platform.keys_url,
            "deployment_ids": [],  # a deployment is checked as part of its course
        }
        unused = object()
        super().__init__(
            unused,
            ToolConfDict({platform.issuer: settings}),
            session_service=unused,
            cookie_service=unused,
            requests_session=session,
        )
        self._token = token
        self.set_auto_validation(False)
        # A platform whose clock is a second ahead of ours issues every token in the future.
        self.set_jwt_verify_options({"verify_aud": False, "verify_iat": False, "require": ["exp"]})

    def _get_request_param(self, key: str) -> str:
        return {"id_token": self._token}[key]


class _Link(DeepLinkResource):
    """A link that opens in a window of its own, and has a column that is tagged with its name."""

    def __init__(self, points: float) -> None:
        self._points = points

    def to_dict(self) -> dict[str, object]:
        column = {"scoreMaximum": self._points, "tag": self.get_custom_params()["assignment"]}
        return super().to_dict() | {"lineItem": column, "window": {"targetName": "_blank"}}
