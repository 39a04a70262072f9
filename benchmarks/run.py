"""Grade one class with us, nbgrader and otter, check every score, and print the ratios."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks import graders, workload


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--sample", type=int, help="time the peers on only this many")
    options = parser.parse_args()
    students = workload.make_class(options.students)
    sample = students[: options.sample]
    entrants = [
        ("autograder", graders.ours, students),
        ("nbgrader", graders.nbgrader, sample),
        ("otter", graders.otter, sample),
    ]

    print(f"On {graders.CORES} cores:\n{'':12}notebooks  seconds  a second  we are faster by")
    rates: list[float] = []
    for name, grader, group in entrants:
        with tempfile.TemporaryDirectory() as folder:
            seconds, scores = grader(Path(folder), group)
        if wrong := [s.name for s in group if scores.get(s.name) != s.score]:
            sys.exit(f"{name} did not give {', '.join(wrong)} the deserved score.")
        rates.append(len(group) / seconds)
        print(
            f"{name:12}{len(group):9}{seconds:9.1f}{rates[-1]:10.2f}{rates[0] / rates[-1]:17.1f}x"
        )


if __name__ == "__main__":
    main()
