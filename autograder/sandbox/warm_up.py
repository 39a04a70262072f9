"""Does once, in the warm parent, the imports and lazy set-up that every fork would repeat.

It runs on made-up numbers. Nothing of the course's or of a student's is run here.
"""

import contextlib
import importlib
import io
import sys
import warnings
from collections.abc import Iterable

import cloudpickle
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from autograder.notebook import Cell
from autograder.sandbox.protocol.encode import encode
from autograder.sandbox.runtime import cells, objects, print_options, snapshot

_SET_PRINT_OPTIONS = "babypandas", "datascience"
_CSV = "x,y,z,group\n" + "".join(f"{n},{n * n / 7},{n % 5}.5,g{n % 3}\n" for n in range(30))


def libraries(names: Iterable[str]) -> None:
    with warnings.catch_warnings(action="ignore"):
        for name in names:
            with contextlib.suppress(Exception):  # a class or a helper file, not a library
                importlib.import_module(name)
            if (package := name.partition(".")[0]) in _SET_PRINT_OPTIONS:
                print_options.set_aside(package)
        for module, exercise in _EXERCISES.items():
            if module in sys.modules:
                with contextlib.suppress(Exception):  # a course's versions may not work together
                    exercise(pd.read_csv(io.StringIO(_CSV)))


def own_paths() -> None:
    source = "%matplotlib inline\nimport os\ndef f(x):\n    return x\ngrader.check('f')"
    frame = pd.read_csv(io.StringIO(_CSV))
    cells.plan([Cell(1, "code", source)])
    encode((frame, frame.x, np.float64(1), [1], {"a": np.ones(2)}), objects.keep)
    snapshot.take({"frame": frame})
    cloudpickle.loads(cloudpickle.dumps(lambda: None))  # as a test's functions arrive


def _numpy(data: pd.DataFrame) -> None:
    x, y = np.random.default_rng(0).normal(size=(2, 9))
    np.polyfit(x, y, 1), np.cov(x, y), np.corrcoef(x, y), np.allclose(x, y), np.median(x), repr(x)
    np.unique(x), np.linalg.inv(np.eye(2))


def _pandas(data: pd.DataFrame) -> None:
    data.dropna().sort_values("y").reset_index(drop=True).groupby("group").mean().corr()
    repr(data.describe()), repr(data.head()), repr(data.x), data[data.x > 1].loc[:, ["x"]].sum()


def _pyplot(data: pd.DataFrame) -> None:
    _, axes = plt.subplots()
    axes.scatter(data.x, data.y, label="a")
    axes.plot(data.x, data.y)
    axes.set(xlabel="x", ylabel="y", title="t")
    axes.legend()
    plt.close("all")


def _plotly(data: pd.DataFrame) -> None:
    sys.modules["plotly.express"].scatter(data, x="x", y="y", color="group")


def _sklearn(data: pd.DataFrame) -> None:
    from sklearn import linear_model, metrics, model_selection

    x, x_test, y, y_test = model_selection.train_test_split(data[["x"]], data.y, random_state=0)
    metrics.r2_score(y_test, linear_model.LinearRegression().fit(x, y).predict(x_test))


def _statsmodels(data: pd.DataFrame) -> None:
    import statsmodels.api as sm

    sm.OLS(data.y, sm.add_constant(data[["x", "z"]])).fit().pvalues.drop("const").idxmax()


_EXERCISES = {
    "numpy": _numpy,
    "pandas": _pandas,
    "matplotlib.pyplot": _pyplot,
    "plotly.express": _plotly,
    "sklearn.linear_model": _sklearn,
    "statsmodels.api": _statsmodels,
}
