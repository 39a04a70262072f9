"""The rows that time `grade` on a class."""

import statistics
from collections.abc import Iterator

from benchmarks import graders
from benchmarks.commands import CORES, scratch
from benchmarks.graders import Grader, checked, ours, ours_with_otter_tests, timed
from benchmarks.memory import PeakMemory
from benchmarks.table import Figure, Sizes, duration
from benchmarks.workload import LONG, SLOW, SMALL, Student, Work, make_class

_MEBIBYTE = 1 << 20


def small(sizes: Sizes) -> Iterator[Figure]:
    students = make_class(SMALL, sizes.of(200))
    peers = _peers([graders.nbgrader, graders.otter], SMALL, students, sizes)
    for tests, grader in ("pytest", ours), ("otter", ours_with_otter_tests):
        work = f"{len(students)} small notebooks, {tests} tests"
        yield _faster(work, timed(grader, SMALL, students), peers, 15)


def nbgrader(sizes: Sizes) -> Iterator[Figure]:
    students = make_class(SMALL, sizes.of(200))
    peers = _peers([graders.nbgrader], SMALL, students, sizes)
    work = f"{len(students)} small notebooks, the same nbgrader course"
    yield _faster(work, timed(graders.ours_with_nbgrader_tests, SMALL, students), peers, 20)


def long(sizes: Sizes) -> Iterator[Figure]:
    students = make_class(LONG, sizes.of(100))
    peers = _peers([graders.otter], LONG, students, sizes)
    work = f"{len(students)} notebooks of 100 cells and 25 questions, otter tests"
    yield _faster(work, timed(ours_with_otter_tests, LONG, students), peers, 5)


def slow(sizes: Sizes) -> Iterator[Figure]:
    """The start-up includes a run of the reference, so its share depends on the class's size."""
    students = make_class(SLOW, sizes.of(100))
    whole = [timed(grader, SLOW, students) for grader in (ours, graders.bare)]
    first = [timed(grader, SLOW, students[:CORES]) for grader in (ours, graders.bare)]
    further = [(w - f) / (len(students) / CORES - 1) for w, f in zip(whole, first, strict=True)]
    for work, (own, bare) in {
        f"{len(students)} notebooks that compute for seconds": whole,
        "The same, each further notebook on a core": further,
    }.items():
        extra = own / bare - 1
        yield Figure(
            work, duration(own), f"bare {duration(bare)}", f"{extra:+.1%}", "+5%", extra <= 0.05
        )


def cold(sizes: Sizes) -> Iterator[Figure]:
    own, theirs = (
        statistics.median(timed(grader, SMALL, [student]) for student in make_class(SMALL, 3))
        for grader in (ours_with_otter_tests, graders.otter_run)
    )
    yield _faster("One notebook, cold, otter tests (median of 3)", own, {"`otter run`": theirs}, 2)


def rerun(sizes: Sizes) -> Iterator[Figure]:
    students = make_class(SMALL, sizes.of(1000))
    with scratch() as folder:
        first = checked(ours(folder, SMALL, students), students, "The first run")
        again = checked(graders.grade(folder), students, "The rerun")
    yield _faster(f"A rerun of {len(students):,}, unchanged", again, {"first run": first}, 20)


def large(sizes: Sizes) -> Iterator[Figure]:
    def measure(size: int) -> tuple[float, float]:
        students = make_class(SMALL, size)
        with PeakMemory() as memory:
            return timed(ours, SMALL, students) / size, memory.peak / _MEBIBYTE

    few, many = sizes.of(200), 10 * sizes.of(200)
    (usual, usual_memory), (each, memory) = measure(few), measure(many)
    extra = each / usual - 1
    yield Figure(
        f"{many:,} notebooks, time for each",
        duration(each),
        f"{duration(usual)} for {few}",
        f"{extra:+.1%}",
        "+10%",
        extra <= 0.1,
    )
    yield Figure(
        f"{many:,} notebooks, the grader's own peak memory (PSS)",
        f"{memory:.0f} MiB",
        f"{usual_memory:.0f} MiB for {few}",
        f"{memory:.0f} MiB",
        "under 1,024 MiB",
        memory < 1024,
    )


def _peers(
    peers: list[Grader], work: Work, students: list[Student], sizes: Sizes
) -> dict[str, float]:
    """Seconds for the whole class. Of a sample, only what follows the start-up is multiplied."""
    if (sample := sizes.sample * CORES) >= len(students):
        return {peer.__name__: timed(peer, work, students) for peer in peers}
    found = {}
    for peer in peers:
        first, sampled = timed(peer, work, students[:CORES]), timed(peer, work, students[:sample])
        each = (sampled - first) / (sample - CORES)
        found[f"{peer.__name__} (from {sample})"] = sampled + each * (len(students) - sample)
    return found


def _faster(work: str, seconds: float, others: dict[str, float], target: int) -> Figure:
    against = ", ".join(f"{name} {duration(theirs)}" for name, theirs in others.items())
    ratio = min(others.values()) / seconds
    result = f"{ratio:.1f}x as fast"
    return Figure(work, duration(seconds), against, result, f"{target}x", ratio >= target)
