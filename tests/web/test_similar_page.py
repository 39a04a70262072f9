"""The page of similar work."""

import kit
from web_kit import CLASS, words, work

ESSAY = "Doubling stretches each rise by one factor, rather like pulling on a rubber sheet."


def test_staff_see_pairs_and_can_add_an_earlier_term(server):
    page = f"{CLASS}/similar"
    assert "once work has been handed in" in words(server.staff.get(page))
    copy = work(server.root, essay=ESSAY)
    server.staff.submit(
        f"{CLASS}/submissions", [("submissions", (f"{n}.ipynb", copy)) for n in ("ana", "bo")]
    )
    assert "1.00 ana and bo The same file" in words(server.staff.get(page))
    assert "These sent the same file: ana and bo." in words(server.staff.get(f"{CLASS}/report"))

    autumn = kit.zipped(
        {
            "cy.ipynb": work(server.root, essay=f"{ESSAY} That is all."),
            "di.ipynb": work(server.root),
        }
    )
    compared = words(server.staff.submit(page, {"earlier": ("autumn.zip", autumn)}))
    assert "Compared 2 submissions, and 2 from an earlier term." in compared
    assert "ana and cy (autumn.zip)" in compared
    assert "autumn.zip" not in words(server.staff.get(page))
    assert "Choose a zip" in words(server.staff.submit(page))
