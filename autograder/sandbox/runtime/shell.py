"""IPython's shell, with no kernel, no history, no display and nobody at the keyboard."""

import ast
import asyncio
import builtins
import inspect
import pdb
import re
import subprocess
import sys
import tempfile
from types import ModuleType
from typing import Any, NoReturn

import matplotlib.pyplot as plt
from IPython.core.interactiveshell import ExecutionResult, InteractiveShell
from IPython.extensions.storemagic import StoreMagics
from IPython.utils.text import SList
from traitlets.config import Config

from autograder.notebook import Cell
from autograder.sandbox.runtime import io_shims, print_options, private_tmp, stubs
from autograder.sandbox.runtime.cells import Step, plan
from autograder.sandbox.runtime.figures import FIGURES

_INSTALL = re.compile(
    r"\b(pip[\d.]*|conda|mamba|micromamba|apt|apt-get|uv)\b[^;&|]*\b(install|uninstall|update)\b"
)
_IMPORTS = ast.Import, ast.ImportFrom
_IDLE_MAGICS = (
    "aimport", "autoreload", "autosave", "clear", "conda", "debug", "mamba", "matplotlib",
    "micromamba", "pdb", "pinfo", "pinfo2", "pip", "uv",
)  # fmt: skip


class Exit(SystemExit):
    """`exit()`, which in Jupyter lets the rest of its cell run."""


def _exit(code: object = None) -> NoReturn:
    raise Exit("exit() was called")


def _input(prompt: object = "") -> NoReturn:
    raise EOFError("input() waits for an answer, and nobody is there to type one while grading")


def _nothing(*_: object, **__: object) -> None:
    pass


class Shell(InteractiveShell):
    _cell = 0
    figures = FIGURES

    @classmethod
    def create(cls) -> "Shell":
        config = Config(HistoryManager={"enabled": False})
        with tempfile.TemporaryDirectory() as profile:  # never the instructor's own
            shell = cls.instance(config=config, ipython_dir=profile, colors="nocolor")
        assert shell.display_formatter
        shell.display_formatter.format = lambda *_, **__: ({}, {})  # type: ignore[method-assign]
        # Or they would print, as in a terminal.
        vars(shell.display_pub).update(publish=_nothing, clear_output=_nothing)
        shell.builtin_trap.activate()
        shell.db = {}  # `%cd` and `%store` would write to the profile
        shell.user_ns.pop("open", None)  # IPython's own, which would not find the course's data
        shell.user_ns.update(exit=_exit, quit=_exit)
        shell.magics_manager.magics["line"].update(dict.fromkeys(_IDLE_MAGICS, _nothing))
        # No file is edited while grading, so there is nothing to reload.
        sys.modules["autoreload"] = autoreload = ModuleType("autoreload")
        vars(autoreload)["load_ipython_extension"] = _nothing
        shell.register_magics(StoreMagics)
        shell._time_only_once()
        builtins.input = _input
        stubs.install()
        print_options.apply({})
        pdb.Pdb.set_trace = pdb.Pdb.interaction = _nothing  # type: ignore[method-assign]
        plt.install_repl_displayhook = _nothing  # an old matplotlib's fails under a new IPython
        plt.switch_backend("agg")
        plt.show = lambda *_, **__: shell.figures.show(shell._cell)
        return shell

    def run_cell(self, raw_cell: str, *_: Any, **__: Any) -> Any:
        """Run the body of a cell magic, which starts on the cell's second line."""
        first: Exception | None = None
        for step in plan([Cell(self._cell, "code", f"\n{raw_cell}")]):
            try:
                self.run_step(step, only_definitions=first is not None)
            except Exception as error:
                first = first or error
        if first:
            raise first
        return ExecutionResult(None)

    def run_step(self, step: Step, *, only_definitions: bool = False) -> None:
        """Run one statement. With `only_definitions`, only an import or a new function or class."""
        self._cell = step.cell
        try:
            match step.statement:
                case Exception():
                    raise step.statement
                case ast.FunctionDef(name) | ast.ClassDef(name) if only_definitions:
                    if stubs.is_stub(self.user_ns.get(name, ...)):
                        self._execute(step.statement, step)
                case ast.stmt():
                    if not only_definitions or isinstance(step.statement, _IMPORTS):
                        self._execute(step.statement, step)
        finally:
            if step.ends_cell:
                self.figures.close(step.cell)

    def _execute(self, statement: ast.stmt, step: Step) -> None:
        shown = statement.value if step.ends_cell and isinstance(statement, ast.Expr) else None
        tree = ast.Expression(shown) if shown else ast.Module([statement], [])
        with self.compile.extra_flags(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT):
            code = self.compile(tree, step.filename, "eval" if shown else "exec")  # type: ignore[arg-type]
        value = eval(code, self.user_ns)
        if code.co_flags & inspect.CO_COROUTINE:
            value = self._event_loop().run_until_complete(value)
        if value is not None:
            self.user_ns["_"] = value

    def _event_loop(self) -> asyncio.AbstractEventLoop:
        """Return the loop that the notebook's own code gets, which may hold its tasks."""
        try:
            return asyncio.get_event_loop()
        except RuntimeError:  # `asyncio.run` leaves none
            asyncio.set_event_loop(loop := asyncio.new_event_loop())
            return loop

    def _time_only_once(self) -> None:
        timeit = self.find_line_magic("timeit")

        def once(line: str, cell: str | None = None) -> Any:
            return timeit("-n1 -r1 " + re.sub(r"^(\s*-[nr]\s*\d+)+", "", line), cell)

        self.register_magic_function(once, "line_cell", "timeit")

    def system(self, cmd: str) -> None:
        sys.stdout.write(self._shell_out(self.var_expand(cmd, depth=1)))

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> SList:
        return SList(self._shell_out(self.var_expand(cmd, depth=depth + 1)).splitlines())

    def _shell_out(self, command: str) -> str:
        if _INSTALL.search(command):
            return ""
        io_shims.note_addresses(command)
        done = subprocess.run(
            ["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
        )
        self.user_ns["_exit_code"] = done.returncode
        return private_tmp.as_written(done.stdout.decode(errors="replace"))

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """Raise again the error that a magic has caught, so that it reaches the judge."""
        raise

    showsyntaxerror = showtraceback

    def enable_matplotlib(self, gui: object = None) -> tuple[None, str]:
        """Keep the backend, for `%pylab` and the libraries that ask for another."""
        return None, "agg"

    def enable_gui(self, gui: object = None) -> None:
        pass
