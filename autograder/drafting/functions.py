"""Drafts the test of a function or a class from the notebook's own calls to it.

This runs beside the live solution, so each draft is tried there under many seeds. Only the
arguments whose variation the solution can take are varied.
"""

import contextlib
import inspect
import pickle
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from autograder.drafting import comparison, trials
from autograder.drafting.calls import Call, Example
from autograder.drafting.draft import CannotDraft, DraftTest
from autograder.drafting.literals import InputWriter
from autograder.sandbox.runtime.figures import FIGURES, latest_plot
from autograder.sandbox.runtime.plot_data import has_marks
from autograder.testing.inputs import row_count

_TRIALS = 6  # calls in one test, unless they are slow
_SCALAR_TRIALS = 48  # on single values, which are quick, and may have thresholds to find
_TAKEN = {  # the names that a test's own code uses
    *("student", "reference", "rng", "np", "pd", "load", "vary", "examples"),
    *("yours", "ours", "made", "model", "got", "expected"),
}
_DRAWS = re.compile(r"\brandom\.|default_rng|\brng\.")


@dataclass(frozen=True)
class _Script:
    """A test's code, but for the choice of what to vary."""

    variables: list[str]
    examples: list[list[str]]  # an expression for each variable
    steps: list[str]
    repeats: int

    def body(self, varied: list[str]) -> list[str]:
        if not self.variables:
            return self.steps
        rows = [row[0] if len(row) == 1 else f"({', '.join(row)})" for row in self.examples]
        names = ", ".join(name for name in self.variables if name in varied)
        times = f" * {self.repeats}" if varied and self.repeats > 1 else ""
        loop = [f"{names} = vary(rng, {names})", *self.steps] if varied else self.steps
        return [
            "examples = [",
            *(f"    {row}," for row in rows),
            "]",
            f"for {', '.join(self.variables)} in examples{times}:",
            *(f"    {line}" for line in loop),
        ]


def draft_function(
    name: str, examples: list[Example], namespace: dict[str, Any], code: str, is_approximate: bool
) -> DraftTest:
    """`code` is the marked code of the cell that defines it."""
    examples = _usable(examples, namespace)
    if _DRAWS.search(_source(namespace[name])):
        raise CannotDraft("draws random numbers, so right answers differ")
    comparison.refuse_ambiguous(_source(namespace[name]))
    variables = _variable_names(examples[0])
    values = [_values(example) for example in examples]
    is_scalar = all(map(np.isscalar, values[0]))
    if not is_scalar:  # two will do, and a far larger one would only make the test slow
        sizes = [len(pickle.dumps(each)) for each in values]
        alike = [each for each, size in zip(values, sizes, strict=True) if size <= 3 * sizes[0]]
        values = [alike[0], alike[-1]][: len(alike)]
    writer = InputWriter(name, namespace)
    rows = [[*map(writer.expression, variables, row)] for row in values]
    started = time.process_time()
    steps, draws = _steps(name, examples[0], variables, namespace, code, is_approximate)
    seconds = time.process_time() - started
    count = _SCALAR_TRIALS if is_scalar and seconds < 0.05 else _TRIALS
    script = _Script(variables, rows, steps, -(-count // len(rows)))
    if draws or seconds > 0.5:
        script = replace(script, examples=rows[:1], repeats=1)

    def run(varied: list[str], seed: int) -> list[Any]:
        return trials.run_body(
            script.body(varied), seed, namespace, writer.files, 5 + 100 * seconds
        )

    try:
        original = run([], 0)
    except AssertionError:
        raise CannotDraft("gives another result each time") from None
    except Exception as error:
        raise CannotDraft(f"fails if it is called here as it is later ({error!r})") from None
    varied: list[str] = []
    for group in _groups(variables, values[0], _source(namespace[name])):
        if trials.is_sound(partial(run, varied + group), original):
            varied += group
    is_weak = bool(variables) and not draws and (not varied or trials.is_constant(run(varied, 0)))
    return DraftTest(
        name,
        f"Checks `{name}` on inputs like the notebook's.",
        script.body(varied),
        _public_check(name, namespace[name], examples[0][0]),
        f"`{name}{_signature(namespace[name])}`",
        writer.files,
        "has too few different results to catch a memorised answer" if is_weak else "",
    )


def _usable(examples: list[Example], namespace: dict[str, Any]) -> list[Example]:
    """Keep the examples that a test can repeat here, and that have the same form."""
    if not examples:
        raise CannotDraft("is never called in the notebook, so its inputs are not known")

    def form(example: Example) -> object:
        return [(c.method, [replace(a, data=b"") for a in c.arguments]) for c in example]

    usable = [
        example
        for example in examples
        if all(a.data or a.variable in namespace for call in example for a in call.arguments)
    ]
    if not usable:
        raise CannotDraft("is passed an object that is not data and has no name above it")
    return [example for example in usable if form(example) == form(usable[0])]


def _variable_names(example: Example) -> list[str]:
    names: list[str] = []
    for name in (each.parameter for call in example for each in call.arguments if each.data):
        free = (name, *(f"{name}_{n}" for n in range(2, 99)))
        names.append(next(each for each in free if each not in {*names, *_TAKEN}))
    return names


def _values(example: Example) -> list[Any]:
    return [pickle.loads(each.data) for call in example for each in call.arguments if each.data]


def _steps(
    name: str,
    example: Example,
    variables: list[str],
    namespace: dict[str, Any],
    code: str,
    is_approximate: bool,
) -> tuple[list[str], bool]:
    """Write the calls and comparisons, by trying each call. Also say whether a plot is compared."""
    scope = dict(
        zip(variables, _values(example), strict=True), student=trials.LiveNotebook(namespace)
    )
    steps: list[str] = []
    for call, (yours, ours) in zip(example, _call_texts(name, example, variables), strict=True):
        FIGURES.close(0)
        earlier = FIGURES.latest()
        try:
            result = eval(yours, scope)
        except Exception as error:
            raise CannotDraft(f"fails if it is called here as it is later ({error!r})") from None
        is_made = not call.method and isinstance(namespace[name], type)
        is_itself = is_made or (call.method and result is scope["yours"])
        found = {} if is_itself else comparison.views(result, namespace)
        if not found and FIGURES.latest() != earlier and has_marks(latest_plot()):
            return [*steps, yours, ours, "assert_same_plot(student, reference)"], True
        if is_made:
            scope["yours"] = result
            steps += [f"yours = {yours}", f"ours = {ours}"]
        elif not found:
            steps += [yours, ours]
        else:
            steps += _comparisons(yours, ours, found, code, is_approximate)
    if not any(step.startswith("assert") for step in steps):
        raise CannotDraft("returns no data and draws no plot")
    return steps, False


def _call_texts(name: str, example: Example, variables: list[str]) -> Iterator[tuple[str, str]]:
    """Yield each call as it is written for the student's notebook and for the reference."""
    unused = iter(variables)
    for call in example:
        parts = []
        for argument in call.arguments:
            value = next(unused) if argument.data else f"{{0}}.{argument.variable}"
            parts.append(f"{argument.parameter}={value}" if argument.is_keyword else value)
        callee = f"{{1}}.{call.method}" if call.method else f"{{0}}.{name}"
        text = f"{callee}({', '.join(parts)})"
        yield text.format("student", "yours"), text.format("reference", "ours")


def _comparisons(
    yours: str, ours: str, found: dict[str, Any], code: str, is_approximate: bool
) -> list[str]:
    rules = {v: comparison.choose(found[v], code, is_approximate=is_approximate) for v in found}
    lines = []
    if len(rules) > 1:  # call it only once
        lines, yours, ours = [f"made = {yours}", f"model = {ours}"], "made", "model"
    for view, rule in rules.items():
        actual = comparison.expand(view, yours, "student")
        lines += rule.code(actual, comparison.expand(view, ours, "reference"))
    return lines


def _groups(variables: list[str], values: list[Any], source: str) -> list[list[str]]:
    """Group the variables that must be varied together: those with as many rows as each other."""
    groups: dict[object, list[str]] = defaultdict(list)
    lengths = set(map(row_count, values)) - {0}
    for name, value in zip(variables, values, strict=True):
        is_option = isinstance(value, str) and (value in source or len(values) > 1)
        is_length = type(value) is int and value in lengths
        if not is_option and value is not None and not isinstance(value, bool):
            groups[value if is_length else row_count(value) or name].append(name)
    return list(groups.values())


def _public_check(name: str, target: Any, first: Call) -> list[str]:
    """It must accept the arguments that the hidden test passes."""
    arguments = [f"{a.parameter}=..." if a.is_keyword else "..." for a in first.arguments]
    kind = "class" if isinstance(target, type) else "function"
    return [
        "import inspect",
        f'assert callable({name}), "`{name}` should be a {kind}."',
        f"inspect.signature({name}).bind({', '.join(arguments)})",
    ]


def _signature(target: Any) -> str:
    parameters = inspect.signature(target).parameters.values()
    return f"({', '.join(str(each.replace(annotation=each.empty)) for each in parameters)})"


def _source(target: Any) -> str:
    functions = vars(target).values() if isinstance(target, type) else [target]
    with contextlib.suppress(OSError):
        return "\n".join(inspect.getsource(f) for f in functions if inspect.isfunction(f))
    return ""
