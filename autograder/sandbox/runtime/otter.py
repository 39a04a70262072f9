"""`import otter` while grading: the real package, with a `Notebook` that does nothing."""

import importlib.util
import sys


class Notebook:
    def __init__(self, *_: object, **__: object) -> None:
        pass

    check = check_all = export = to_pdf = run_plugin = add_plugin_files = __init__


def stand_in() -> None:
    """otter's own `__init__` is left unrun: it takes half a second, and makes every fork larger."""
    spec = importlib.util.find_spec("otter")
    assert spec
    sys.modules["otter"] = package = importlib.util.module_from_spec(spec)
    vars(package)["Notebook"] = Notebook
