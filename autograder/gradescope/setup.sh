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
PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --target "$tools" uv==0.14.0
PATH="$tools/bin:$PATH"

# uv downloads a Python that the image lacks, to where the user who runs notebooks can read it.
export UV_PYTHON_INSTALL_DIR=/opt/python
export UV_COMPILE_BYTECODE="${UV_COMPILE_BYTECODE:-1}"

build() {  # an environment, from the files whose names begin with $1
    version=$(cat "$1python-version")
    if ! uv venv --quiet --allow-existing --python "$version" "../$1venv"; then
        echo "Python $version is not in this image, and uv could not download it." \
            "Build again, or choose a base image that has it." >&2
        exit 1
    fi
    uv pip install --quiet --python "../$1venv" --requirement "$1requirements.txt"
}

build ""
if [ -f course-requirements.txt ]; then
    build course-
fi
cd ..
PYTHONPATH="$PWD/source/engine" XDG_CACHE_HOME="$PWD/cache" \
    venv/bin/python -P -m autograder.gradescope.prepare
