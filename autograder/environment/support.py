"""The support folder: what another Python lacks to run the grader. That Python is never changed.

It holds a link to our package, and those of our dependencies that the environment does not have
in a version that we can use. The judge looks there first. Notebooks look there last, so they get
the course's own version of everything that the course has.
"""

import os
import sys
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from autograder.environment import installer
from autograder.environment.interpreter import Interpreter, interpreter
from autograder.errors import UserError
from autograder.installation import DISTRIBUTION
from autograder.sandbox.client import SUPPORT_FOLDER
from autograder.submissions.selection import digest

_PACKAGE = Path(__file__).resolve().parents[1]
# Always the course's, if it has them. Their values cross between the judge and a notebook.
_SHARED = "cloudpickle", "ipython", "matplotlib", "numpy", "pandas"
_NOT_NEEDED = (
    *("scikit-learn", "scipy", "statsmodels"),  # by anything but the bundled course
    "playwright",  # with which otter prints PDFs
)


def variables_for(python: Interpreter) -> dict[str, str]:
    """The environment variables under which `python -m` can run any of our modules."""
    if python.is_own:
        return {}
    folder = str(_support_folder(python))
    path = os.pathsep.join(filter(None, [folder, os.environ.get("PYTHONPATH")]))
    return {"PYTHONPATH": path, SUPPORT_FOLDER: folder}


def _support_folder(python: Interpreter) -> Path:
    """Find it in the user's cache, or fill it from the package index."""
    needs = metadata.requires(DISTRIBUTION) or []
    inputs = python.fingerprint(), interpreter(None).fingerprint(), needs, _PACKAGE
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute()
    folder = cache / "autograder" / digest({"": ascii(inputs).encode()})[:16] / "site-packages"
    if not folder.exists():
        print(f"Fetching what the grader needs to run in {python.executable}.", file=sys.stderr)
        try:
            with installer.drafting(folder) as draft:
                installer.install(python.executable, _lacking(python, needs), f"--target={draft}")
                (draft / _PACKAGE.name).symlink_to(_PACKAGE)
        except UserError as error:
            raise UserError(
                f"The first use of {python.executable} needs the package index. {error}"
            ) from None
    return folder


def _lacking(python: Interpreter, needs: list[str]) -> list[Requirement]:
    """Pin what to add: at the versions that we run with ourselves, where those fit."""
    theirs, ours = python.packages(), interpreter(None).packages()
    wanted = [each for each in map(Requirement, needs) if python.applies(each)]
    # NumPy is resolved, not left out, so that a pandas or matplotlib that we add will fit it.
    numpy = [f"numpy=={theirs['numpy'].partition('+')[0]}"] if "numpy" in theirs else []
    pins = installer.resolve(
        python.executable,
        [*numpy, *(each for each in wanted if each.name != "numpy")],
        excludes=[*_NOT_NEEDED, *(name for name in _SHARED if name in theirs and name != "numpy")],
        preferences=[f"{name}=={version}" for name, version in (ours | theirs).items()],
    )
    return [
        pin
        for pin in pins
        if pin.name not in theirs or not pin.specifier.contains(theirs[pin.name], prereleases=True)
    ]
