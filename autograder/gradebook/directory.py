"""Stores identities, what staff have said about them, and the people that they resolve to."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping

from pydantic import TypeAdapter

from autograder.gradebook.database import Database, among, id_list
from autograder.gradebook.policy import Policy
from autograder.roster.identity import Identity
from autograder.roster.people import Enrolment, People, Person
from autograder.roster.pins import Pins
from autograder.roster.resolution import Facts, resolve

_IDENTITY = TypeAdapter(Identity)
_LIVE = "JOIN events ON events.id = event AND NOT is_undone"
# Work that has been marked or published stays its student's, even once its batch is undone.
_KEPT = """SELECT id FROM identities
    WHERE sender NOT NULL AND id IN (SELECT adjustments.identity FROM adjustments)
    UNION SELECT identity FROM current_grades WHERE published NOT NULL
    UNION SELECT json_extract(grade, '$.attempt.sender') FROM grades
    WHERE id IN (SELECT published FROM current_grades)"""


class Directory:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._forget()
        db.on_rollback.append(self._forget)

    def _forget(self) -> None:
        self._people, self._resolved_at = People([]), -1
        self._newest_owned = 0

    @property
    def event(self) -> int | None:
        """The event at which people last changed."""
        number: int | None = self._db.value("SELECT event FROM people LIMIT 1")
        return number

    @property
    def people(self) -> People:
        with self._db.snapshot():
            if (event := self.event or 0) != self._resolved_at:
                self._people, self._resolved_at = People(self._stored_people()), event
                self._newest_owned = max(self._people.identities, default=0)
            # A first upload adds an identity without a new resolution.
            query = "SELECT identity, person FROM owners WHERE identity > ? ORDER BY identity"
            for identity, person in self._db.run(query, [self._newest_owned]):
                self._people.attach(self._identities("id = ?", identity)[identity], person)
                self._newest_owned = identity
            return self._people

    def sender(self, assignment: str, label: str) -> Identity | None:
        found = self._identities("(assignment, sender) = (?, ?)", assignment, label)
        return next(iter(found.values()), None)

    def account_senders(self, assignment: str, accounts: Iterable[int]) -> list[Identity]:
        """Return the senders of what was uploaded while one of these identities was signed in."""
        condition = f"{among('account', 1)} AND +assignment = ?2"
        return list(self._identities(condition, id_list(accounts), assignment).values())

    def roster_rows(self) -> dict[Identity, int]:
        """Return the id of each row of a roster that has not been undone."""
        live = f"SELECT identities.id FROM identities {_LIVE} WHERE sender IS NULL"
        return {each: each.id for each in self._identities(f"id IN ({live})").values()}

    def add(self, event: int, identity: Identity) -> int:
        return self._db.insert(
            "identities",
            event=event,
            assignment=identity.assignment,
            sender=None if identity.is_roster_row else identity.label,
            account=identity.account,
            identity=_IDENTITY.dump_json(identity, exclude={"id", "event"}).decode(),
        )

    def repeat(self, event: int, rows: Iterable[int]) -> None:
        """Note the known rows that a new roster has too."""
        self._db.run_many("INSERT INTO repeated_rows VALUES (?, ?)", ((event, n) for n in rows))

    def add_account_sender(self, event: int, identity: Identity, person: int) -> int:
        """Add the sender of a person's uploads, whose owner needs no resolving."""
        sender = self.add(event, identity)
        self._db.insert("owners", identity=sender, person=person, is_pinned=True, is_by_name=False)
        return sender

    def pin(self, event: int, pins: Pins) -> None:
        rows = ((event, identity, id_list(owners)) for identity, owners in pins.items())
        self._db.run_many("INSERT INTO pins VALUES (NULL, ?, ?, ?)", rows)

    def pins(self) -> Pins:
        rows = self._db.run(f"SELECT identity, owners FROM pins {_LIVE} ORDER BY pins.id")
        return {identity: tuple(json.loads(owners)) for identity, owners in rows}

    def drop(self, event: int, identities: Iterable[int], *, is_dropped: bool) -> None:
        rows = ((event, identity, is_dropped) for identity in identities)
        self._db.run_many("INSERT INTO drops VALUES (NULL, ?, ?, ?)", rows)

    def resolve(self, event: int, also: Iterable[int] = ()) -> None:
        """Work out who is who from all that counts, and `also` identities that are about to."""
        live = f"""SELECT identities.id FROM identities {_LIVE} WHERE sender IS NULL
            UNION SELECT sender FROM attempts {_LIVE} UNION {_KEPT}"""
        identities = list(
            self._identities(f"id IN ({live}) OR {among('id', 1)}", id_list(also)).values()
        )
        drops = dict(
            self._db.run(f"SELECT identity, is_dropped FROM drops {_LIVE} ORDER BY drops.id")
        )
        dropped = {identity for identity, is_dropped in drops.items() if is_dropped}
        repeated = defaultdict(set)
        for roster, row in self._db.run("SELECT event, identity FROM repeated_rows"):
            repeated[roster].add(row)
        people = resolve(Facts(identities, self.pins(), dropped, repeated), self._matches())
        rows = [
            (p.id, event, p.student, p.enrolment, p.is_dropped, id_list(p.candidates))
            for p in people
        ]
        owners = [
            (i.id, p.id, i.id in p.pinned, i.id in p.by_name) for p in people for i in p.identities
        ]
        self._db.run("DELETE FROM owners")
        self._db.run("DELETE FROM people")
        self._db.run_many("INSERT INTO people VALUES (?, ?, ?, ?, ?, ?)", rows)
        self._db.run_many("INSERT INTO owners VALUES (?, ?, ?, ?)", owners)
        self._people, self._resolved_at = People(sorted(people, key=_id)), event if people else 0
        self._newest_owned = max(self._people.identities, default=0)

    def _matches(self) -> Mapping[str, Mapping[str, list[str]]]:
        rows = self._db.run("SELECT name, policy FROM assignments WHERE policy NOT NULL")
        return {name: Policy.model_validate_json(text).matches for name, text in rows}

    def _stored_people(self) -> Iterable[Person]:
        identities = self._identities("id IN (SELECT identity FROM owners)")
        owners = self._db.run("SELECT * FROM owners ORDER BY identity")
        pinned = {identity for identity, _, is_pinned, _ in owners if is_pinned}
        by_name = {identity for identity, _, _, is_by_name in owners if is_by_name}
        own = defaultdict(list)
        for identity, person, *_ in owners:
            own[person].append(identities[identity])
        for number, _, student, enrolment, is_dropped, candidates in self._db.run(
            "SELECT * FROM people ORDER BY id"
        ):
            ordered = sorted(own[number], key=lambda i: (i.id != number, not i.is_roster_row))
            yield Person(
                student,
                tuple(ordered),
                Enrolment(enrolment),
                bool(is_dropped),
                frozenset(each.id for each in ordered if each.id in pinned),
                frozenset(each.id for each in ordered if each.id in by_name),
                tuple(json.loads(candidates)),
            )

    def _identities(self, condition: str, *values: object) -> dict[int, Identity]:
        query = f"""SELECT id, json_set(identity, '$.id', id, '$.event', event)
            FROM identities WHERE {condition} ORDER BY id"""
        return {n: _IDENTITY.validate_json(text) for n, text in self._db.run(query, values)}


def _id(person: Person) -> int:
    return person.id
