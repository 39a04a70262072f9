"""`import otter` while grading: the real package, with a `Notebook` that does nothing."""

import importlib.util
import sys


class Notebook:
    def __init__(self, *_: object, **__: object) -> None:
        pass

    check = check_all = export = to_pdf = run_plugin = add_plugin_files = __init__


def install() -> None:
    """Register the package without running its `__init__`, which takes half a second."""
    spec = importlib.util.find_spec("otter")
    assert spec
    sys.modules["otter"] = package = importlib.util.module_from_spec(spec)
    vars(package)["Notebook"] = Notebook
