import pytest

import kit
from autograder.course.assignment import Course
from autograder.errors import UserError

GOOD = "seed: 1\nassignments:\n  hw:\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "`seed`: it is missing. Write a long random whole number"),
        ("- a", "should hold `seed:` and `assignments:`"),
        (GOOD + "Seeds: 2", "`Seeds`: there is no such key. Did you mean `seed`?"),
        (GOOD + "    titel: a", "`assignments.hw.titel`: there is no such key. Did you mean `title`?"),
        (GOOD + "limits: {xyz: 1}", "The choices are `seconds`, `memory_mb`, `disk_mb`."),
        ("seed:\nassignments:\n", "`seed`: it is missing. Write a long random whole number"),
        (GOOD + "limits: {seconds: 0}", "`limits.seconds`: 0 will not do. Write a number of seconds, like 30."),
        (GOOD + "    limits: {memory_mb: 2 GB}", "`assignments.hw.limits.memory_mb`: '2 GB' will not do."),
        (GOOD + "    limits: 5", "`assignments.hw.limits`: 5 will not do. Write keys indented"),
        (GOOD + "  b: 5", "`assignments.b`: 5 is not a setting."),
        (GOOD + "  ../b:", "'../b' cannot name an assignment."),
        (GOOD + "    1: a", "`assignments.hw.1`: there is no such key."),
        (GOOD + "  hw:", "line 4: `hw` is set twice."),
        (GOOD + "    title: a: b", "line 4: mapping values are not allowed here."),
        (GOOD + "    due: next friday", "`assignments.hw.due`: 'next friday' will not do. Write a date and time, like 2027-03-05 23:59."),
        (GOOD + "    due: 2027-03-05", "'2027-03-05' will not do."),
        (GOOD + "    due: 2027-02-30 23:59:00", "'2027-02-30 23:59:00' will not do."),
        (GOOD + "    due: 2027-03-05 23:59", "`assignments.hw.due`: in which time zone?"),
        (GOOD + "timezone: Berlin", "`timezone`: 'Berlin' will not do. Write a name like Europe/Berlin."),
        (GOOD + "timezone: Europe", "`timezone`: 'Europe' will not do."),
        (GOOD + "late: {percent_per_day: 10%}", "`late.percent_per_day`: '10%' will not do. Write a number from 0 to 100"),
        (GOOD + "    late: {percent_per_day: 10}", "nothing can be late without `due:`"),
        (GOOD + "    extensions: {zoe: }", "`assignments.hw.extensions.zoe`: it is missing. Write a line for each"),
        (GOOD + "    matches: {zoe: 00123}", "with ids in quotes"),
        ("seed: 1\nassignments: [hw]", "`assignments`: ['hw'] will not do."),
    ],
)  # fmt: skip
def test_an_error_names_the_key_the_problem_and_the_fix(tmp_path, text, message):
    kit.write(tmp_path / "grading.yml", text)
    with pytest.raises(UserError) as caught:
        Course.find(tmp_path)
    assert message in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_assignments_limits_are_laid_over_the_courses(tmp_path, encoding):
    text = GOOD + "    title: Café\n    limits: {seconds: 5}\nlimits: {seconds: 9, disk_mb: 7}"
    kit.write(kit.make_course(tmp_path) / "grading.yml", text.encode(encoding))
    found = Course.find(tmp_path / "reference").assignment("hw")
    assert (found.title, found.limits.seconds, found.limits.disk_mb) == ("Café", 5, 7)


def test_a_misspelt_assignment_gets_a_suggestion(course):
    with pytest.raises(UserError, match="no assignment `HW1`. Did you mean `hw`"):
        Course.find(course).assignment("HW1")


@pytest.mark.parametrize("entry", ["gone.csv", "../../grading.yml", "."])
def test_only_data_can_be_handed_out(tmp_path, entry):
    kit.make_course(tmp_path, master=kit.MASTER.replace("prices.csv", entry))
    with pytest.raises(UserError, match="under `files`"):
        Course.find(tmp_path).assignment("hw")
