"""The same submissions, graded by the installed otter and by us. Also our contract with its API."""

import json
import subprocess
import sys

import pandas as pd
import pytest

import kit

OTTER = """
import json, os, sys
from otter.grade.utils import merge_scores_to_df
from otter.api import grade_submission
graded = {path: grade_submission(path, sys.argv[1], quiet=True) for path in sys.argv[2:]}
for path, results in graded.items(): results.file = os.path.basename(path)
merge_scores_to_df(list(graded.values())).to_csv("theirs.csv", index=False)
print(json.dumps({p: {q: r.score for q, r in g.results.items()} for p, g in graded.items()}))
"""
# The question's settings, and each of its three cases' points. Case n passes if the answer > n.
RULES = {
    "list": ("points: [1, 2, 4]", [None, 9, None]),
    "shared": ("points: 6", [None, None, None]),
    "rest_shared": ("points: 7", [1, None, None]),
    "all_priced_for_less": ("points: 9", [1, 2, 3]),
    "each": ("points: {each: 2}", [None, None, None]),
    "one_point": ("", [None, None, None]),
    "zeros": ("", [0, None, None]),
    "unpriced_are_free": ("", [None, 2, None]),
    "all_or_nothing": ("points: 5\nall_or_nothing: true", [None, None, None]),
}
DRAW = "import numpy as np, random\ndraw = int(np.random.randint(1000)) + random.randrange(1000)"
READ = "word = open('data/word.txt').read() + open('grader_only.txt').read()"


def raw(source):
    return {"cell_type": "raw", "source": source}


def case(ok_format, name, condition, number=0, points=None):
    header = f'""" # BEGIN TEST CONFIG\npoints: {json.dumps(points)}\nhidden: {number == 2}\n'
    header += '""" # END TEST CONFIG\n'
    if not ok_format:
        return f"{header}def test_{number}({name}):\n    assert {condition}"
    output = {"output_type": "execute_result", "execution_count": 1, "metadata": {}}
    return {"source": header + condition, "outputs": [output | {"data": {"text/plain": "True"}}]}


def question(name, settings, solution, cases):
    return [
        {"cell_type": "markdown", "source": f"Text\n```otter\n# BEGIN QUESTION\nname: {name}\n{settings}\n```"},
        *(raw("# BEGIN SOLUTION"), solution, raw("# END SOLUTION")),
        *(raw("# BEGIN TESTS"), *cases, raw("# END TESTS"), raw("# END QUESTION")),
    ]  # fmt: skip


def master(ok_format):
    config = f"tests: {{ok_format: {ok_format}}}\ngenerate: {{seed: 42}}\nexport_cell: false"
    cells = [
        raw(f"# ASSIGNMENT CONFIG\n{config}\nfiles: [data]\nautograder_files: [grader_only.txt]")
    ]
    for name, (settings, prices) in RULES.items():
        cases = [case(ok_format, "n", f"n > {k}", k, price) for k, price in enumerate(prices)]
        cells += question(name, settings, "n = 3 # SOLUTION", cases)
    cells += question("seeded", "", DRAW, [case(ok_format, "draw", "draw == 756")])
    cells += question("files", "", READ, [case(ok_format, "word", "word == 'ab'")])
    cells += [raw("# BEGIN QUESTION\nname: essay\nmanual: true\npoints: 3"), raw("# END QUESTION")]
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    document = json.loads(kit.ipynb(*cells, kernelspec=kernel))
    for cell in document["cells"]:
        if cell["cell_type"] != "code":
            del cell["outputs"], cell["execution_count"]
    return json.dumps(document)


def submission(first):
    cells = ["import otter\ngrader = otter.Notebook()"]
    for shift, name in enumerate(RULES):
        cells += [f"n = {(first + shift) % 4}", f"grader.check('{name}')"]
    cells += [DRAW, {"source": "draw = 0", "metadata": {"tags": ["otter_ignore"]}}, READ]
    return kit.ipynb(*cells, "grader.check_all()")


@pytest.mark.parametrize("ok_format", [True, False], ids=["ok", "exceptions"])
def test_scores_agree_with_otters(tmp_path, ok_format):
    def run(*arguments):
        done = subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    for name, content in {
        "hw.ipynb": master(ok_format),
        "data/word.txt": "a",
        "grader_only.txt": "b",
    }.items():
        kit.write(tmp_path / name, content)
    paths = [str(kit.write(tmp_path / f"class/s{n}.ipynb", submission(n))) for n in range(4)]
    run("-m", "otter", "assign", "hw.ipynb", "dist", "--no-run-tests")
    (archive,) = tmp_path.glob("dist/autograder/*.zip")
    theirs = json.loads(run("-c", OTTER, str(archive), *paths).splitlines()[-1])

    for source in archive, "hw.ipynb":
        run("-m", "autograder", "grade", str(source), "class", "--out", "out")
        ours = kit.grades(tmp_path / "out")
        for number, path in enumerate(paths):
            row = ours[f"s{number}"]
            assert len(theirs[path]) == len(RULES) + 2
            assert {name: float(row[name]) for name in theirs[path]} == pytest.approx(
                theirs[path], abs=1e-4
            )
            assert (row["seeded"], row["files"]) == ("1", "1")
    assert (row["essay"], row["status"]) == ("", "waiting for a mark")

    run("-m", "autograder", "export", "hw.ipynb", "--to", "otter", "--out", "ours.csv")
    tables = (pd.read_csv(tmp_path / name) for name in ("ours.csv", "theirs.csv"))
    pd.testing.assert_frame_equal(*tables, check_dtype=False, atol=1e-4)
