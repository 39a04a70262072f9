"""The LMS's courses that have opened this server, with their members and gradebook columns."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from pydantic import TypeAdapter

from autograder.gradebook.accounts import Role
from autograder.gradebook.database import Database
from autograder.lti.claims import CourseDetails, Launch
from autograder.lti.platforms import LtiError, Platform, Platforms

_DETAILS = TypeAdapter(CourseDetails)


@dataclass(frozen=True)
class LmsCourse:
    id: int
    platform: Platform
    details: CourseDetails
    asked_by: str  # the instructor in the LMS who first opened it
    is_connected: bool  # by an instructor here. Until then it gets nothing

    @property
    def title(self) -> str:
        return self.details.title

    def lti_user(self, user: str) -> tuple[str, ...]:
        """Return what `Identity.lti_user` is for one of its members."""
        return self.platform.issuer, user


@dataclass(frozen=True)
class Membership:
    listed_as: Role | None = None
    launched_as: Role | None = None

    @property
    def role(self) -> Role | None:
        """A launch comes first, since the list may be out of date or less exact."""
        return self.launched_as or self.listed_as

    @property
    def is_student(self) -> bool:
        return self.role is Role.STUDENT


@dataclass(frozen=True)
class LineItem:
    """An assignment's column in an LMS's gradebook."""

    course: LmsCourse
    url: str


class Courses:
    def __init__(self, db: Database) -> None:
        self._db, self._platforms = db, Platforms(db)

    def all(self) -> list[LmsCourse]:
        return self._select("1")

    def connected(self) -> list[LmsCourse]:
        return self._select("is_connected")

    def get(self, number: int) -> LmsCourse:
        if not (found := self._select("id = ?", number)):
            raise LtiError("That course has been removed. Open it in the LMS again.")
        return found[0]

    def of(self, launch: Launch) -> LmsCourse | None:
        key = launch.platform, launch.deployment, launch.context
        return next(iter(self._select("(platform, deployment, context) = (?, ?, ?)", *key)), None)

    def add(self, launch: Launch) -> LmsCourse:
        """Record a course that has yet to be connected."""
        member = launch.member
        number = self._db.insert(
            "lti_courses",
            platform=launch.platform,
            deployment=launch.deployment,
            context=launch.context,
            details=_DETAILS.dump_json(launch.course).decode(),
            asked_by=", ".join(filter(None, (member.name, *member.ids))) or member.user,
        )
        return self.get(number)

    def update(self, course: LmsCourse, details: CourseDetails) -> LmsCourse:
        """Take in what a launch says of a course. Some kinds of launch leave parts out."""
        merged = replace(course.details, **{k: v for k, v in vars(details).items() if v})
        if merged != course.details:
            text = _DETAILS.dump_json(merged).decode()
            self._db.run("UPDATE lti_courses SET details = ? WHERE id = ?", [text, course.id])
        return replace(course, details=merged)

    def connect(self, course: LmsCourse) -> None:
        self._db.run("UPDATE lti_courses SET is_connected = 1 WHERE id = ?", [course.id])

    def remove(self, course: LmsCourse) -> None:
        self._db.run("DELETE FROM lti_courses WHERE id = ?", [course.id])

    def memberships(self, course: LmsCourse) -> dict[str, Membership]:
        query = "SELECT user, listed_as, launched_as FROM lti_memberships WHERE course = ?"
        return {
            user: Membership(*(Role(each) if each else None for each in roles))
            for user, *roles in self._db.run(query, [course.id])
        }

    def students(self, course: LmsCourse) -> list[str]:
        return [user for user, each in self.memberships(course).items() if each.is_student]

    def set_memberships(self, course: LmsCourse, changed: Mapping[str, Membership]) -> None:
        rows = ((course.id, user, m.listed_as, m.launched_as) for user, m in changed.items())
        self._db.run_many("INSERT OR REPLACE INTO lti_memberships VALUES (?, ?, ?, ?)", rows)

    def line_items(self, assignment: str) -> list[LineItem]:
        query = "SELECT course, url FROM lti_line_items WHERE assignment = ? ORDER BY course, url"
        with self._db.snapshot():
            rows = self._db.run(query, [assignment])
            return [LineItem(self.get(course), url) for course, url in rows]

    def set_line_item(self, course: LmsCourse, url: str, assignment: str) -> bool:
        """Record the assignment that a column's link opens. Return whether that is news."""
        statement = """INSERT INTO lti_line_items VALUES (?1, ?2, ?3, NULL)
            ON CONFLICT DO UPDATE SET assignment = ?3 WHERE assignment != ?3 RETURNING 1"""
        return bool(self._db.run(statement, [course.id, url, assignment]))

    def set_listed_line_items(self, course: LmsCourse, tags: Mapping[str, str]) -> None:
        """Take in the LMS's list of our columns, each with its tag, and forget any other.

        A tag is the assignment that was chosen. It may not follow when a link is edited, so it
        overrules a launch only when it changes.
        """
        with self._db.transaction():
            query = "SELECT url, assignment, tag FROM lti_line_items WHERE course = ?"
            known = {url: rest for url, *rest in self._db.run(query, [course.id])}
            self._db.run("DELETE FROM lti_line_items WHERE course = ?", [course.id])
            for url, tag in tags.items():
                assignment, old_tag = known.get(url, ("", ""))
                if tag and old_tag not in (None, tag):
                    assignment = tag
                self._db.insert(
                    "lti_line_items", course=course.id, url=url, assignment=assignment, tag=tag
                )

    def _select(self, condition: str, *values: object) -> list[LmsCourse]:
        query = f"""SELECT id, platform, details, asked_by, is_connected FROM lti_courses
            WHERE {condition} ORDER BY id"""
        with self._db.snapshot():
            return [
                LmsCourse(n, self._platforms.get(p), _DETAILS.validate_json(text), asker, bool(on))
                for n, p, text, asker, on in self._db.run(query, values)
            ]
