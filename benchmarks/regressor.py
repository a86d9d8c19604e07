"""Five-fold R^2 of the default `ContractionRegressor`, beside `MLPRegressor` and `RidgeCV`.

Inputs and target are standardised for all three. The network of `MLPRegressor` is its default one,
and it may train for ten times the default number of epochs. Times are CPU seconds for one fold.
"""

import argparse
import time
import warnings

import numpy as np
from sklearn import datasets
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from benchmarks.calibration_cases import arm_reach, chosen, tumour_concavity, wine_alcohol
from solvers.sklearn import ContractionRegressor

DATA = {
    "diabetes": lambda: datasets.load_diabetes(return_X_y=True),
    "Friedman 1": lambda: datasets.make_friedman1(500, noise=1, random_state=0),
    "Friedman 2": lambda: datasets.make_friedman2(500, noise=100, random_state=0),
    "Friedman 3": lambda: datasets.make_friedman3(500, noise=0.1, random_state=0),
    "wine (not tuned to)": wine_alcohol,
    "tumours (not tuned to)": tumour_concavity,
    "arm (not tuned to)": arm_reach,
}


def scaled(regressor):
    pipeline = make_pipeline(StandardScaler(), regressor)
    return TransformedTargetRegressor(pipeline, transformer=StandardScaler())


MODELS = {
    "ContractionRegressor": ContractionRegressor(),
    "MLPRegressor": scaled(MLPRegressor(max_iter=2000, random_state=0)),
    "RidgeCV": scaled(RidgeCV(np.geomspace(1e-3, 1e3, 13))),
}


def score(model, X, y):
    folds = KFold(5, shuffle=True, random_state=0)
    began = time.process_time()
    r2 = cross_val_score(model, X, y, cv=folds, error_score="raise").mean()
    return f"{r2:.3f} ({(time.process_time() - began) / folds.n_splits:.2f} s)"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", metavar="TEXT", help="data with this in the name")
    parser.add_argument("--models", nargs="+", metavar="TEXT", help="models with this in the name")
    arguments = parser.parse_args()
    data, models = chosen(DATA, arguments.only), chosen(MODELS, arguments.models)
    warnings.simplefilter("ignore", ConvergenceWarning)
    print(f"| Data | {' | '.join(models)} |\n{'|---' * (len(models) + 1)}|")
    with threadpool_limits(1):
        for name in data:
            cells = (score(MODELS[model], *DATA[name]()) for model in models)
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
