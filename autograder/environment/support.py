"""The support folder, with which another Python can run the grader. That Python is never changed.

It holds a link to our package, and our dependencies built for that Python. The judge looks there
first, so it has the pytest, pydantic and otter that it was written for. Notebooks look there last,
so they get the course's own version of everything that the course has.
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
# Left out if the course has them, since their values cross between the judge and a notebook.
_SHARED = (
    *("beautifulsoup4", "cloudpickle", "ipython", "matplotlib"),
    *("numpy", "pandas", "pillow", "python-dateutil"),
)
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
    shared = {name: version for name in _SHARED if (version := python.version_of(name))}
    inputs = python.abi, list(shared), shared.get("numpy"), needs, _PACKAGE
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute()
    folder = cache / "autograder" / digest({"": ascii(inputs).encode()})[:16] / "site-packages"
    if not folder.exists():
        print(f"Fetching what the grader needs to run in {python.executable}.", file=sys.stderr)
        try:
            with installer.drafting(folder) as draft:
                pins = _pins(python, needs, shared)
                installer.install(python.executable, pins, f"--target={draft}")
                (draft / _PACKAGE.name).symlink_to(_PACKAGE)
        except UserError as error:
            raise UserError(
                f"The first use of {python.executable} needs the package index. {error}"
            ) from None
    return folder


def _pins(python: Interpreter, needs: list[str], shared: dict[str, str]) -> list[Requirement]:
    """What to add to `shared`: at the versions that we run with ourselves, where those fit."""
    wanted = [each for each in map(Requirement, needs) if python.applies(each)]
    pins = installer.resolve(
        python.executable,
        [each for each in wanted if each.name not in shared],
        # NumPy is resolved too, so that a pandas or a matplotlib that we add will fit it.
        constraints=[f"numpy=={shared['numpy'].partition('+')[0]}"] if "numpy" in shared else [],
        excludes=[*_NOT_NEEDED, *shared.keys() - {"numpy"}],
        preferences=[f"{name}=={each}" for name, each in interpreter(None).packages().items()],
    )
    return [pin for pin in pins if pin.name not in shared]
