"""One assignment, from upload to export, in Chromium."""

import base64

import pytest
from playwright.sync_api import expect

import kit
from lms_kit import rows
from web_kit import CLASS, PLOT, ROSTER, TASK, choose, download, press, work

pytestmark = pytest.mark.xdist_group("browser")

SCRIPT = "window.hacked = true"
HOSTILE = (
    f"<script>{SCRIPT}</script><img src=x onerror='{SCRIPT}'><svg onload='{SCRIPT}'></svg>"
    f"<iframe srcdoc='<script>parent.hacked = true</script>'></iframe><form><button>Go</button></form>"
    f"<style>main {{ display: none }}</style><a href='javascript:{SCRIPT}'>link</a>"
    "<img src='http://127.0.0.1:9/beacon'><meta http-equiv=refresh content='0;url=about:blank'>"
)


def test_from_upload_through_marking_and_publishing_to_the_export(server, browse):
    staff = browse(server.link)
    staff.get_by_role("link", name="add your roster").click()
    choose(staff, "roster", "gradebook.csv", ROSTER.encode())
    staff.get_by_role("button", name="Add students").click()
    links = {row[0]: row[3] for row in rows(download(staff, "Download 3 new links"))}

    ana, bo = browse(links["ana"]), browse(links["bo"], viewport={"width": 360, "height": 700})
    answers = [
        (ana, work(server.root, essay=r"Because $2(a + b) = 2a + 2b$.", answer="answer = 41")),
        (
            bo,
            work(
                server.root,
                plot=f"{PLOT}  # Mine",
                double="def double(x):\n    return x\nimport not_installed",
            ),
        ),
    ]
    for page, notebook in answers:
        page.get_by_role("link", name="hw").click()
        assert download(page, "Download the handout").startswith(b"PK")
        choose(page, "notebook", "hw.ipynb", notebook)
        page.get_by_role("button", name="Hand in as").click()
        expect(page.locator(".done")).to_contain_text("Handed in")
    expect(ana.locator("#checks")).to_contain_text("✓ Passed")
    expect(bo.locator("#checks")).to_contain_text("✗ Failed")
    expect(bo.locator(".traceback")).to_contain_text("import not_installed")

    server.settle()
    staff.goto(server.address + CLASS)
    staff.get_by_role("link", name="Mark essay").click()
    expect(staff.locator(".marking math").last).to_be_visible()
    press(staff, "4", "Tab", "Nearly all there.", "Control+Enter")
    expect(staff.locator(".marking h2")).to_have_text("Li, Bo")
    press(staff, "4", "Enter")
    expect(staff.locator(".empty")).to_contain_text("Every answer to essay has a mark")
    staff.get_by_role("link", name="Mark plot").click()
    expect(staff.locator("figure")).to_contain_text("Drawn by the grader")
    assert staff.locator("figure img").evaluate("image => image.decode().then(() => image.width)")
    press(staff, "j")
    press(staff, "1", "Enter")
    press(staff, "2", "Enter")

    staff.get_by_role("link", name="Class", exact=True).click()
    staff.get_by_role("link", name="Li, Bo", exact=True).click()
    staff.get_by_text("Override a score").click()
    form = staff.locator("form", has_text="Comment, for the student")
    form.get_by_label("Points").fill("0.5")
    form.get_by_label("Reason").fill("Agreed in person")
    form.get_by_role("button", name="Override").click()
    expect(staff.locator("tr", has_text="Agreed in person")).to_contain_text("0.5, in place of 0")

    ana.goto(server.address + TASK)
    expect(ana.locator("main")).not_to_contain_text("Knows the answer")
    staff.get_by_role("link", name="Publish and export").click()
    staff.get_by_role("button", name="Publish").click()
    expect(staff.locator(".done")).to_contain_text("Published")
    ana.reload()
    expect(ana.locator(".score")).to_have_text("8 / 10")
    for text in "Got 41, expected 42.", "answer = 41", "Nearly all there.":
        expect(ana.locator("main")).to_contain_text(text)
    bo.goto(server.address + TASK)
    assert bo.evaluate("document.documentElement.scrollWidth") == 360

    choose(staff, "roster", "gradebook.csv", ROSTER.encode())
    staff.get_by_role("button", name="Export").click()
    expect(staff.locator("main")).to_contain_text("Ng, Cy (4823)")
    uploaded = rows(download(staff, "Download hw-canvas-upload.csv"))
    assert [(row[1], row[-1]) for row in uploaded[1:]] == [("4821", "8"), ("4822", "6.5")]


def test_a_dropped_zip_is_watched_as_it_is_graded(server, browse):
    slow = "import time\ntime.sleep(1.5)\nanswer = 0"
    content = kit.zipped(
        {
            "limaana_4821_9001_hw.ipynb": work(server.root, answer=slow),
            "libo_4822_9002_hw.ipynb": work(server.root),
            "ngcy_4823_9003_hw.ipynb": b"{",
        }
    )
    staff = browse(server.link)
    staff.goto(server.address + CLASS)
    dragged = staff.evaluate_handle(
        """text => { const carried = new DataTransfer();
        carried.items.add(new File([Uint8Array.from(atob(text), c => c.charCodeAt(0))], "all.zip"));
        return carried }""",
        base64.b64encode(content).decode(),
    )
    staff.dispatch_event(".drop", "drop", {"dataTransfer": dragged})
    expect(staff.locator("progress")).to_be_visible()
    expect(staff.locator("tr", has_text="limaana")).to_contain_text("2 / 3")
    expect(staff.locator("progress")).to_have_count(0)

    staff.get_by_role("link", name="Total", exact=True).click()
    expect(staff.locator("td a")).to_have_text(["ngcy", "limaana", "libo"])
    staff.get_by_label("Show").select_option("needs a look")
    staff.get_by_role("button", name="Filter").click()
    expect(staff.locator("td a")).to_have_text(["ngcy"])


def test_nothing_of_a_students_runs_even_without_the_content_policy(server, browse):
    svg = f"<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9' onload='{SCRIPT}'/>"
    kinds = {"text/html": HOSTILE, "image/svg+xml": svg, "application/javascript": SCRIPT}
    kinds |= {"text/markdown": HOSTILE, "image/png": f'" onerror="{SCRIPT}', "text/plain": HOSTILE}
    notebook = work(
        server.root,
        double=f"def double(x):\n    raise ValueError({HOSTILE!r})",
        essay=f"Mine. {HOSTILE}\n\n[a](javascript:{SCRIPT}) $\\text{{{HOSTILE}}}$ $\\href{{javascript:x}}{{y}}$",
        outputs=[{"output_type": "display_data", "data": {k: v}} for k, v in kinds.items()],
    )
    name = f"<img src=x onerror='{SCRIPT}'>"
    link = server.enrol(f'name,username\n"{name}","{name}"')[name]
    receipt = server.visitor(link).upload(notebook, f"{name}.ipynb").url
    server.decide("mark", name, question="essay", points="1", comment=f"{HOSTILE} $x$")
    server.staff.submit(f"{CLASS}/publish")

    staff, student = (browse(each, bypass_csp=True) for each in (server.link, link))
    paths = ["", "/report", f"/submission?student={name}", "/mark?question=plot"]
    paths += [f"/mark?question=essay&student={name}"]
    visits = [(staff, server.address + CLASS + path) for path in paths]
    visits += [(staff, f"{server.address}/staff/students")]
    visits += [(student, str(receipt)), (student, server.address + TASK)]
    visits += [(student, page.as_uri()) for page in server.root.glob("results/hw/**/*.html")]
    assert len(visits) == 10
    asked = []
    for page in staff, student:
        page.on("request", lambda request: asked.append(request.url))
    for page, address in visits:
        page.goto(address)
        expect(page.locator("main")).to_contain_text("window.hacked")
        assert page.evaluate("window.hacked") is None
        active = (
            "script, iframe, style, meta, [onerror], [onload], [href^=javascript], .written form"
        )
        expect(page.locator("main").locator(active)).to_have_count(0)
    assert all(url.startswith((server.address, "file:", "data:")) for url in asked)


def test_too_large_an_upload_is_explained(server, browse, tmp_path):
    page = browse(server.enrol()["ana"])
    page.goto(server.address + TASK)
    page.set_input_files("[name=notebook]", kit.write(tmp_path / "hw.ipynb", bytes(51 << 20)))
    page.get_by_role("button", name="Hand in as").click()
    expect(page.get_by_role("alert")).to_contain_text("The limit is 50 MB")
