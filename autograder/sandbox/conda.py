"""What `conda activate` would tell an environment's libraries, such as where GDAL's data is."""

import os
import subprocess
from pathlib import Path

_ACTIVATE = (
    'for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$script"; done >&2; env -0'
)


def activated(prefix: str) -> dict[str, str]:
    """Run the activation scripts of the environment at `prefix`, and return what they set.

    Only paths inside it are returned, as people keep passwords in such scripts too.
    """
    if not Path(prefix, "conda-meta").is_dir():
        return {}
    done = subprocess.run(
        ["bash", "-c", _ACTIVATE],
        env={"CONDA_PREFIX": prefix, "PATH": f"{prefix}/bin{os.pathsep}{os.defpath}"},
        cwd="/",
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    pairs = (os.fsdecode(each).partition("=") for each in done.stdout.split(b"\0"))
    return {
        name: value
        for name, _, value in pairs
        if Path(value).is_relative_to(prefix) and os.path.exists(value)
    }
