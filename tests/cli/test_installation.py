"""The advice for a missing extra fits how this copy was installed."""

import re
import shlex
import sys
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from autograder import installation
from autograder.errors import UserError

ROOT = Path(__file__).parents[2]


def test_a_checkout_is_installed_again_with_the_extra():
    installation.require_extra("cluster", "json", "--scheduler")
    with pytest.raises(UserError, match="--scheduler needs the `cluster` extra. Run: ") as error:
        installation.require_extra("cluster", "not_installed", "--scheduler")
    command = shlex.split(str(error.value).partition("Run: ")[2])
    assert sys.executable in command
    assert command[-2:] == ["--editable", f"{ROOT}[cluster]"]


@pytest.mark.parametrize(
    ("has_pip", "installer"),
    [
        (True, [sys.executable, "-m", "pip", "install"]),
        (False, ["uv", "pip", "install", "--python", sys.executable]),
    ],
)
def test_an_installed_copy_is_given_the_extras_packages(monkeypatch, tmp_path, has_pip, installer):
    monkeypatch.setattr(installation, "__file__", str(tmp_path / "autograder/installation.py"))
    monkeypatch.setattr(installation.metadata, "distributions", lambda name: [name] * has_pip)
    *start, package = shlex.split(installation.install_command("canvas"))
    assert start == installer
    assert (Requirement(package).name, Requirement(package).marker) == ("canvasapi", None)


def test_nothing_tells_users_to_install_our_name_from_the_index():
    paths = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("autograder/**/*.py")]
    advice = re.compile(rf"install\b.*{installation.DISTRIBUTION}|{installation.DISTRIBUTION}\[")
    assert [path for path in paths if advice.search(path.read_text(encoding="utf-8"))] == []
