"""Sorts identities into people. Where two people could be meant, neither is.

Rosters are matched to each other in the order that they came. Work is then matched to the people
on them, and what is left is matched across assignments. A pin comes before all of that.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from autograder.roster.identity import Identity
from autograder.roster.matching import Evidence, evidence, have_same_name
from autograder.roster.people import Enrolment, People, Person
from autograder.roster.pins import Pins, account_pins, configured_pins, lti_pins, team_pins


@dataclass(frozen=True)
class Facts:
    identities: Sequence[Identity]
    pins: Pins
    dropped: Set[int]
    repeated: Mapping[int, Set[int]]  # by a roster's event, its rows that an earlier one had too


@dataclass(eq=False)
class _Cluster:
    """Identities that are pinned together, and the clusters that have been matched to them."""

    identities: list[Identity]
    is_dropped: bool
    is_apart: bool = False  # it joins no other
    is_unmatched: bool = False
    candidates: list["_Cluster"] = field(default_factory=list)
    joined: list["_Cluster"] = field(default_factory=list)

    @property
    def everything(self) -> list[Identity]:
        return [each for cluster in (self, *self.joined) for each in cluster.identities]


@dataclass(frozen=True)
class _Match:
    target: _Cluster
    strength: Evidence


class _Rank(NamedTuple):
    strength: Evidence
    is_present: bool  # rather than dropped
    is_roster_row: bool
    is_namesake: bool


class _Index:
    def __init__(self) -> None:
        self._by_key: dict[str, list[tuple[Identity, _Cluster]]] = defaultdict(list)

    def add(self, identities: Iterable[Identity], owner: _Cluster) -> None:
        for identity in identities:
            for key in identity.search_keys:
                self._by_key[key].append((identity, owner))

    def match(self, cluster: _Cluster) -> _Match | None:
        """Return the one best owner. If there is none, leave the cluster its candidates."""
        ranks: dict[_Cluster, _Rank] = {}
        doubted = set()
        for ours in cluster.identities:
            pairs = (pair for key in sorted(ours.search_keys) for pair in self._by_key.get(key, ()))
            for theirs, owner in {pair[0].id: pair for pair in pairs}.values():
                strength = evidence(ours, theirs)
                is_namesake = have_same_name(ours, theirs)
                if strength < Evidence.NAME and is_namesake and theirs.is_roster_row:
                    doubted.add(owner)
                if strength:
                    rank = _Rank(strength, not owner.is_dropped, theirs.is_roster_row, is_namesake)
                    ranks[owner] = max(rank, ranks.get(owner, rank))
        if not ranks:
            return None
        best = max(ranks.values())
        leaders = [owner for owner, rank in ranks.items() if rank == best]
        is_doubted = best.strength is Evidence.NAME and leaders[0] in doubted
        is_weak = best.strength < Evidence.NAME or is_doubted
        if len(leaders) == 1 and not is_weak:
            return _Match(leaders[0], best.strength)
        cluster.candidates = sorted(leaders, key=lambda each: each.identities[0].id)
        cluster.is_unmatched |= not is_weak
        return None


def resolve(facts: Facts, matches: Mapping[str, Mapping[str, Sequence[str]]]) -> list[Person]:
    """Return everyone. `matches` has each assignment's `matches:` from grading.yml."""
    known = facts.identities
    pins = {**account_pins(known), **lti_pins(known), **team_pins(known), **facts.pins}
    people = _resolve(replace(facts, pins=pins))
    if configured := configured_pins(People(people), matches):
        people = _resolve(replace(facts, pins={**pins, **configured}))
    return people


def _resolve(facts: Facts) -> list[Person]:
    identities, pins, dropped = facts.identities, facts.pins, facts.dropped
    known = {each.id for each in identities}
    teams = [i for i in identities if len(known.intersection(pins.get(i.id, ()))) > 1]
    team_ids = {each.id for each in teams}
    clusters = _pinned_clusters([i for i in identities if i.id not in team_ids], pins, dropped)
    rows = [each for each in clusters if each.identities[0].is_roster_row]
    work = [each for each in clusters if not each.identities[0].is_roster_row]

    index = _Index()
    enrolled = []
    for event, roster in groupby(rows, lambda each: each.identities[0].event):
        enrolled += _join_one_to_one(list(roster), index, facts.repeated.get(event, set()))
    rest = _join_work(work, index)

    index, unlisted = _Index(), []
    by_assignment = defaultdict(list)
    for cluster in rest:
        by_assignment[cluster.identities[0].assignment].append(cluster)
    for senders in by_assignment.values():
        candidates = {each: (each.candidates, each.is_unmatched) for each in senders}
        unlisted += _join_one_to_one(senders, index, set())
        for each in senders:  # only people on a roster are offered to staff
            each.candidates, each.is_unmatched = candidates[each]
    for cluster in unlisted:
        cluster.is_unmatched |= bool(enrolled) and not cluster.is_apart
    return _people([*enrolled, *unlisted], teams, pins)


def _pinned_clusters(identities: list[Identity], pins: Pins, dropped: Set[int]) -> list[_Cluster]:
    clusters = {each.id: _Cluster([each], each.id in dropped) for each in identities}
    for identity in identities:
        if identity.id not in pins:
            continue
        ours, owners = clusters[identity.id], pins[identity.id]
        theirs = next((clusters[each] for each in owners if each in clusters), None)
        if theirs is None:
            ours.is_apart, ours.is_unmatched = True, bool(owners)
        elif theirs is not ours:
            theirs.identities += ours.identities
            theirs.is_dropped |= ours.is_dropped
            theirs.is_apart |= ours.is_apart
            clusters.update(dict.fromkeys((each.id for each in ours.identities), theirs))
    distinct = list(dict.fromkeys(clusters.values()))
    for cluster in distinct:
        cluster.identities.sort(key=_seniority)
    return sorted(distinct, key=lambda each: each.identities[0].id)


def _join_one_to_one(clusters: list[_Cluster], index: _Index, others: Set[int]) -> list[_Cluster]:
    """Match clusters that are all different people, such as a roster's. Return the new ones.

    `others` are identities of yet other people.
    """
    claims: dict[_Cluster, list[tuple[Evidence, _Cluster]]] = defaultdict(list)
    for cluster in clusters:
        if cluster.is_apart or not (match := index.match(cluster)):
            continue
        first = cluster.identities[0]
        is_taken = any(each.id in others for each in match.target.everything)
        if is_taken or _are_two_lti_users(cluster, match.target):
            cluster.candidates = [match.target]
        elif match.strength is Evidence.NAME and first.was_own_row and first.is_roster_row:
            cluster.candidates = [match.target]  # its link has been sent, and must go on working
        else:
            claims[match.target].append((match.strength, cluster))
    owners = {}
    for target, rivals in claims.items():
        best = max(strength for strength, _ in rivals)
        leaders = [cluster for strength, cluster in rivals if strength == best]
        if len(leaders) == 1 and not _were_rows_of_their_own([target, leaders[0]]):
            target.joined.append(leaders[0])
            owners[leaders[0]] = target
        else:
            for cluster in leaders:
                cluster.candidates, cluster.is_unmatched = [target], True
    for cluster in clusters:
        # That one `final.ipynb` was Ana's says nothing about the next assignment's.
        is_row = cluster.identities[0].is_roster_row
        usable = (each for each in cluster.identities if not (is_row and each.is_file_name))
        if is_row or not cluster.is_apart:
            index.add(usable, owners.get(cluster, cluster))
    return [cluster for cluster in clusters if cluster not in owners]


def _join_work(clusters: list[_Cluster], index: _Index) -> list[_Cluster]:
    """Match work to people on rosters, each of whom may have sent several. Return the rest."""
    claims: dict[_Cluster, list[tuple[Evidence, _Cluster]]] = defaultdict(list)
    for cluster in clusters:
        if not cluster.is_apart and (match := index.match(cluster)):
            claims[match.target].append((match.strength, cluster))
    matched = set()
    for target, claimants in claims.items():
        everyone = [target, *(cluster for _, cluster in claimants)]
        contested, twice = _contested_lms_scopes(everyone), _were_rows_of_their_own(everyone)
        for strength, cluster in claimants:
            is_namesake = strength is Evidence.NAME and any(
                each.lms_scope in contested for each in cluster.identities
            )
            is_twin = any(_is_old_work(i) and i.assignment in twice for i in cluster.identities)
            if is_namesake or is_twin:
                cluster.candidates = [target]
            else:
                target.joined.append(cluster)
                matched.add(cluster)
    return [cluster for cluster in clusters if cluster not in matched]


def _are_two_lti_users(a: _Cluster, b: _Cluster) -> bool:
    """Two users of one LMS are two people, whatever name or email they have given themselves."""
    ours, theirs = ({i.lti_user for i in each.everything if i.lti_user} for each in (a, b))
    return any(x[0] == y[0] and x != y for x in ours for y in theirs)


def _contested_lms_scopes(clusters: list[_Cluster]) -> set[tuple[str, str]]:
    """Return where these clusters have two LMS ids, and so cannot all be one person."""
    ids = {(i.lms_scope, i.lms_ids) for each in clusters for i in each.everything if i.lms_ids}
    return {scope for scope, count in Counter(scope for scope, _ in ids).items() if count > 1}


def _were_rows_of_their_own(clusters: list[_Cluster]) -> set[str]:
    """Return the assignments in which joining these would make one grade of two migrated ones."""
    old = [{i.assignment for i in each.everything if _is_old_work(i)} for each in clusters]
    counts = Counter(assignment for own in old for assignment in own)
    return {assignment for assignment, count in counts.items() if count > 1}


def _is_old_work(identity: Identity) -> bool:
    return identity.was_own_row and not identity.is_roster_row


def _people(clusters: list[_Cluster], teams: list[Identity], pins: Pins) -> list[Person]:
    shared = defaultdict(list)
    for team in teams:
        for member in pins[team.id]:
            shared[member].append(team)
    people, taken = [], Counter[str]()
    for cluster in clusters:
        first, own = cluster.identities[0], cluster.everything
        own += dict.fromkeys(team for each in own for team in shared.get(each.id, ()))
        enrolment = Enrolment.ENROLLED if first.is_roster_row else Enrolment.UNLISTED
        taken[first.label] += 1
        people.append(
            Person(
                first.label if taken[first.label] == 1 else f"{first.label} #{first.id}",
                (first, *sorted(own[1:], key=_seniority)),
                Enrolment.UNMATCHED if cluster.is_unmatched else enrolment,
                any(each.is_dropped for each in (cluster, *cluster.joined)),
                frozenset(each.id for each in own if each.id in pins),
                _matched_by_name(cluster),
                tuple(each.identities[0].id for each in cluster.candidates),
            )
        )
    return people


def _matched_by_name(cluster: _Cluster) -> frozenset[int]:
    """Return the identities that no chain of ids or pins leads to from the cluster's own."""
    newly_certain, rest = cluster.identities, cluster.joined
    while newly_certain and rest:
        tied = [each for each in rest if _share_an_id(each.identities, newly_certain)]
        rest = [each for each in rest if each not in tied]
        newly_certain = [identity for each in tied for identity in each.identities]
    return frozenset(identity.id for each in rest for identity in each.identities)


def _share_an_id(ours: list[Identity], theirs: list[Identity]) -> bool:
    return any(evidence(a, b) > Evidence.NAME for a in ours for b in theirs)


def _seniority(identity: Identity) -> tuple[bool, int]:
    return not identity.is_roster_row, identity.id
