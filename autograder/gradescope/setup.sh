#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image.
set -euo pipefail
cd "$(dirname "$0")"
version=$(cat python-version)

if "python$version" -c 'import ensurepip' 2>/dev/null; then
    "python$version" -m venv ../venv
else  # outside root's home, so that the user who runs the notebooks can read it
    python3 -m pip install --quiet uv
    UV_PYTHON_INSTALL_DIR=/opt/python python3 -m uv venv --seed --python "$version" ../venv
fi
../venv/bin/python -m pip install --quiet --requirement requirements.txt
../venv/bin/python -c 'import matplotlib.pyplot'  # builds its font cache
