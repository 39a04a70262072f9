import json

import pytest
from packaging.requirements import Requirement

import kit
from autograder.environment.interpreter import interpreter
from autograder.errors import UserError
from autograder.gradescope.pins import Pins, pin


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)

    def install(name, version, *requires, origin=None, installer="pip"):
        folder = tmp_path / f"{name}-{version}.dist-info"
        lines = f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {r}" for r in requires)
        kit.write(folder / "METADATA", "\n".join(lines))
        kit.write(folder / "INSTALLER", installer)
        if origin:
            kit.write(folder / "direct_url.json", json.dumps(origin))

    return install


def test_dependencies_are_followed_as_on_linux(install):
    linux, mac = "absent>=2; sys_platform == 'linux'", "apple; sys_platform == 'darwin'"
    install("top", "1.0+cpu", "Middle[fast]", linux, mac)
    install("middle", "2.0", "top", "engine; extra == 'fast'", "docs; extra == 'docs'")
    install("engine", "3.0", origin={"url": "file:///build/engine"}, installer="conda")
    exact = ["engine==3.0", "middle==2.0", "top==1.0"]
    assert pin(interpreter(None), [Requirement("top")]) == Pins(exact, ["absent>=2"])


def test_a_package_from_elsewhere_is_not_taken_from_the_index(install):
    commit = {"vcs": "git", "commit_id": "abc"}
    install("shared", "1", origin={"url": "https://example.edu/shared", "vcs_info": commit})
    install("mine", "1", origin={"url": "file:///home/mine", "dir_info": {}})
    assert pin(interpreter(None), [Requirement("shared")]).exact == [
        "shared @ git+https://example.edu/shared@abc"
    ]
    with pytest.raises(UserError, match="mine was installed from file:///home/mine"):
        pin(interpreter(None), [Requirement("mine")])
