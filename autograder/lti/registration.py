"""Dynamic registration: this server and a platform exchange their addresses."""

from typing import Any, cast

from pylti1p3.dynamic_registration import DynamicRegistration
from pylti1p3.exception import LtiServiceException

from autograder.lti.claims import CUSTOM_PARAMETERS, text_at
from autograder.lti.http import PlatformSession, explained
from autograder.lti.platforms import LtiError, Platform, checked_origins
from autograder.lti.services import SCOPES
from autograder.lti.urls import ToolUrls

_NAME = "Autograder"


def register(urls: ToolUrls, configuration_url: str, token: str, sites: list[str]) -> Platform:
    """Register this server with the platform whose configuration is at that address.

    `token` is the platform's permission for that, and `sites` are where people open it.
    """
    with PlatformSession(_allowed_origins(urls, configuration_url)) as session, explained():
        exchange = _Registration(urls, configuration_url, token, sites, session)
        platform = cast(Platform, exchange.register())  # as `complete_registration` returns
    _allowed_origins(urls, platform.token_url, platform.keys_url)
    return platform


def _allowed_origins(own: ToolUrls, *addresses: str) -> tuple[str, ...]:
    """Return their origins. Whoever reaches us from outside may not point us at our own ports."""
    origins = checked_origins(addresses)
    if own.base.startswith("https:") and not all(each.startswith("https:") for each in origins):
        raise LtiError("An LMS that registers itself with this server must use HTTPS.")
    return origins


class _Registration(DynamicRegistration):
    def __init__(
        self, urls: ToolUrls, url: str, token: str, sites: list[str], session: PlatformSession
    ) -> None:
        self._urls, self._url, self._token, self._sites = urls, url, token, sites
        self._session = session
        if token:  # Canvas wants it for its configuration too, where the library sends none
            session.headers["Authorization"] = f"Bearer {token}"

    def get_request_session(self) -> PlatformSession:
        return self._session

    def get_openid_configuration_endpoint(self) -> str:
        return self._url

    def get_registration_token(self) -> str:
        return self._token

    def get_openid_configuration(self) -> dict[str, Any]:
        if not (response := self._session.get(self._url)).ok:
            raise LtiServiceException("The configuration was refused.", response)
        configuration: dict[str, Any] = response.json()
        endpoint = configuration["registration_endpoint"]
        self._session.origins.update(_allowed_origins(self._urls, endpoint))
        return configuration

    def lti_registration_data(self) -> dict[str, Any]:
        urls = self._urls
        choosing = {
            "type": "LtiDeepLinkingRequest",
            "target_link_uri": urls.choose,
            "label": _NAME,
            "placements": ["assignment_selection"],
        }
        return {
            "application_type": "web",
            "client_name": _NAME,
            "response_types": self.response_types,
            "grant_types": self.grant_types,
            "initiate_login_uri": urls.login,
            "redirect_uris": [urls.launch],
            "jwks_uri": urls.keys,
            "token_endpoint_auth_method": "private_key_jwt",
            "scope": " ".join(SCOPES),
            "https://purl.imsglobal.org/spec/lti-tool-configuration": {
                "domain": urls.domain,
                "description": "Grades notebooks.",
                "target_link_uri": urls.launch,
                "custom_parameters": CUSTOM_PARAMETERS,
                # Without these two, neither Moodle nor Canvas gives names or emails.
                "claims": ["iss", "sub", "name", "given_name", "family_name", "email"],
                "https://canvas.instructure.com/lti/privacy_level": "public",
                "messages": [choosing],
            },
        }

    def complete_registration(
        self, openid_configuration: dict[str, Any], openid_registration: dict[str, Any]
    ) -> Platform:
        return Platform(
            issuer=text_at(openid_configuration, "issuer"),
            client_id=text_at(openid_registration, "client_id"),
            login_url=text_at(openid_configuration, "authorization_endpoint"),
            token_url=text_at(openid_configuration, "token_endpoint"),
            keys_url=text_at(openid_configuration, "jwks_uri"),
            sites=checked_origins(self._sites),
        )
