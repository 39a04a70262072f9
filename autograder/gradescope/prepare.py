"""The last step of setup.sh, in /autograder: does once what each submission would otherwise do."""

import compileall
import os
import subprocess
from pathlib import Path

from autograder.environment.interpreter import interpreter
from autograder.environment.support import variables_for


def course_python(home: Path) -> Path | None:
    """The Python that setup.sh built for the course's own environment, if it has one."""
    has_own = (home / "source" / "course-requirements.txt").exists()
    return home / "course-venv" / "bin" / "python" if has_own else None


def main() -> None:
    compileall.compile_dir("source/engine", quiet=1)
    python = interpreter(course_python(Path.cwd()))
    variables = variables_for(python)  # which fetches what the grader lacks there
    build_font_cache = python.executable, "-c", "import matplotlib.pyplot"
    subprocess.run(build_font_cache, env=os.environ | variables, check=True)


if __name__ == "__main__":
    main()
