"""An LMS whose side of LTI is the `lti1p3platform` package. Only its pages and data are ours."""

import html
import json
from urllib.parse import parse_qsl

from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.membership import Context
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request
from lti1p3platform.score import UpdateScoreStatus
from lti1p3platform.service_connector import AssignmentsGradesService, NamesRoleProvisioningService
from pylti1p3.dynamic_registration import generate_key_pair

from lti_kit import VOCABULARY, Reply, Site

USERS = {
    "ida": ("Ida Roy", "Instructor"),
    "ana": ("Ana Lima", "Learner"),
    "bo": ("Bo Li", "Learner"),
}


class IndependentPlatform(Site):
    def __init__(self):
        super().__init__()
        self.address = self.address.replace("127.0.0.1", "localhost")  # another site than the tool
        self.link, self.scores = None, []
        private, public = generate_key_pair(2048)
        self.registration = Registration().set_iss(self.address).set_client_id("client-1")
        self.registration.set_deployment_id("1").set_platform_private_key(private)
        self.registration.set_platform_public_key(public)

    def register(self, launch, login, keys, choose):
        self.registration.set_launch_url(launch).set_oidc_login_url(login)
        self.registration.set_tool_key_set_url(keys).set_deeplink_launch_url(choose)

    def answer(self, method, path, query, headers, body):
        config, form = _Config(registration=self.registration), dict(parse_qsl(body.decode()))
        sent = json.loads(body) if body.startswith(b"{") else None
        request = _Request({"method": method, "get_data": query, "headers": headers, "json": sent})
        grades = _Grades(request, config, f"{self.address}/items", f"{self.address}/items/1", False)
        members = _Members(request, config, f"{self.address}/members")
        grades.platform = self
        match path:
            case "/course":
                login = _Login(request, config)
                login.set_lti_message_hint(hint=query["to"])
                if query["to"] == "choose":
                    login.set_deeplinking_launch_url()
                source = html.escape(login.initiate_login(query["as"]))
                _page(f'<iframe src="{source}" style="width: 95%; height: 24rem"></iframe>')
            case "/auth":
                self._launch(
                    _Launch(request, config), query["login_hint"], query["lti_message_hint"]
                )
            case "/return":
                (self.link,) = config.validate_deeplinking_resp(form)
                _page(f"Added {html.escape(self.link['title'])}")
            case "/keys":
                return config.get_jwks()
            case "/token":
                return config.get_access_token(form)
            case "/members":
                return _result(members, members.handle_get_members)
            case "/items":
                return _result(grades, grades.handle_get_lineitems)["content"]
            case "/items/1/results":
                return _result(grades, grades.handle_get_results, line_item_id="1")["content"]
            case "/items/1/scores":
                return _result(grades, grades.handle_update_score, line_item_id="1")
        raise Reply(404)

    def _launch(self, launch, user, to):
        name, role = USERS[user]
        launch.set_user_data(user, [f"{VOCABULARY}membership#{role}"], name, f"{user}@example.edu")
        launch.set_launch_context_claim("c1", context_title="Statistics 101")
        launch.set_nrps(f"{self.address}/members")
        column = f"{self.address}/items/1" if to != "choose" else None
        launch.set_ags(f"{self.address}/items", column, allow_creating_lineitems=False)
        if to == "choose":
            launch.set_dl(f"{self.address}/return")
        else:
            launch.set_resource_link_claim("link1")
            launch.set_custom_parameters_claim(self.link["custom"])
        launch.lti_launch()


def _page(content):
    raise Reply(200, f"<!doctype html>{content}", **{"Content-Type": "text/html"})


def _result(service, handle, **arguments):
    response = service.handle_resp(handle, **arguments)
    if response.code >= 300:
        raise Reply(response.code, response.message)
    return response.result


class _Request(Request):
    def build_metadata(self, request):
        return request


class _Config(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, registration):
        self._registration = registration

    def get_registration_by_params(self, **_):
        return self._registration


class _Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint

    def get_redirect(self, url):
        return url


class _Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, data):
        fields = (
            f'<input type="hidden" name="{n}" value="{data[n]}">' for n in ("id_token", "state")
        )
        form = f'<form method="post" action="{data["launch_url"]}">{"".join(fields)}</form>'
        _page(f"{form}<script>document.forms[0].submit()</script>")


class _Members(NamesRoleProvisioningService):
    def get_context_by_id(self):
        return Context("c1", "S101", "Statistics 101")

    def get_member_data_page(self):
        members = [
            {"user_id": user, "name": name, "email": f"{user}@example.edu", "roles": [role]}
            for user, (name, role) in USERS.items()
        ]
        return {"content": members, "has_next": False}


class _Grades(AssignmentsGradesService):
    find_lineitem = create_lineitem = update_lineitem = delete_lineitem = None

    def find_lineitems(self):
        link = self.platform.link
        items = [link["lineItem"] | {"id": self.ags.lineitem_url}] if link else []
        return {"content": items, "has_next": False}

    def get_results(self, _line_item):
        results = [
            {"userId": s["userId"], "resultScore": s["scoreGiven"], "resultMaximum": s["scoreMaximum"]}
            for s in self.platform.scores
        ]  # fmt: skip
        return {"content": results, "has_next": False}

    def update_score(self, _line_item, score):
        self.platform.scores.append(score)
        return UpdateScoreStatus.SUCCESS
