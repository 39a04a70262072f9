"""Makes an LMS course's members into people and accounts, and follows them as they come and go."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from autograder.gradebook import enrolment
from autograder.gradebook.accounts import Account, Role
from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.events import EventKind
from autograder.gradebook.store import Gradebook
from autograder.lms.roster_grades import lms_extension
from autograder.lti.claims import CANVAS, MOODLE, Launch, Member
from autograder.lti.courses import Courses, LmsCourse, Membership
from autograder.lti.platforms import LtiError
from autograder.results import printable
from autograder.roster.identity import LTI, Identity, row_identity
from autograder.roster.people import People, Person
from autograder.roster.rows import RosterRow
from autograder.submissions.source import WEB

_ACTOR = "the LMS"


def rows_by_user(people: People) -> dict[tuple[str, ...], list[Identity]]:
    """Return the rows of each LMS user, oldest first. The owner of the first is their person."""
    found = defaultdict(list)
    for _, identity in sorted(people.identities.items()):
        if identity.lti_user:
            found[identity.lti_user].append(identity)
    return dict(found)


def unconfirmed(people: People) -> list[tuple[Identity, Person]]:
    """Return the users whom only a name ties to a person. They wait for staff to confirm it."""
    first = (rows[0] for rows in rows_by_user(people).values())
    return [(row, p) for row in first for p in people.owners(row.id) if row.id in p.by_name]


def admit(gradebook: Gradebook, course: LmsCourse, member: Member) -> Account:
    """Return the account of somebody who has launched, which is made the first time."""
    if not member.role:
        raise LtiError("This is for the course's students, assistants and instructors.")
    with gradebook.db.transaction():
        known = Courses(gradebook.db).memberships(course).get(member.user, Membership())
        role = member.role
        # Moodle launches a non-editing teacher as an instructor too. Only its list tells which.
        is_unproved = course.details.product == MOODLE and known.listed_as is not Role.INSTRUCTOR
        if role is Role.INSTRUCTOR and is_unproved:
            role = Role.ASSISTANT
        _apply(gradebook, course, {member.user: replace(known, launched_as=role)}, [member])
        if role is not Role.STUDENT:
            return _staff_account(gradebook, course, member, role)
        rows = rows_by_user(gradebook.directory.people)[course.lti_user(member.user)]
        return gradebook.accounts.student(rows[0].id)


def take_list(
    gradebook: Gradebook,
    course: LmsCourse,
    members: Sequence[Member],
    before: Mapping[str, Membership],
) -> str:
    """Take in a course's whole list of members. Return a warning for staff, or "".

    `before` is who was known when the list was asked for: it says nothing of those who came since.
    """
    with gradebook.db.transaction():
        known, new = Courses(gradebook.db).memberships(course), {}
        for member in members:
            old = known.get(member.user, Membership())
            is_same = member.role and member.role is old.listed_as
            new[member.user] = old if is_same else Membership(member.role)
        new |= {user: Membership() for user in before if user not in new}
        students = [user for user, each in known.items() if each.is_student]
        leaving = [user for user in students if user in new and not new[user].is_student]
        is_exodus = len(leaving) > max(1, len(students) / 2)
        for user in leaving if is_exodus else ():
            del new[user]
        for user, membership in new.items():
            if known.get(user, Membership()).role not in (None, membership.role):
                sign_out_staff(gradebook, course, [user])
        _apply(gradebook, course, new, members)
    if not is_exodus:
        return ""
    return (
        f"The LMS no longer lists {len(leaving)} of the {len(students)} students, as when a term "
        "ends. None of them was dropped here."
    )


def sign_out_staff(gradebook: Gradebook, course: LmsCourse, users: Iterable[str]) -> None:
    """End the sessions of those users who are staff. Their next launch says what they are now."""
    for user in users:
        if account := gradebook.accounts.lms_staff(course.lti_user(user)):
            gradebook.accounts.revoke(account)


def take_deadline(book: AssignmentBook, person: Person, launch: Launch) -> None:
    """Record a change in a student's deadline in Canvas."""
    if not launch.due:
        return
    with book.gradebook.db.transaction():
        work = book.work_of(person)
        # A launch says nothing of an extension that is a teammate's, or that came with a download.
        is_whole = len(work.people) == 1 and all(a.source.lms == WEB for a in work.attempts)
        dues = [launch.due, None if is_whole else work.deadline.due]
        if extension := lms_extension(work, dues, CANVAS):
            summary = f"Took in the deadline of {person} from Canvas"
            book.adjust([(work.identity, extension)], summary, _ACTOR, by_hand=False)


def _apply(
    gradebook: Gradebook,
    course: LmsCourse,
    new: Mapping[str, Membership],
    members: Iterable[Member],
) -> None:
    """Store memberships, enrol the students among `members`, and drop or bring back whoever moved.

    Only a change in the LMS drops or brings back, so what staff did by hand here stands.
    """
    courses, directory = Courses(gradebook.db), gradebook.directory
    old, known = courses.memberships(course), rows_by_user(directory.people)
    courses.set_memberships(course, {u: each for u, each in new.items() if each != old.get(u)})
    students = {user for user, each in new.items() if each.is_student}
    were_students = {user for user, each in old.items() if each.is_student}

    rows = [_row(course, each) for each in members if each.user in students]
    if fresh := [row for row in rows if _tells_more(row, known.get(row.lti_user, []))]:
        enrolment.add_roster(gradebook, fresh, f"of {course.title}", _ACTOR)

    def owners(of: LmsCourse, users: Iterable[str]) -> dict[int, Person]:
        first = (known[each][0] for each in map(of.lti_user, users) if each in known)
        return {person.id: person for row in first for person in directory.people.owners(row.id)}

    if leaving := owners(course, (were_students & new.keys()) - students):
        staying = {n for each in courses.connected() for n in owners(each, courses.students(each))}
        gone = [leaving[n] for n in sorted(leaving.keys() - staying)]
        enrolment.set_all_dropped(gradebook, gone, True, _ACTOR)
    returning = owners(course, sorted(students - were_students))
    enrolment.set_all_dropped(gradebook, returning.values(), False, _ACTOR)


def _row(course: LmsCourse, member: Member) -> Identity:
    row = RosterRow(member.name, member.ids, [], member.canvas_id)
    identity = row_identity(row, CANVAS if member.canvas_id else LTI, "", set())
    label = identity.label or member.user
    return replace(identity, label=label, lti_user=course.lti_user(member.user))


def _tells_more(row: Identity, earlier: list[Identity]) -> bool:
    """Whether a row is a user's first, or their first with a name, an id or Canvas's own id.

    A changed name or email is not taken in: users choose those, and could choose a classmate's.
    """
    return not earlier or any(
        getattr(row, kind) and not any(getattr(each, kind) for each in earlier)
        for kind in ("name", "ids", "lms_ids")
    )


def _staff_account(gradebook: Gradebook, course: LmsCourse, member: Member, role: Role) -> Account:
    accounts, lti_user = gradebook.accounts, course.lti_user(member.user)
    if not (account := accounts.lms_staff(lti_user)):
        name = printable(" ".join(member.name.split()) or member.user, 80)
        account = accounts.add_lms_staff(lti_user, name, role)
        gradebook.events.add(EventKind.TEAM, f"Added {account.name} as {role}", actor=_ACTOR)
    elif account.role is not role:
        accounts.set_role(account, role)
        gradebook.events.add(EventKind.TEAM, f"Made {account.name} an {role}", actor=_ACTOR)
    return replace(account, role=role)
