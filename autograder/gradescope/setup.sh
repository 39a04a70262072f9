#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image.
set -euo pipefail
cd "$(dirname "$0")"

if ! python3 -m pip --version >/dev/null 2>&1; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends python3-pip
fi

# uv goes in a folder of its own, which pip allows even where the system manages its Python.
tools=$(mktemp -d)
trap 'rm -rf "$tools"' EXIT
python3 -m pip install --quiet --target "$tools" uv==0.14.0
PATH="$tools/bin:$PATH"

# uv downloads a Python that the image lacks, to where the user who runs notebooks can read it.
export UV_PYTHON_INSTALL_DIR=/opt/python
if ! uv venv --quiet --clear --python "$(cat python-version)" ../venv; then
    echo "Python $(cat python-version) is not in this image, and uv could not download it." \
        "Build again, or choose a base image that has it." >&2
    exit 1
fi
uv pip install --quiet --compile-bytecode --python ../venv --requirement requirements.txt

# Each submission starts from this image, so whatever is cached now is saved every time.
../venv/bin/python -m compileall -q engine
../venv/bin/python -c 'import matplotlib.pyplot'  # builds its font cache
