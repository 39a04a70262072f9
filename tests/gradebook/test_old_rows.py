"""One student's two rows from before the upgrade."""

from autograder.gradebook.student_work import extension_holders
from autograder.roster.identity import Identity
from autograder.roster.people import People
from autograder.roster.resolution import Facts, resolve


def test_an_extension_by_id_reaches_both():
    name, ids, old = "Ana Lima", ("4821", "ana"), {"was_own_row": True}
    identities = [
        Identity("ana", name, ("ana",), "canvas", ("4821",), is_roster_row=True, id=1, **old),
        Identity("ana", name, ids, "web", assignment="hw", account=1, id=2, **old),
        Identity("limaana_4821", name, (), "canvas", ("4821",), "hw", id=3, **old),
    ]
    people = People(resolve(Facts(identities, {}, set(), {}), {}))
    holders = extension_holders(people, "hw", "4821")
    assert [each.student for each in holders] == ["ana", "limaana_4821"]
