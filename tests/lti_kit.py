"""A Canvas and a Moodle on loopback that speak LTI, each with the quirks that its source shows."""

import contextlib
import functools
import json
import threading
import time
from dataclasses import dataclass
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx
import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

from web_kit import field

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
GRADES = "https://purl.imsglobal.org/spec/lti-ags/"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
SUBMISSION = "https://canvas.instructure.com/lti/submission"
VOCABULARY = "http://purl.imsglobal.org/vocab/lis/v2/"
LOST = "lost"  # carry the request out, and close the connection without an answer
CLIENT = "10000000000007"


@functools.cache
def private_key(name):
    return rsa.generate_private_key(65537, 2048)


@dataclass
class User:
    number: int
    name: str
    role: str = "student"
    email: str = ""
    due: str = ""

    @property
    def login(self):
        return self.name.split()[0].lower()

    @property
    def address(self):
        return self.email or f"{self.login}@example.edu"


class Reply(Exception):
    def __init__(self, status, body="", **headers):
        self.status, self.body, self.headers = status, body, headers


class Site(contextlib.ExitStack):
    """Serves whatever `answer` returns, or raises as a Reply."""

    def __init__(self):
        super().__init__()
        self.requests = []
        self.trouble = lambda method, path: None  # returns a Reply, or LOST
        server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(_Handler, self))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self.callback(server.server_close)
        self.callback(server.shutdown)
        self.address = f"http://127.0.0.1:{server.server_port}"


class Lms(Site):
    """One course with one column. A subclass has what differs between the two."""

    def __init__(self):
        super().__init__()
        self.users, self.results = {}, {}  # by the user's LTI id
        self.posts, self.access_tokens = [], {}
        self.key, self.registration, self.tag = "first", None, "hw"
        self.tool_keys = None  # a copy, which is fetched once

    def enrol(self, *facts, **more):
        user = User(*facts, **more)
        self.users[self.sub(user)] = user
        return user

    def unenrol(self, user):
        del self.users[self.sub(user)]

    def grades(self):
        """Out of 100, by login."""
        graded = {sub: r for sub, r in self.results.items() if r["score"] is not None}
        shares = {sub: r["score"] / r["maximum"] for sub, r in graded.items()}
        return {self.users[sub].login: round(100 * share, 2) for sub, share in shares.items()}

    def grade_by_hand(self, user, score, comment="", is_override=False):
        """A score of None clears the grade, or excuses the student."""
        old = self.results.get(self.sub(user), {"attempts": 0, "time": 0})
        new = {"score": score, "maximum": 100, "comment": comment, "is_override": is_override}
        self.results[self.sub(user)] = old | new

    def claims(self, user, nonce="", assignment="hw", choosing=False):
        scopes = [f"{GRADES}scope/{s}" for s in ("lineitem.readonly", "result.readonly", "score")]
        endpoint = {"scope": scopes, "lineitems": f"{self.address}/lineitems{self.query}"}
        claims = {
            "iss": self.issuer,
            "aud": CLIENT,
            "azp": CLIENT,
            "sub": self.sub(user),
            "nonce": nonce,
            "iat": int(time.time()) + 2,  # its clock is a little ahead
            "exp": int(time.time()) + 60,
            "name": user.name,
            "email": user.address,
            f"{LTI}version": "1.3.0",
            f"{LTI}deployment_id": "7:abc",
            f"{LTI}context": {"id": "c12", "title": "Data <8>"},
            f"{LTI}tool_platform": {"product_family_code": self.product},
            f"{LTI}roles": [VOCABULARY + each for each in self.launch_roles[user.role]],
            f"{LTI}custom": self.custom(user),
            f"{GRADES}claim/endpoint": endpoint,
            "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice": {
                "context_memberships_url": f"{self.address}/members"
            },
        }
        if choosing:
            return claims | {
                f"{LTI}message_type": "LtiDeepLinkingRequest",
                f"{DEEP_LINKING}deep_linking_settings": {
                    "deep_link_return_url": f"{self.address}/return?data=a.b&placement=x",
                    "accept_types": ["ltiResourceLink"],
                    "accept_presentation_document_targets": ["iframe", "window"],
                    "data": "opaque",
                },
            }
        endpoint["lineitem"] = self.line_item
        claims[f"{LTI}custom"]["assignment"] = assignment
        return claims | {
            f"{LTI}message_type": "LtiResourceLinkRequest",
            f"{LTI}resource_link": {"id": "link1"},
        }

    @property
    def line_item(self):
        return f"{self.address}/lineitems/1{self.query}"

    def sign(self, claims, key=None):
        return jwt.encode(claims, private_key(key or self.key), "RS256", {"kid": self.key})

    def from_tool(self, token, audience):
        """The claims of something that the tool signed."""
        self.tool_keys = self.tool_keys or httpx.get(self.registration["jwks_uri"]).json()["keys"]
        key = jwt.PyJWKSet(self.tool_keys)[jwt.get_unverified_header(token)["kid"]]
        return jwt.decode(token, key, ["RS256"], audience=audience, issuer=CLIENT)

    def answer(self, method, path, query, headers, body):
        bearer = headers.get("Authorization", "").removeprefix("Bearer ")
        scope = self.access_tokens.get(bearer, "")
        match method, path:
            case "GET", "/configuration" if bearer == "permit" or self.product == "moodle":
                return self.configuration()
            case "POST", "/register" if bearer == "permit":
                return self.register(json.loads(body))
            case "GET", "/keys":
                public = private_key(self.key).public_key()
                return {"keys": [jwt.algorithms.RSAAlgorithm.to_jwk(public, True) | {"kid": self.key}]}  # fmt: skip
            case "POST", "/token":
                form = dict(parse_qsl(body.decode()))
                self.from_tool(form["client_assertion"], f"{self.address}/token")
                self.access_tokens[token := f"t{len(self.requests)}"] = form["scope"]
                return {"access_token": token, "expires_in": 3600}
            case "GET", "/members" if "contextmembership.readonly" in scope:
                members = [self.member(each, "rlid" in query) for each in list(self.users.values())]
                return self.page(path, query, members, lambda part: {"members": part})
            case "GET", "/lineitems" if "lineitem.readonly" in scope:
                item = {"id": self.line_item, "tag": self.tag, "resourceLinkId": "link1"}
                return [item] if self.tag else []
            case "GET", "/lineitems/1/results" if "result.readonly" in scope:
                results = [self.result(*each) for each in list(self.results.items())]
                return self.page(path, query, results, list)
            case "POST", "/lineitems/1/scores" if "scope/score" in scope:
                assert headers["Content-Type"] == "application/vnd.ims.lis.v1.score+json"
                assert urlencode(query) == self.query.lstrip("?")
                self.take_score(score := json.loads(body))
                self.posts.append(score)
                return ""
        raise Reply(401)

    def configuration(self):
        ends = {"authorization_endpoint": "auth", "token_endpoint": "token", "jwks_uri": "keys"}
        ends["registration_endpoint"] = "register"
        return {name: f"{self.address}/{end}" for name, end in ends.items()} | {
            "issuer": self.issuer,
            "https://purl.imsglobal.org/spec/lti-platform-configuration": {},
        }

    def register(self, tool):
        if self.registration:
            raise Reply(401, {"error": "token_already_used"})
        assert (tool["response_types"], tool["application_type"]) == (["id_token"], "web")
        assert tool["token_endpoint_auth_method"] == "private_key_jwt"
        assert {"domain", "target_link_uri", "claims", "messages"} <= tool[TOOL].keys()
        self.registration = tool
        return tool | {"client_id": CLIENT, "application_type": ["web"]}

    def check_score(self, score, not_a_student):
        user = self.users.get(score["userId"])
        if not user or user.role != "student":
            raise Reply(not_a_student, {"errors": "User not found in course or is not a student"})
        # With anything else, both clear the grade.
        assert score["gradingProgress"] == "FullyGraded"
        assert score["scoreGiven"] >= 0 < score["scoreMaximum"]
        return datetime.fromisoformat(score["timestamp"]).timestamp()


class Canvas(Lms):
    product, issuer, query = "canvas", "https://canvas.instructure.com", ""
    is_published = True
    # Whoever teaches any course is an instructor of the institution.
    launch_roles = {  # noqa: RUF012
        "student": ["institution/person#Instructor", "membership#Learner", "system/person#User"],
        "assistant": ["membership#Instructor", "membership/Instructor#TeachingAssistant"],
        "instructor": ["membership#Instructor", "system/person#User"],
        "observer": ["institution/person#Student", "membership#Mentor"],
        "administrator": ["institution/person#Administrator", "system/person#User"],
    }

    def sub(self, user):
        return f"5f1c-{user.number * 7919:x}"

    def custom(self, user):
        due = user.due or "$Canvas.assignment.dueAt.iso8601"
        return {"username": user.login, "canvas_user_id": user.number, "canvas_due": due}

    def member(self, user, is_about_link):
        roles = [VOCABULARY + r for r in self.launch_roles[user.role] if "membership" in r]
        member = {"user_id": self.sub(user), "status": "Active", "roles": roles}
        member |= {"name": user.name, "email": user.address}
        return member | (
            {"message": [{f"{LTI}custom": self.custom(user)}]} if is_about_link else {}
        )

    def page(self, path, query, rows, wrap):
        number = int(query.get("Page", 0))
        following = f"{self.address}{path}?{urlencode(query | {'Page': number + 1})}"
        links = f'<{self.address}{path}>; rel="first"'
        links += f',<{following}>; rel="next"' if rows[50 * number + 50 :] else ""
        raise Reply(200, wrap(rows[50 * number :][:50]), Link=links)

    def result(self, sub, result):
        if result["score"] is None:
            return {"userId": sub, "resultMaximum": result["maximum"]}
        return {"userId": sub, "resultScore": result["score"], "resultMaximum": result["maximum"]}

    def take_score(self, score):
        stamp = self.check_score(score, 422)
        old = self.results.get(score["userId"], {"attempts": 0, "time": 0})
        if not self.is_published:
            raise Reply(422, {"errors": {"message": "This assignment is still unpublished"}})
        if stamp < old["time"]:
            raise Reply(400, {"errors": "Provided timestamp before last updated timestamp"})
        new = {"score": score["scoreGiven"], "maximum": score["scoreMaximum"], "time": stamp}
        if score.get(SUBMISSION, {}).get("new_submission", True):
            submitted = score.get("submission", {}).get("submittedAt", score["timestamp"])
            new |= {"attempts": old["attempts"] + 1, "submitted": datetime.fromisoformat(submitted)}
        self.results[score["userId"]] = old | new


class Moodle(Lms):
    product, query = "moodle", "?type_id=3"
    # A teacher who may not edit launches as an instructor, and is listed as a learner.
    launch_roles = {  # noqa: RUF012
        "student": ["membership#Learner"],
        "assistant": ["membership#Instructor"],
        "instructor": ["membership#Instructor"],
    }

    @property
    def issuer(self):
        return self.address

    def sub(self, user):
        return str(user.number)

    def custom(self, user):
        unknown = {"canvas_user_id": "$Canvas.user.id", "canvas_due": "$Canvas.assignment.dueAt"}
        return {"username": user.login} | unknown

    def member(self, user, _is_about_link):
        roles = ["Instructor" if user.role == "instructor" else "Learner"]
        member = {"user_id": user.number, "status": "Active", "roles": roles}
        return member | {"name": user.name, "email": user.address, "lis_person_sourcedid": ""}

    def page(self, _path, _query, rows, wrap):
        return wrap(rows)

    def result(self, sub, result):
        if result["score"] is None:  # and not its comment either
            return {"userId": sub}
        shown = {"userId": sub, "resultScore": result["score"], "resultMaximum": 100}
        return shown | ({"comment": result["comment"]} if result["comment"] else {})

    def take_score(self, score):
        second = int(self.check_score(score, 400))
        if second <= self.results.get(score["userId"], {"time": 0})["time"]:
            raise Reply(409)
        scaled = round(min(100, 100 * score["scoreGiven"] / score["scoreMaximum"]), 5)
        new = {"score": scaled, "maximum": 100, "time": second, "comment": score.get("comment")}
        if self.results.get(score["userId"], {}).get("is_override"):
            self.results[score["userId"]]["beneath"] = new
        else:
            self.results[score["userId"]] = new

    def end_override(self, user):
        self.results[self.sub(user)] = self.results[self.sub(user)]["beneath"]


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def __init__(self, site, *arguments):
        self.site = site
        with contextlib.suppress(ConnectionError):  # the tool has been killed, or has given up
            super().__init__(*arguments)

    def log_message(self, *_):
        pass

    def do_GET(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.site.requests.append((self.command, address.path))
        trouble = self.site.trouble(self.command, address.path)
        try:
            if isinstance(trouble, Reply):
                raise trouble
            query = dict(parse_qsl(address.query))
            reply = Reply(
                200, self.site.answer(self.command, address.path, query, self.headers, body)
            )
        except Reply as raised:
            reply = raised
        if trouble == LOST:
            self.close_connection = True
            return
        content = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        for name, value in (reply.headers | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET


def register(server, lms):
    """By dynamic registration."""
    link = field(server.staff.submit("/staff/lms/invite").text, "link")
    asked = {"openid_configuration": f"{lms.address}/configuration", "registration_token": "permit"}
    return server.visitor().get(link, params=asked)


def log_in(visitor, lms, choosing=False):
    """The state and the nonce of a login that the LMS would accept."""
    target = lms.registration[TOOL]["messages"][0] if choosing else lms.registration[TOOL]
    hints = {"login_hint": "a+b", "lti_message_hint": '{"cmid": 3}'}
    form = {"iss": lms.issuer, "client_id": CLIENT, "target_link_uri": target["target_link_uri"]}
    response = visitor.post(
        lms.registration["initiate_login_uri"],
        data=form | hints,
        headers={"Sec-Fetch-Dest": "iframe" if choosing else "document"},
        follow_redirects=False,
    )
    address, _, query = response.headers["location"].partition("?")
    asked = dict(parse_qsl(query))
    assert (address, [asked["redirect_uri"]]) == (f"{lms.address}/auth", lms.registration["redirect_uris"])  # fmt: skip
    assert asked.items() >= (hints | {"scope": "openid", "response_mode": "form_post"}).items()
    for cookie in visitor.cookies.jar:
        cookie.secure = False  # a browser sends these to loopback too
    if choosing:
        visitor.cookies.clear()  # as in a frame
    return asked["state"], asked["nonce"]


def launch(visitor, lms, user, changes=None, **about):
    """`changes` replace claims, or with None remove them."""
    state, nonce = log_in(visitor, lms, about.get("choosing", False))
    claims = lms.claims(user, nonce, **about) | (changes or {})
    token = lms.sign({name: value for name, value in claims.items() if value is not None})
    response = visitor.post("/lti/launch", data={"state": state, "id_token": token})
    visitor.csrf = field(response.text, "csrf")
    return response


def connect(server, lms, instructor):
    """Register an LMS, and connect its course."""
    register(server, lms).raise_for_status()
    asked = launch(server.visitor(), lms, instructor, choosing=True)
    number = asked.text.partition("request ")[2].partition(".")[0]
    return server.staff.submit("/staff/lms/courses/connect", course=number).raise_for_status()
