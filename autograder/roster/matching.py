"""The one rule for whether two identities are the same person's."""

from enum import IntEnum

from autograder.roster.identity import MOODLE, Identity, loose_id
from autograder.roster.names import normalize_name, without_zeros, words_in
from autograder.submissions.source import NBGRADER

_LONG_NUMBER = 5  # digits; a shorter one may only count the rows of its sheet


class Evidence(IntEnum):
    NONE = 0
    CONFLICTING = 1  # the same name with another id, or the reverse: only staff can tell
    NAME = 2
    LOOSE_ID = 3  # as an email's first part is to a username, or 00123 to 123
    ID = 4


def evidence(a: Identity, b: Identity) -> Evidence:
    if a.lms_ids and b.lms_ids and a.lms_scope == b.lms_scope and a.lms_scope != (MOODLE, ""):
        return _by_lms_id(a, b)
    if a.emails & b.emails or a.usernames & b.usernames:
        return Evidence.ID
    if a.label == b.label and (a.is_file_name or b.is_file_name):
        return Evidence.ID
    by_number = _by_number(a, b)
    if by_number > Evidence.NAME:
        return by_number
    if _logins(a) & _logins(b) and not (a.emails and b.emails):
        # Two people's `bo` and `bo@example.edu` are told apart by their names.
        is_one = _lacks_name(a, b) or have_same_name(a, b)
        return Evidence.LOOSE_ID if is_one else Evidence.CONFLICTING
    if a.spellings & b.spellings:
        return Evidence.CONFLICTING if _have_other_ids(a, b) else Evidence.NAME
    return by_number


def have_same_name(a: Identity, b: Identity) -> bool:
    """Whether the names are equal in some order, or one has only words of the other."""
    ours, theirs = set(words_in(a.name)), set(words_in(b.name))
    is_part = bool(ours and theirs) and (ours <= theirs or theirs <= ours)
    return is_part or not a.spellings.isdisjoint(b.spellings)


def _by_lms_id(a: Identity, b: Identity) -> Evidence:
    if a.lms == NBGRADER:  # to which `bo@a.edu` and `bo@b.edu`, or 7 and 007, are two students
        return Evidence.ID if a.lms_ids == b.lms_ids else Evidence.NONE
    if set(map(loose_id, a.lms_ids)).isdisjoint(map(loose_id, b.lms_ids)):
        return Evidence.NONE
    # In a Moodle download the number may be a team's, so the name must fit too.
    if a.lms != MOODLE or have_same_name(a, b) or _is_anonymous_twin(a, b):
        return Evidence.ID
    return Evidence.NONE


def _is_anonymous_twin(a: Identity, b: Identity) -> bool:
    ours, theirs = ({normalize_name(x.name), normalize_name(x.anonymous_name)} for x in (a, b))
    return bool(ours & theirs - {""})


def _by_number(a: Identity, b: Identity) -> Evidence:
    ours, theirs = _numbers(a, beside=b), _numbers(b, beside=a)
    shared = set(map(without_zeros, ours)) & set(map(without_zeros, theirs))
    if not shared:
        return Evidence.NONE
    is_long = max(map(len, shared)) >= _LONG_NUMBER
    if not a.name or not b.name or have_same_name(a, b) or (is_long and _could_be_one_name(a, b)):
        return Evidence.ID if a.numbers & b.numbers else Evidence.LOOSE_ID
    return Evidence.CONFLICTING


def _numbers(identity: Identity, beside: Identity) -> set[str]:
    """An LMS's own number means something elsewhere only with the same name, or as a file's."""
    assignments = {identity.lms_scope[1], beside.assignment} - {""}
    if len(assignments) < 2 and (beside.is_file_name or have_same_name(identity, beside)):
        return identity.numbers | set(identity.lms_ids)
    return identity.numbers


def _logins(identity: Identity) -> set[str]:
    return identity.usernames | set(map(loose_id, identity.emails))


def _lacks_name(a: Identity, b: Identity) -> bool:
    return any(each.is_file_name or not each.name for each in (a, b))


def _could_be_one_name(a: Identity, b: Identity) -> bool:
    return _lacks_name(a, b) or not set(words_in(a.name)).isdisjoint(words_in(b.name))


def _have_other_ids(a: Identity, b: Identity) -> bool:
    """Whether two identities that share no id could have been expected to."""
    if a.is_file_name or b.is_file_name:
        return False
    if not (a.is_roster_row and b.is_roster_row):  # work with an id of its own goes by that
        return bool(a.ids and b.ids)
    kinds = (a.emails, b.emails), (a.usernames, b.usernames), (a.numbers, b.numbers)
    return any(ours and theirs for ours, theirs in kinds)
