"""Links, passwords and the team's accounts."""

from web_kit import CLASS, words, work

PASSWORD = "correct horse battery"


def sign_in(server, name, password, **headers):
    visitor = server.visitor()
    return visitor.post("/sign-in", data={"name": name, "password": password}, headers=headers)


def test_a_password_takes_the_place_of_the_link(server):
    link = server.enrol()["ana"]
    ana, elsewhere = server.visitor(link), server.visitor(link)
    assert ana.submit("/password", password="short", again="short").status_code == 422
    assert ana.submit("/password", password=PASSWORD, again=PASSWORD).status_code == 200
    assert [elsewhere.get(each).status_code for each in ("/", link)] == [403, 403]
    assert "Lima, Ana" in sign_in(server, " ANA ", PASSWORD).text
    assert sign_in(server, "ana", PASSWORD, **{"sec-fetch-site": "cross-site"}).status_code == 403
    assert ana.submit("/password", password="x" * 10, again="x" * 10).status_code == 422

    assert words(sign_in(server, "ana", "wrong")) == words(sign_in(server, "nobody", "wrong"))
    assert [sign_in(server, "ana", "wrong").status_code for _ in range(12)][-1] == 429
    server.staff.submit("/staff/students/renew", student="ana")
    assert ana.get("/").status_code == 403


def test_staff_stay_signed_in_over_a_restart_until_they_are_revoked(server):
    tess = server.visitor(server.colleague("Tess"))
    assert "on the team already" in server.staff.submit("/staff/team", name="tess").text
    server.process.terminate()
    server.process.wait()
    server.start()
    assert [tess.get(each).status_code for each in ("/staff", "/staff/team")] == [200, 403]
    server.staff.submit("/staff/team/role", name="Tess", role="instructor")
    tess.submit(f"{CLASS}/submissions", {"submissions": ("ana.ipynb", work(server.root))})
    assert "Tess" in words(server.staff.get(f"{CLASS}/changes"))
    server.staff.submit("/staff/team/revoke", name="Tess")
    assert tess.get("/staff").status_code == 403


def test_signing_out_ends_the_link_that_the_server_printed(server):
    assert "You have signed out" in server.staff.submit("/staff/sign-out").text
    assert server.visitor().get(server.link).status_code == 403
