"""Writes simulated_oil.csv. The share price depends on the oil price and the market index alone."""

from pathlib import Path

import numpy as np
import pandas as pd

DAYS = 200
SHOCKS = {57: 15.0, 140: -15.0}  # the outliers, by row


def simulate(rng: np.random.Generator) -> pd.DataFrame:
    rate = rng.normal(3, 0.8, DAYS)
    oil = rng.normal(75, 12, DAYS)
    index = 4000 - 150 * (rate - 3) + rng.normal(0, 300, DAYS)
    futures = oil * (1 + rate / 100) + rng.normal(0, 1.2, DAYS)
    share = 5 + 0.6 * oil + 0.012 * index + rng.normal(0, 2.5, DAYS)
    share[list(SHOCKS)] += list(SHOCKS.values())
    predictors = {"interest_rate": rate, "oil_price": oil, "market_index": index}
    return pd.DataFrame({"share_price": share, **predictors, "oil_futures": futures}).round(2)


if __name__ == "__main__":
    path = Path(__file__).with_name("simulated_oil.csv")
    simulate(np.random.default_rng(5)).to_csv(path, index=False)
