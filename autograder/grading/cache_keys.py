"""Everything, other than the submission, that a result depends on."""

import os
import sys
from pathlib import Path

from autograder.grading.local import Job
from autograder.submissions.selection import digest

_PACKAGE = Path(__file__).parent.parent


def fingerprint(job: Job) -> str:
    assignment = job.assignment
    paths = [*assignment.sources, *sorted(_PACKAGE.rglob("*.py"))]
    inputs = {f"{index} {path.name}": path.read_bytes() for index, path in enumerate(paths)}
    inputs |= {f"data {name}": content for name, content in assignment.data.items()}
    inputs["otter"] = ascii((assignment.master.config, assignment.master.tests)).encode()
    settings = assignment.settings.seed, assignment.limits.model_dump(), job.confined
    inputs["settings"] = ascii((settings, sys.version, _packages())).encode()
    return digest(inputs)


def _packages() -> list[str]:
    """Each one's metadata folder has its name and version in its own name."""
    folders = [entry for entry in sys.path if os.path.isdir(entry)]
    names = {name for folder in folders for name in os.listdir(folder)}
    return sorted(name for name in names if name.endswith((".dist-info", ".egg-info")))
