"""The bundled solutions against figures from elsewhere, since everything else trusts them."""

import contextlib
import runpy
from importlib.resources import files
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from statsmodels.regression.tests.results.results_regression import Longley
from statsmodels.stats.outliers_influence import variance_inflation_factor

from autograder.course.assignment import BUNDLED

# Certified by NIST, in the header of Norris.dat.
NORRIS_LINE = -0.262323073774029, 1.00211681802045
NORRIS_SSE, NORRIS_R_SQUARED = 26.6173985294224, 0.999993745883712


def solution(name):
    plt.switch_backend("agg")
    with contextlib.chdir(BUNDLED / "reference" / name), pytest.MonkeyPatch.context() as patch:
        patch.setattr(plt, "show", lambda: plt.close("all"))
        return SimpleNamespace(**runpy.run_path(f"{name}.py"))


@pytest.fixture(scope="module")
def least_squares():
    return solution("least_squares")


@pytest.fixture(scope="module")
def evaluation():
    return solution("model_evaluation")


@pytest.fixture(scope="module")
def selection():
    return solution("feature_selection")


@pytest.fixture(scope="module")
def norris():
    path = files("scipy.stats") / "tests/data/nist_linregress/Norris.dat"
    y, x = np.loadtxt(path, skiprows=60, unpack=True)
    return x, y


@pytest.fixture(scope="module")
def longley():
    data = sm.datasets.longley.load_pandas()
    return data.exog, data.endog


@pytest.fixture(params=["penguins", "oil", "longley"])
def regression(request, selection, longley):
    return {
        "penguins": (selection.three_predictors, selection.mass),
        "oil": (selection.market, selection.share_price),
        "longley": longley,
    }[request.param]


def test_the_price_of_the_worked_example(least_squares):
    assert least_squares.predict_price(20000, 60) == 1_840_000


def test_norris(least_squares, evaluation, norris):
    x, y = norris
    beta_0, beta_1 = line = least_squares.least_squares_params(x, y)
    assert_allclose(line, NORRIS_LINE, rtol=1e-11)
    assert_allclose(least_squares.sum_squared_errors(x, y, *line), NORRIS_SSE, rtol=1e-11)
    assert_allclose(least_squares.correlation(x, y) ** 2, NORRIS_R_SQUARED, rtol=1e-13)
    assert_allclose(evaluation.r_squared(y, beta_0 + beta_1 * x), NORRIS_R_SQUARED, rtol=1e-13)


def test_gradient_descent_reaches_norris(least_squares, norris):
    x, y = norris
    beta_0, beta_1 = least_squares.gradient_descent(x / 500, y, 0.3, 1000)
    assert_allclose((beta_0, beta_1 / 500), NORRIS_LINE, rtol=1e-9)


def test_longley(selection, evaluation, longley):
    X, y = longley
    certified = Longley()  # NIST's values, with the intercept last
    intercept, coefficients = selection.fit_multiple(X, y)
    assert_allclose([*coefficients, intercept], certified.params, rtol=1e-9)
    assert_allclose(evaluation.r_squared(y, intercept + X @ coefficients), certified.rsquared)


def test_penguin_mass_on_flipper_length(evaluation):
    assert (len(evaluation.X_train), len(evaluation.X_test)) == (266, 67)
    assert_allclose(evaluation.model.coef_, [50.41798199], rtol=1e-9)
    assert_allclose(evaluation.model.intercept_, -5919.258741821233, rtol=1e-12)
    assert_allclose(evaluation.test_r2, 0.7938115564401114, rtol=1e-12)


def test_penguin_mass_on_flipper_and_bill_length(selection):
    intercept, coefficients = selection.fit_multiple(selection.two_predictors, selection.mass)
    assert len(selection.penguins) == 333
    assert_allclose(coefficients, [48.88969177, 4.95860126], rtol=1e-9)
    assert_allclose(intercept, -5836.298732120461, rtol=1e-12)


def test_p_values_agree_with_statsmodels(selection, regression):
    X, y = regression
    expected = sm.OLS(y, sm.add_constant(X)).fit().pvalues[X.columns]
    assert_allclose(selection.coefficient_p_values(X, y)[X.columns], expected, rtol=1e-6)


def test_vifs_agree_with_statsmodels(selection, regression):
    X, _ = regression
    design = sm.add_constant(X).to_numpy()
    expected = [variance_inflation_factor(design, j) for j in range(1, design.shape[1])]
    assert_allclose(selection.vif(X)[X.columns], expected, rtol=1e-6)


def test_the_model_answer_on_the_trade_off_is_true(evaluation):
    e = evaluation
    points = e.x_small, e.y_small, e.x_new, e.y_new
    training, test = np.transpose([e.polynomial_errors(*points, d) for d in e.degrees])
    truth = e.x_new, e.true_curve(e.x_new)
    bias, variance = np.transpose([e.bias_variance(e.training_sets, *truth, d) for d in e.degrees])
    picks = training.argmin(), test.argmin(), bias.argmax(), variance.argmax()
    assert [e.degrees[pick] for pick in picks] == [9, 6, 1, 9]


def test_the_oil_analysis_finds_what_was_simulated(selection):
    simulation = runpy.run_path(BUNDLED / "reference/feature_selection/simulate_oil.py")
    assert selection.selected == ["oil_price", "market_index"]
    outliers = selection.find_outliers(selection.final, selection.share_price)
    assert outliers == list(simulation["SHOCKS"])
